"""Spreadsheets as rows of text, in and out. No cell is ever a formula."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from edge.errors import MacegateError

MAX_MEGABYTES = 20
_MAX_COLUMNS = 500
_EXCEL_WRITES = ["utf_8", "utf_16", "cp1252"]
# Some countries' spreadsheets also start a new cell at each semicolon.
_CELL_START, _FORMULA = r"(^|[;\t\r\n])", r"(?=[\s\"']*[=+\-@])"

Row = tuple[int, list[str]]
"""The number that the user sees beside it, and its cells."""


@dataclass(frozen=True)
class Sheet:
    title: str | None
    """None in a text file."""
    rows: Iterator[Row]


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that starts like a formula is led by an apostrophe, which reading takes off again."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [re.sub(_CELL_START + _FORMULA, r"\1'", c) if isinstance(c, str) else c for c in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def xlsx_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """Every cell is typed as text, so leading zeros outlast editing too."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("People")
    for row in rows:
        cells = [WriteOnlyCell(sheet, text) for text in row]
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(cells)
    book.save(file)
    return file.getvalue()


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """A workbook's visible sheets, or a text file as each usual separator would split it."""
    with path.open("rb") as file:
        content = file.read(MAX_MEGABYTES * 10**6 + 1)
    if len(content) > MAX_MEGABYTES * 10**6:
        raise MacegateError(f"{path} is over {MAX_MEGABYTES} MB; keep only the list of people.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content, path)
    text = _decode(content, path, encoding)
    return [Sheet(None, _split(text, separator, path)) for separator in ",;\t|"]


def _decode(content: bytes, path: Path, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    try:
        if encoding:
            return content.decode(encoding).removeprefix("\ufeff")
        if (found := from_bytes(content, cp_isolation=_EXCEL_WRITES, threshold=9).best()) is None:
            raise ValueError
        return str(found)
    except (ValueError, LookupError):
        raise MacegateError(
            f"{path} is not text in {encoding or 'a usual encoding'}; "
            "save it as xlsx or CSV UTF-8, or give the right --encoding."
        ) from None


def _split(text: str, separator: str, path: Path) -> Iterator[Row]:
    lines, line = io.StringIO(text, newline=""), 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num > line and lines.tell() == len(text) and text.count('"') % 2:
                raise csv.Error
            yield line, [re.sub(f"{_CELL_START}'{_FORMULA}", r"\1", c).strip() for c in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise MacegateError(f"{path}, row {line}: a quotation never ends; close it.") from None


def _workbook(content: bytes, path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        if sum(p.file_size for p in zipfile.ZipFile(io.BytesIO(content)).filelist) > 10**8:
            raise MacegateError(f"{path} unpacks to over 100 MB; keep only the list of people.")
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=worked_out).worksheets
                for worked_out in (True, False)
            )
            return [
                Sheet(sheet.title, iter(list(_cells(sheet, twin))))
                for sheet, twin in zip(values, formulas, strict=True)
                if sheet.sheet_state == "visible"
            ]
    except MacegateError:
        raise
    except Exception as error:  # a damaged workbook raises whatever its XML leads to
        raise MacegateError(
            f"{path} is damaged, has a password, or is not xlsx; save it as xlsx or CSV."
        ) from error


def _cells(values: Any, formulas: Any) -> Iterator[Row]:  # noqa: ANN401
    """A formula that was never worked out is its own text, not a blank."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # other programs write them wrongly
    for number, pair in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        cells = [
            written if value.value is None and value.data_type != "str" else value
            for value, written in zip(*(row[:_MAX_COLUMNS] for row in pair), strict=True)
        ]
        if any(texts := [_shown(cell.value, cell.number_format) for cell in cells]):
            yield number, texts


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    if abs(value) >= 1e15:  # Excel has kept only 15 of its digits
        return f"{value:E}"
    zeros = len(number_format or "") if re.fullmatch("0+", number_format or "") else 0
    return str(int(value)).zfill(zeros) if value == int(value) else str(value)
