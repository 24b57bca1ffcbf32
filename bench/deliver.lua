-- For wrk: posts each delivery once. The arguments are a body with ~ for its ids, and a file of signatures and ids.
local parts, lines, sent = {}, {}, 0

function init(args)
  for part in (io.open(args[1]):read("*a") .. "~"):gmatch("([^~]*)~") do parts[#parts + 1] = part end
  for line in io.lines(args[2]) do lines[#lines + 1] = line end
  wrk.headers["Content-Type"] = "application/json; charset=utf-8"
end

function request()
  local pieces, place = {}, 0
  for word in lines[sent % #lines + 1]:gmatch("%S+") do
    if place == 0 then wrk.headers["Stripe-Signature"] = word else pieces[#pieces + 1] = word end
    place = place + 1
    pieces[#pieces + 1] = parts[place]
  end
  sent = sent + 1
  return wrk.format("POST", nil, nil, table.concat(pieces))
end

function done(summary, latency)
  local e = summary.errors
  print(summary.requests, e.status + e.connect + e.read + e.write + e.timeout, summary.duration, latency:percentile(99))
end
