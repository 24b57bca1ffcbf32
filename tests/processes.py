"""The real `woo-sidecar` command in a process of its own, against stand-ins that keep real time."""

import json
import resource
import signal
import subprocess
import time

PATIENCE = 120  # only ends a test that would hang


def until(condition, what, patience=PATIENCE, pause=0.01):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(pause)
    return found


class RealClock:
    """Real time, until a test sets `now`."""

    now = None

    def __call__(self):
        return self.now or time.time()


class Serve:
    def __init__(self, command, log_path, open_files=None):
        self.log_path, self.began = log_path, time.time()
        with log_path.open("ab") as log:
            self._start = log.tell()
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        if open_files:
            resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE, (open_files, open_files))
        self.port = until(self._port, "serve to listen")
        self.url = f"http://127.0.0.1:{self.port}"

    def _port(self):
        assert self.process.poll() is None, self.output()
        return next((line["port"] for line in self.log() if line["event"] == "listening"), None)

    def output(self):
        return self.log_path.read_bytes()[self._start :].decode()

    def log(self):
        return [json.loads(line) for line in self.output().split("\n")[:-1] if line.startswith("{")]

    def errors(self):
        lines = self.output().splitlines()
        return [line for line in lines if not line.startswith("{") or json.loads(line)["level"] == "error"]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def terminate(self):
        self.process.send_signal(signal.SIGTERM)

    def exit_code(self):
        return self.process.wait(PATIENCE)
