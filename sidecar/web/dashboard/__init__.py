"""The dashboard. Every page is behind the password, and every form behind a CSRF token."""

import math
import re
import sqlite3

from flask import Blueprint, Flask, Response, abort, flash, make_response, render_template, request
from flask_wtf.csrf import CSRFError, CSRFProtect

from sidecar import language, plugin
from sidecar.engine.service import Service
from sidecar.language import Language
from sidecar.ops.shop_language import shop_language
from sidecar.web.dashboard import (
    attach_pages,
    case_pages,
    combine_pages,
    drafts,
    forms,
    order_pages,
    pages,
    proxy,
    resuming,
    speech,
    statement,
)
from sidecar.web.dashboard.frame import here, link, may_act, relative, see
from sidecar.web.dashboard.password import Password
from sidecar.web.dashboard.sessions import FROM_OVERVIEW, Sessions
from sidecar.wording import counted, say

LARGEST_FORM = 64 * 1024
_OPEN = ("dashboard.login", "dashboard.static")
_READERS_MAY_POST = ("dashboard.logout", "dashboard.read_statement")
_OWN_PAGE = re.compile(r"(/[a-z0-9]+)+(\?[\w%&=+.~-]*)?", re.ASCII)
_POST_TO_THEIR_PAGE = ("/cases", "/timeline", "/resume")
_CLOSED = say("The dashboard is closed because no password is set. `woo-sidecar init` sets one.")
_READ_ONLY = say("You signed in with the read-only password, so nothing was done.")
_STALE_FORM = say(
    "That form is out of date, or came from another site. Nothing was done. Reload the page and try again."
)


def _is_signed_in_at_overview() -> bool:
    return bool(request.environ.get(FROM_OVERVIEW))


def _to_sign_in() -> Response:
    """The person comes back to this page afterwards. A 307 takes the form along, and with it a note."""
    posts = request.method == "POST"
    has_page = request.path.startswith(_POST_TO_THEIR_PAGE) if posts else request.path != "/"
    response = see(link("login", next=here() if has_page else None, unsent=1 if posts else None))
    if drafts.typed():
        response.status_code = 307
    return response


def behind_password(
    app: Flask, password: Password, sessions: Sessions, public_url: str | None, closed: str = _CLOSED
) -> Blueprint:
    """A blueprint with the pages to sign in and out. Whatever is added to it needs a sign-in."""
    routes = Blueprint("dashboard", __name__, template_folder="templates", static_folder="static")
    routes.add_app_template_global(link)
    routes.add_app_template_global(may_act)
    routes.add_app_template_global(_is_signed_in_at_overview, "at_overview")
    public_url = public_url or ""
    # Only this blueprint has forms, and a token lasts as long as its session.
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_FIELD_NAME="csrf")
    csrf = CSRFProtect(app)

    @routes.before_request
    def check_access() -> Response | None:
        request.max_content_length = LARGEST_FORM
        if not (password.is_set or request.endpoint == "dashboard.static" or _is_signed_in_at_overview()):
            abort(403, closed)
        posts = request.method == "POST"
        if posts and request.headers.get("Sec-Fetch-Site", "same-origin") not in ("same-origin", "none"):
            abort(403, _STALE_FORM)
        if request.endpoint in _OPEN:
            return None
        if not sessions.signed_in():
            return _to_sign_in()
        if posts and not may_act() and request.endpoint not in _READERS_MAY_POST:
            abort(403, _READ_ONLY)
        try:
            csrf.protect()
        except CSRFError:
            if drafts.typed():  # as when the person has signed in again in another tab
                drafts.keep(request.path)
                flash(say("That form was out of date, so nothing was done. Your note is kept: choose again."), "bad")
                return see(relative(here()))
            abort(403, _STALE_FORM)
        return None

    @routes.route("/login", methods=["GET", "POST"])
    def login() -> Response:
        if request.method != "POST" or (drafts.typed() and "password" not in request.form):
            return make_response(render_template("login.html"))
        role, wait = password.check(request.form.get("password", ""))
        if wait:
            problem = counted(
                "Too many passwords have been tried. Try again in {count} second.",
                "Too many passwords have been tried. Try again in {count} seconds.",
                math.ceil(wait),
            )
            return make_response(render_template("login.html", problem=problem), 429, {"Retry-After": math.ceil(wait)})
        if not role:
            return make_response(render_template("login.html", problem=say("That is not the password.")), 401)
        wanted, secure = request.args.get("next", ""), proxy.is_https(public_url)
        response = see(relative(wanted if _OWN_PAGE.fullmatch(wanted) else "/"))
        sessions.sign_in(role, path=proxy.prefix(public_url), secure=secure)
        drafts.keep(wanted.partition("?")[0])
        password.remember_device(response, role, secure=secure)
        return response

    @routes.post("/logout")
    def logout() -> Response:
        sessions.sign_out()
        return see(link("login"))

    return routes


def blueprint(app: Flask, service: Service, password: Password) -> Blueprint:
    ctx = service.engine.ctx

    def shops_language() -> Language:
        try:
            return shop_language(ctx.config, ctx.ledger.read())
        except sqlite3.Error:  # the page that says so needs a language too
            return language.get(ctx.config.language)

    speech.install(app, shops_language)
    routes = behind_password(app, password, Sessions(app, ctx.now), ctx.config.public_url)

    @routes.get(f"/{plugin.NAME}.zip")
    def plugin_zip() -> Response:
        return Response(plugin.archive(), mimetype="application/zip", headers={"Content-Disposition": "attachment"})

    pages.add(routes, service)
    order_pages.add(routes, ctx)
    case_pages.add(routes, ctx)
    combine_pages.add(routes, ctx)
    forms.add(routes, ctx)
    resuming.add(routes, ctx)
    attach_pages.add(routes, ctx)
    statement.add(routes, ctx)
    return routes
