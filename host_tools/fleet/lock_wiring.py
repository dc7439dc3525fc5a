"""The end of a new ``lock.toml``: each part that can be wired, with its defaults, as comments."""

import json
from collections.abc import Iterator

from edge.lock.config import PARTS


def _lines() -> Iterator[str]:
    yield "\n## For each part that you wire, remove the # before its [section] and what you change."
    yield "## The way out must never depend on this program: see docs/lock.md."
    for section, schema in PARTS.items():
        yield f"\n## {schema.__doc__}\n# [{section}]"
        for key, field in schema.model_fields.items():
            yield f"# {f'{key} = {json.dumps(field.default)}':<24} # {field.description}"


WIRING = "\n".join(_lines()) + "\n"
