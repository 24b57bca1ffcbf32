"""The page that a buyer returns to. It says whether the order is paid and what to do, and nothing else about it."""

import base64
import hashlib
from importlib import resources

from flask import Blueprint, Response, g, jsonify, make_response, render_template, request
from msgspec import Struct, structs

from sidecar import language
from sidecar.context import Context
from sidecar.engine.visits import SECONDS_EACH, CannotTell, NoSuchOrder, Visits
from sidecar.language import catalogue
from sidecar.ledger import shop
from sidecar.wording import say, sentences


class _Words(Struct, frozen=True):
    status: str  # as the JSON gives it
    heading: str
    advice: str
    link: str = ""
    seconds: int = 0  # until a browser with no scripts loads the page again; with 0 none does
    final: bool = True  # it holds for as long as the status does


# Translators: a buyer reads the messages of this file.
_NOT_TWICE = say("If your bank shows that you have paid, do not pay again: contact the shop.")
_BACK = say("Go to the shop")
_WORDS = {
    "confirmed": _Words("confirmed", say("Your payment is confirmed"), say("Thank you. You can close this page.")),
    "confirming": _Words(
        "confirming",
        say("Your payment is still being confirmed"),
        say("Please do not pay again. This page updates by itself. A bank payment can take some days."),
        seconds=SECONDS_EACH,
    ),
    "offline": _Words(
        "confirming", say("Your order is received"), say("If you have not paid yet, pay as the shop told you.")
    ),
    "checking": _Words(
        "confirming",
        say("Checking your order"),
        say("It was not paid when we last looked. Please wait here while we make sure that no payment is on its way."),
        seconds=SECONDS_EACH,
        final=False,
    ),
    "payable": _Words(
        "failed",
        say("This order is not paid"),
        sentences(say("The payment was not completed."), _NOT_TWICE),
        say("Pay for this order"),
        60,
    ),
    "cancelled": _Words(
        "failed",
        say("This order is not paid"),
        sentences(say("It was cancelled, so you would need to order again."), _NOT_TWICE),
        _BACK,
        60,
    ),
    "closed": _Words(
        "failed",
        say("This order is not paid"),
        say("It was refunded, or can no longer be paid. The shop can tell you more."),
        _BACK,
        60,
    ),
    "returned": _Words(
        "failed",
        say("This order's payment was returned"),
        say("It was refunded, or your bank took it back. The shop can tell you more."),
        _BACK,
        60,
    ),
    "not_found": _Words(
        "not_found", say("This link does not match an order"), say("Check that it is complete, or ask the shop."), _BACK
    ),
    "broken": _Words(
        "confirming",
        say("We cannot check your payment just now"),
        say("Please do not pay again. This page keeps trying by itself."),
        seconds=SECONDS_EACH,
        final=False,
    ),
}
_WORDS["undecided"] = structs.replace(_WORDS["confirming"], final=False)  # it may turn out to be "offline"
_SCRIPT = (resources.files(__package__) / "templates/return.js").read_text()
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
_HEADERS = {  # over those that app.py gives every page
    "Referrer-Policy": "no-referrer",  # the address holds the order key
    "X-Robots-Tag": "noindex",
    "Vary": "Accept-Language",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; connect-src 'self'; "
    f"script-src 'sha256-{_SCRIPT_HASH}'",
    # The key is the only authority and no cookie is read, so any site may ask.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Expose-Headers": "Retry-After",
}


def _language(ctx: Context, locale: shop.Locale | None) -> language.Language:
    """The first that we have of those that the buyer's browser asks for, or else the shop's."""
    asked = (catalogue.best_for(tag) for tag, quality in request.accept_languages if quality)
    return language.get(next(filter(None, asked), ctx.config.language or (locale.language if locale else "")))


def _answer(
    ctx: Context,
    state: str,
    code: int,
    profile: shop.Profile | None = None,
    locale: shop.Locale | None = None,
    pay_url: str = "",
) -> Response:
    words, home = _WORDS[state], profile.home if profile and profile.home.startswith("http") else ctx.config.store.url
    if request.path.endswith(".json"):
        return make_response(jsonify(status=words.status), code)
    g.language = _language(ctx, locale)
    name = (profile and profile.name) or home.partition("://")[2]
    return make_response(
        render_template(
            "return.html",
            words=words,
            shop=name,
            address=pay_url or home,
            script=_SCRIPT,
        ),
        code,
    )


def is_buyers() -> bool:
    """Whether this request was meant for the return page, however mangled."""
    return request.path.lstrip("/").lower().startswith("return")


def refusal(ctx: Context, code: int) -> Response:
    """In place of the dashboard's error page. It reads no database, since that may be what failed."""
    return _add_headers(_answer(ctx, "broken" if code >= 500 else "not_found", code))


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if response.status_code == 429:
        response.headers["Retry-After"] = str(SECONDS_EACH)
    return response


def blueprint(ctx: Context) -> Blueprint:
    pages, visits = Blueprint("returns", __name__), Visits(ctx)

    # Some gateways bring the buyer back by POST.
    @pages.route("/return/<int:order_id>", methods=["GET", "POST"], strict_slashes=False)
    @pages.get("/return/<int:order_id>.json")
    def page(order_id: int) -> Response:
        key, profile = request.args.get("key", ""), shop.profile(db := ctx.ledger.read())
        locale = shop.locale(db)
        try:
            if request.path.endswith(".json"):
                standing = visits.standing(order_id, key)
                return jsonify(status="confirming" if standing == "offline" else standing)
            state, pay_url = visits.next_step(order_id, key)
        except NoSuchOrder:
            return _answer(ctx, "not_found", 404, profile, locale)
        except CannotTell:
            return _answer(ctx, "broken", 429, profile, locale)
        return _answer(ctx, state, 200, profile, locale, pay_url)

    pages.after_request(_add_headers)
    return pages
