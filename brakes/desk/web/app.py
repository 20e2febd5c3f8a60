"""The application, and the checks that every request passes before any page sees it."""

from datetime import datetime, timedelta
from urllib.parse import urlsplit

from flask import Flask, Response, abort, current_app, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, SecurityError

from brakes.batch.keys import digest
from brakes.desk import people
from brakes.desk.names import OUTCOMES
from brakes.desk.office import Office
from brakes.desk.web import cases, rooms
from brakes.errors import BrakesError
from brakes.files.opening import MEGABYTE
from brakes.pages import visible
from brakes.storage.desk_tables import session_secret
from brakes.wording import capital, counted, excerpt, show_cost, spoken

MAX_BYTES = 200 * MEGABYTE
MAX_FILES = 900  # Each is held open while it arrives, and a process may often have only 1,024.

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_CAUSES = {
    401: "Open your own link to sign in. If it no longer works, ask whoever runs this desk for a new one.",
    403: "That is not allowed from here.",
    404: "There is no such page. If it was a case, it may have been deleted.",
    413: f"That is too much at once. Send up to {MAX_BYTES // MEGABYTE} MB and {MAX_FILES} files at a time.",
    500: "Something went wrong. Whoever runs this desk can see the cause in its terminal.",
}


def create_app(office: Office, url: str) -> Flask:
    """`url` is where people reach it."""
    app = Flask(__name__)
    app.config.update(
        OFFICE=office,
        URL=url,
        PASSING={},
        SECRET_KEY=session_secret(),
        TRUSTED_HOSTS=["127.0.0.1", "localhost", urlsplit(url).hostname],
        # Cookies know no ports, so two policies' desks on one machine need two names.
        SESSION_COOKIE_NAME=f"brakes-{digest(office.name, session_secret())[:12]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=url.startswith("https:"),
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=MAX_BYTES,
        MAX_FORM_PARTS=MAX_FILES + 10,
        MAX_FILES=MAX_FILES,
    )
    app.jinja_options = {"finalize": visible, "undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {"office": office, "OUTCOMES": OUTCOMES}
    app.jinja_env.filters |= {"capital": capital, "cost": show_cost, "counted": counted, "excerpt": excerpt}
    app.jinja_env.filters |= {"grouped": "{:,}".format, "spoken": spoken, "when": _when}
    app.before_request(_admit)
    CSRFProtect(app)  # second, so that a stranger's form is never parsed
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(BrakesError, _failure)
    app.add_url_rule("/in/<token>", "sign_in", _sign_in)
    app.add_url_rule("/out", "sign_out", _sign_out, methods=["POST"])
    app.register_blueprint(cases.pages)
    app.register_blueprint(rooms.pages)
    return app


def _admit() -> None:
    g.person = None
    if isinstance(request.routing_exception, SecurityError):
        abort(400, "This desk does not answer to that name. To reach it through a proxy, start it with --url.")
    own = (current_app.config["URL"], request.host_url.rstrip("/"))
    if request.method not in ("GET", "HEAD") and request.headers.get("Origin", own[0]) not in own:
        abort(403)
    if request.endpoint != "sign_in":
        g.office = current_app.config["OFFICE"]
        g.person = people.with_id(g.office.name, session.get("person", "")) or abort(401)
    if "\0" in request.path + "".join(request.args.values()):  # No database takes it.
        abort(404)


def _sign_in(token: str) -> ResponseReturnValue:
    config = current_app.config
    person = people.with_token(config["OFFICE"].name, config["PASSING"].pop(token, token)) or abort(401)
    if session.get("person") != person.id:
        session.clear()
        session["person"] = person.id
    return redirect(url_for("rooms.queue"))


def _sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("rooms.queue"))


def _with_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response


def _refusal(error: HTTPException) -> ResponseReturnValue:
    status, cause = error.code or 500, _CAUSES.get(error.code or 500, error.description)
    if isinstance(error, CSRFError):
        status, cause = 403, "This page was open for too long, or is not the desk's own. Reload it and try again."
    if not g.get("person"):
        return Response(cause, status, mimetype="text/plain")
    return render_template("refusal.html", cause=cause), status


def _failure(error: BrakesError) -> ResponseReturnValue:
    current_app.logger.error("%s", error)
    if not g.get("person"):
        return Response(_CAUSES[500], 503, mimetype="text/plain")
    return render_template("refusal.html", cause=str(error)), 503


def _when(at: float | datetime) -> str:
    moment = at.astimezone() if isinstance(at, datetime) else datetime.fromtimestamp(at)
    return f"{moment.day} {moment:%b %Y, %H:%M}"
