"""Sends one alert from a process of its own: Apprise would keep 25 MB of the service's memory, and can hang."""

import json
import signal
import subprocess
import sys

_LONGEST = 60


def send(url: str, title: str, body: str) -> bool:
    message = json.dumps([url, title, body]).encode()  # not as arguments, which every user of the machine can read
    try:
        done = subprocess.run([sys.executable, "-P", __file__], input=message, capture_output=True)
    except OSError:
        return False
    return done.returncode == 0


if __name__ == "__main__":
    signal.alarm(_LONGEST)
    import apprise

    url, title, body = json.load(sys.stdin)
    sender = apprise.Apprise()
    sys.exit(not (sender.add(url) and sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT)))
