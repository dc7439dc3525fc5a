"""A table of results, ready to print."""

from typing import NamedTuple


class Table(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    title: str
