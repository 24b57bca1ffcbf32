"""A note that was typed into a form which then did nothing. Its page shows it again."""

from flask import request, session

from sidecar.engine.commands import LONGEST_NOTE


def typed() -> str:
    return " ".join(request.form.get("note", "").split())


def keep(path: str) -> None:
    if note := typed():
        session["draft"] = [path, note[:LONGEST_NOTE]]


def take() -> str:
    path, _ = session.get("draft", ("", ""))
    return str(session.pop("draft")[1]) if path == request.path else ""
