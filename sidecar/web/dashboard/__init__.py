"""The dashboard. Every page is behind the password, and every form behind a token."""

import math
import re

from flask import Blueprint, Response, abort, g, make_response, render_template, request

from sidecar.engine.service import Service
from sidecar.web.dashboard import auth, forms, pages
from sidecar.web.dashboard.frame import link, relative, see

LARGEST_FORM = 64 * 1024
_OPEN = ("dashboard.login", "dashboard.static")
_OWN_PAGE = re.compile(r"(/[a-z0-9]+)+")
_CLOSED = "The dashboard is closed because no password is set. `woo-sidecar init` sets one."
_STALE_FORM = "That form is out of date, or came from another site. Nothing was done. Reload the page and try again."


def blueprint(service: Service) -> Blueprint:
    routes = Blueprint("dashboard", __name__, template_folder="templates", static_folder="static")
    routes.add_app_template_global(link)
    door = auth.door(service)

    @routes.before_request
    def check() -> Response | None:
        request.max_content_length = LARGEST_FORM
        if not door.hash and request.endpoint != "dashboard.static":
            abort(403, _CLOSED)
        posts = request.method == "POST"
        if posts and request.headers.get("Sec-Fetch-Site", "same-origin") not in ("same-origin", "none"):
            abort(403, _STALE_FORM)
        if request.endpoint in _OPEN:
            return None
        g.session = door.session()
        if not g.session:
            return see(link("login", next=None if posts or request.path == "/" else request.path))
        if posts and not auth.same(request.form.get("csrf", ""), g.session.csrf):
            abort(403, _STALE_FORM)
        return None

    @routes.route("/login", methods=["GET", "POST"])
    def login() -> Response:
        if request.method != "POST":
            return make_response(render_template("login.html"))
        right, wait = door.check_password(request.form.get("password", ""))
        if wait:
            problem = f"Too many wrong passwords. Try again in {math.ceil(wait)} seconds."
            return make_response(render_template("login.html", problem=problem), 429, {"Retry-After": math.ceil(wait)})
        if not right:
            return make_response(render_template("login.html", problem="That is not the password."), 401)
        wanted = request.args.get("next", "")
        response = see(relative(wanted if _OWN_PAGE.fullmatch(wanted) else "/"))
        door.sign_in(response)
        return response

    @routes.post("/logout")
    def logout() -> Response:
        response = see(link("login"))
        door.sign_out(response)
        return response

    pages.add(routes, service)
    forms.add(routes, service.engine.ctx)
    return routes
