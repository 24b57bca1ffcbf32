"""The `wc/v3/webhooks` endpoints. Nothing is ever delivered."""

from ..wire import Json, Reply
from .call import Call, error


def webhooks_api(webhooks: dict[int, Json], call: Call, method: str, route: str) -> Reply:
    last = route.rpartition("/")[2]
    if last == "webhooks" and method == "GET":
        found = [hook for hook in webhooks.values() if call.params.get("search", "") in hook["name"]]
        return Reply.of([call.view.only_wanted(hook) for hook in reversed(found)])
    if last == "webhooks":
        hook = {**call.body(), "id": max(webhooks, default=0) + 1, "status": "active"}  # whatever was asked for
        webhooks[hook["id"]] = hook
        return Reply.of(call.view.only_wanted(hook), 201)
    if not last.isdecimal() or int(last) not in webhooks:
        raise error(400, "woocommerce_rest_shop_webhook_invalid_id", "ID is invalid.")
    if method == "DELETE":
        return Reply.of(webhooks.pop(int(last)))
    if method != "GET":
        webhooks[int(last)] |= call.body()
    return Reply.of(call.view.only_wanted(webhooks[int(last)]))
