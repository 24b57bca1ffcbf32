"""The page that a buyer returns to. It says one of three things, and nothing else about the order."""

from flask import Blueprint, Response, jsonify, request

from sidecar.engine.service import Service
from sidecar.engine.visits import SECONDS_EACH, CannotTell, NoSuchOrder, Visits

# The heading, the advice, and after how many seconds the page loads itself again.
_WORDS = {
    "confirmed": ("Your payment is confirmed", "Thank you. You can close this page.", 0),
    "confirming": (
        "Your payment is still being confirmed",
        "Please do not pay again. This page updates by itself. A bank payment can take some days.",
        SECONDS_EACH,
    ),
    "failed": (
        "This order is not paid",
        "The payment did not go through, or was given back. If you have just paid again, wait here a moment. "
        "Otherwise go back to the shop.",
        15,
    ),
    "not_found": ("This link does not match an order", "Check that it is complete, or ask the shop.", 0),
}
# It has no links and no assets, so it works under any path.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
{refresh}<title>{heading}</title>
<style>
body {{ font: 1.1rem/1.5 system-ui, sans-serif; margin: 0; min-height: 100vh; display: grid; place-items: center }}
main {{ max-width: 28rem; margin: 1.5rem; padding-left: 1.25rem; border-left: .35rem solid #888 }}
h1 {{ font-size: 1.5rem; line-height: 1.25; margin: 0 }}
p {{ margin: .5rem 0 0 }}
.confirmed {{ border-color: #1a9850 }} .confirming {{ border-color: #e0a100 }} .failed {{ border-color: #d73027 }}
</style>
<main class="{status}" role="status"><h1>{heading}</h1><p>{advice}</p></main>
</html>
"""
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # the address holds the order key
    "X-Robots-Tag": "noindex",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    # The key is the only authority and no cookie is read, so any site may ask.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Expose-Headers": "Retry-After",
}


def blueprint(service: Service) -> Blueprint:
    pages, visits = Blueprint("returns", __name__), Visits(service.engine.ctx)

    def visit(order_id: int) -> tuple[str, int]:
        try:
            return visits.visit(order_id, request.args.get("key", "")), 200
        except NoSuchOrder:
            return "not_found", 404
        except CannotTell:
            return "confirming", 429

    @pages.get("/return/<int:order_id>", strict_slashes=False)
    def page(order_id: int) -> tuple[str, int]:
        status, code = visit(order_id)
        heading, advice, seconds = _WORDS[status]
        refresh = f'<meta http-equiv="refresh" content="{seconds}">\n' if seconds else ""
        return _PAGE.format(status=status, heading=heading, advice=advice, refresh=refresh), code

    @pages.get("/return/<int:order_id>.json")
    def as_json(order_id: int) -> tuple[Response, int]:
        status, code = visit(order_id)
        return jsonify(status=status), code

    @pages.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if response.status_code == 429:
            response.headers["Retry-After"] = str(SECONDS_EACH)
        return response

    return pages
