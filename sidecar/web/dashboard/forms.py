"""What a person can ask for. Each goes to the engine's commands, and comes back to a page that says what happened."""

from flask import Blueprint, Response, flash

from sidecar.context import Context
from sidecar.engine import commands
from sidecar.views import words
from sidecar.web.dashboard.frame import link, see


def add(routes: Blueprint, ctx: Context) -> None:
    @routes.post("/retry")
    def retry() -> Response:
        commands.probe_outages(ctx)
        flash(words.PROBING)
        return see(link("overview"))

    @routes.post("/pause")
    def pause() -> Response:
        commands.pause(ctx)
        return see(link("overview"))
