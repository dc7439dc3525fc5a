"""The pages, put together."""

import secrets
from pathlib import Path

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from edge.errors import MacegateError
from host_tools.console import guards, login, password, wording
from host_tools.console.address import Address
from host_tools.console.collector import Collector
from host_tools.console.context import Console
from host_tools.console.pages import capture, doors, events, groups, people, photos, progress
from host_tools.site.store import open_site
from host_tools.words import count, some

_TROUBLES = {
    404: "There is no such page. The person or group may have been removed.",
    413: (
        f"That is too much at once. Send up to {guards.MAX_UPLOAD_FILES} photos, "
        f"and {guards.MAX_UPLOAD_BYTES // 10**6} MB in all."
    ),
    500: "Something went wrong. The terminal in which the console runs says what.",
}


def create_app(folder: Path, address: Address, collector: Collector) -> Flask:
    with open_site(folder) as site:
        if (stored := password.stored_hash(site)) is None:
            raise MacegateError("The console has no password; start it with --new-password.")
    app = Flask(__name__)
    app.secret_key = secrets.token_bytes(32)
    app.extensions |= {"macegate": Console(folder, collector), "logins": login.Logins(stored)}
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {"count": count, "some": some}
    app.jinja_env.filters |= {
        f.__name__: f for f in (wording.when, wording.initial, wording.with_code)
    }
    guards.guard(app, address)
    for module in (login, capture, doors, events, groups, people, photos, progress):
        app.register_blueprint(module.pages)
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(MacegateError, _failed)
    return app


def _refused(error: HTTPException) -> ResponseReturnValue:
    text = _TROUBLES.get(error.code or 0, error.description)
    if isinstance(error, CSRFError):
        text = "That form was out of date, or came from another site, so nothing was changed."
    return render_template("trouble.html", text=text), error.code or 500


def _failed(error: MacegateError) -> ResponseReturnValue:
    return render_template("trouble.html", text=str(error)), 400
