"""What every request passes first: our own host name, a size limit, a login and a form token."""

from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request, url_for
from flask_wtf.csrf import CSRFProtect
from werkzeug import Response

from host_tools.console import login
from host_tools.console.address import Address

MAX_UPLOAD_BYTES = 500_000_000
MAX_UPLOAD_FILES = 200
_MAX_FORM_BYTES = 100_000
_UPLOADS = {"photos.enrol", "photos.add"}
_PUBLIC = {"login.form", "login.sign_in", "static"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, address: Address) -> None:
    app.config.update(
        MAX_FORM_PARTS=MAX_UPLOAD_FILES + 20,
        SESSION_COOKIE_NAME=f"macegate-{address.port}",  # browsers share cookies between ports
        SESSION_COOKIE_SAMESITE="Strict",
        SESSION_COOKIE_SECURE=address.tls,
        WTF_CSRF_TIME_LIMIT=None,  # a token lasts as long as its login
    )
    trusted = address.trusted_names

    @app.before_request
    def admit() -> Response | None:
        ours = _host_name() in trusted  # Flask's TRUSTED_HOSTS cannot name an IPv6 address
        known = ours and login.signed_in()
        most = MAX_UPLOAD_BYTES if known and request.endpoint in _UPLOADS else _MAX_FORM_BYTES
        request.max_content_length = most
        if (request.content_length or 0) > most:
            abort(413)  # first: after any other answer, the server reads the body to its end
        if not ours:
            text = "This is not one of the console's names; start it with --name to add one."
            return Response(text, 421, mimetype="text/plain")
        if not known and request.endpoint not in _PUBLIC:
            return redirect(url_for("login.form"), 303)
        return None

    CSRFProtect(app)  # last, as it reads the body
    app.after_request(_add_headers)


def _host_name() -> str | None:
    try:
        return urlsplit(f"//{request.host}").hostname
    except ValueError:
        return None


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.cache_control.no_store = True  # no face or name stays in the browser's cache
    return response
