"""Signing in and out. Logins live in memory, so a restart ends them all."""

import logging
import math
import secrets
import time

from flask import Blueprint, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from limits import parse_many
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from host_tools.console import password
from host_tools.words import count

log = logging.getLogger(__name__)
pages = Blueprint("login", __name__)
LOGIN_SECONDS = 12 * 3600
_GUESSES = parse_many("5 per minute; 20 per hour")


class Logins:
    def __init__(self, stored_hash: str) -> None:
        self._hash = stored_hash
        self._ends: dict[str, float] = {}
        self._guesses = MovingWindowRateLimiter(MemoryStorage())

    def wait_before_guess(self, who: str) -> float:
        """Counts a guess, or gives the seconds until ``who`` may make one."""
        for limit in _GUESSES:
            if not self._guesses.hit(limit, who):
                return max(1, self._guesses.get_window_stats(limit, who).reset_time - time.time())
        return 0

    def begin(self, who: str, typed: str) -> str | None:
        """A new login's token, if the password is right."""
        if not password.matches(self._hash, typed):
            return None
        for limit in _GUESSES:
            self._guesses.clear(limit, who)
        token = secrets.token_urlsafe(32)
        self._ends[token] = time.monotonic() + LOGIN_SECONDS
        return token

    def holds(self, token: str) -> bool:
        return time.monotonic() < self._ends.get(token, -math.inf)

    def end(self, token: str) -> None:
        self._ends.pop(token, None)


def _logins() -> Logins:
    found: Logins = current_app.extensions["logins"]
    return found


def signed_in() -> bool:
    return _logins().holds(session.get("login", ""))


@pages.get("/login")
def form() -> ResponseReturnValue:
    return redirect(url_for("doors.overview")) if signed_in() else render_template("login.html")


@pages.post("/login")
def sign_in() -> ResponseReturnValue:
    who = request.remote_addr or ""
    if wait := _logins().wait_before_guess(who):
        error = f"Too many tries. Wait {count(math.ceil(wait / 60), 'minute')}."
        later = {"Retry-After": str(math.ceil(wait))}
        return render_template("login.html", error=error), 429, later
    if (token := _logins().begin(who, request.form.get("password", ""))) is None:
        log.warning("A wrong password was given from %s.", who)
        return render_template("login.html", error="That is not the password."), 401
    session.clear()
    session["login"] = token
    return redirect(url_for("doors.overview"), 303)


@pages.post("/logout")
def sign_out() -> ResponseReturnValue:
    _logins().end(session["login"])
    session.clear()
    return redirect(url_for("login.form"), 303)
