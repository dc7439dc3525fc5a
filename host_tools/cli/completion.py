"""What the shell offers when Tab is pressed: the site's people, groups and doors."""

import os
import re
from pathlib import Path

import typer

from edge.errors import MacegateError


def _offer(context: typer.Context, query: str, typed: str) -> list[str]:
    """The shell pastes an offer as it is, so a name that it could run is never offered."""
    from host_tools.site.store import open_site

    try:
        with open_site(Path(context.find_root().params.get("site") or "site")) as site:
            found = [text for (text,) in site.db.execute(query) if text.startswith(typed)]
    except MacegateError:
        return []
    space = "\\ " if os.environ.get("_MACEGATE_COMPLETE") == "complete_bash" else " "
    return [text.replace(" ", space) for text in found if re.fullmatch(r"\w[\w .-]*", text)]


def people(context: typer.Context, incomplete: str) -> list[str]:
    return _offer(context, "SELECT name FROM people ORDER BY name_key", incomplete)


def groups(context: typer.Context, incomplete: str) -> list[str]:
    return _offer(context, "SELECT name FROM groups ORDER BY name_key", incomplete)


def doors(context: typer.Context, incomplete: str) -> list[str]:
    return _offer(context, "SELECT id FROM doors ORDER BY id", incomplete)
