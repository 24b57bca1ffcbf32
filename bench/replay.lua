-- For wrk: sends each request of a file once. A zero byte ends each.
local requests, sent = {}, 0

function init(args)
  for text in io.open(args[1], "rb"):read("*a"):gmatch("(%Z+)%z") do requests[#requests + 1] = text end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local e = summary.errors
  print(summary.requests, e.status + e.connect + e.read + e.write + e.timeout, summary.duration, latency:percentile(99))
end
