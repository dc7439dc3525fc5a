"""Results go to stdout, and progress to stderr. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from host_tools.words import some

if TYPE_CHECKING:
    from host_tools.training.refresh import Advice

_FOLDED_ROWS = 300
_SHOWN_ADVICE = 5
_ADVICE = {
    "weak": "Weak photos",
    "no_photo": "No photo",
    "no_door": "In groups that open no door",
    "left_out": "A photo seems to show someone else",
    "lookalike": "Looks like someone else who is enrolled",
}
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
T = TypeVar("T")


def say(text: str) -> None:
    print(text, flush=True)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def note_advice(advice: Sequence["Advice"], *, whole: bool = False) -> None:
    """Many lines of one kind are summed up in one, unless the ``whole`` is wanted."""
    for kind in dict.fromkeys(item.kind for item in advice):
        items = [item for item in advice if item.kind == kind]
        if whole or len(items) <= _SHOWN_ADVICE:
            note("\n".join(item.text for item in items))
        else:
            names = some(list(dict.fromkeys(item.person for item in items)), 3)
            note(f"{_ADVICE.get(kind, kind)}: {names}; `macegate train` says more of each.")


def emit(result: object) -> None:
    """One line of JSON."""
    say(json.dumps(result, ensure_ascii=False, allow_nan=False))


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    title: str | None = None,
    *,
    stderr: bool = False,
) -> None:
    """A terminal gets long cells folded to its width. A pipe, or a long table, gets whole lines."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False, stderr=stderr)
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    write = note if stderr else say
    if title:
        write(title)
    if console.is_terminal and len(cells) <= _FOLDED_ROWS:
        columns = (Column(header, overflow="fold") for header in headers)
        drawn = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
        for row in cells:
            drawn.add_row(*row)
        console.print(drawn)
        return
    widths = [max(map(cell_len, column)) for column in zip_longest(headers, *cells, fillvalue="")]
    for line in (headers, *cells):
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=False))
        write("   ".join(padded).rstrip())


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show a bar while ``items`` are used up, if stderr is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True), transient=True)
