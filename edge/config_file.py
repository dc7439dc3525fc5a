"""Read a TOML config into its schema."""

import logging
import os
import tomllib
from pathlib import Path
from typing import TypeVar

from edge.errors import MacegateError
from edge.schema import Schema

log = logging.getLogger(__name__)
MAX_BYTES = 100_000
_MAX_DOTS = 100
"""In one line. tomllib needs memory in the square of a dotted key's length."""
S = TypeVar("S", bound=Schema)


def parse_config(content: bytes, schema: type[S], name: str) -> S:
    if len(content) > MAX_BYTES or any(x.count(b".") > _MAX_DOTS for x in content.split(b"\n")):
        raise MacegateError(f"{name} is too large to be a config; check the path.")
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise MacegateError(f"{name} is not UTF-8 TOML ({error}); correct it.") from error
    return schema.parse(values, name)


def read_config(path: Path, schema: type[S]) -> S:
    try:
        with path.open("rb") as file:
            content, mode = file.read(MAX_BYTES + 1), os.fstat(file.fileno()).st_mode
    except OSError as error:
        raise MacegateError(
            f"{path} cannot be read ({error.strerror}); `macegate door add` makes this file."
        ) from error
    config = parse_config(content, schema, str(path))
    if mode & 0o006:
        log.warning("%s holds secrets, and is open to every user; `chmod 600` it.", path)
    return config
