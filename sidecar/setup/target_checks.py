"""Trying a target without sending it an order."""

from msgspec import Struct

from sidecar.config import Config, Target
from sidecar.fulfilment import sample, target_client
from sidecar.gateways.base import Finding
from sidecar.runtime import Runtime


class Trial(Struct, frozen=True):
    key: str
    taken: bool
    found: bool | None  # None without a lookup
    error: str
    text: str


def send_test(config: Config, name: str, runtime: Runtime, kind: str | None = None) -> Trial:
    """Send a made-up action, and then look it up if the target can tell."""
    target = config.targets[name]
    key, body = sample.action(config.store.url, target, kind, runtime.clock())
    answer = target_client.send(runtime, target, key, body)
    taken, error, found = answer.has_it == "yes", answer.error, None
    if taken and target.lookup_url:
        lookup = target_client.look_up(runtime, target, key)
        if not (found := lookup.has_it == "yes"):
            error = lookup.error or "Its lookup says that it never got it, which would make a real one go twice."
    outcome = {"yes": "took", "no": "did not take", "unknown": "may not have got"}[answer.has_it]
    more = "Its lookup finds it." if found else error
    return Trial(key, taken, found, error, f"The target {name} {outcome} the test action {key}. {more}".strip())


def lookup(name: str, target: Target, runtime: Runtime) -> Finding:
    """Only the lookup is tried unasked, since anything sent to the target itself might ship."""
    if not target.lookup_url:
        return Finding("ok", f"{name} is set up, and was not tried. `woo-sidecar send-test {name}` tries it.")
    answer = target_client.look_up(runtime, target, "wsc_doctor")
    if answer.has_it == "no":
        return Finding("ok", f"{name} answers lookups.")
    cure = 'For a key that it never got, its lookup_url must answer {"found": false}.'
    return Finding("fault", f"{name}: {answer.error or 'It claims to have a made-up action.'}", cure)
