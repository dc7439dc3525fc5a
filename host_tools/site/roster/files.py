"""The files that a roster's cell of photos names."""

import re
import unicodedata
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from edge.errors import MacegateError
from host_tools.site.photos import find_media


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Shelf:
    """Reads paths as Windows and macOS do: either slash, any letter case, either Unicode form."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def files(self, cell: str) -> list[Path]:
        """A cell lists files, folders and patterns such as ann/*.jpg, from the roster's folder."""
        return find_media(self._paths(cell, [r"[;|\n]", ","]))

    def _paths(self, text: str, separators: list[str]) -> list[Path]:
        """A separator may be part of a file's name, so the whole is tried first."""
        if found := self._matches(text):
            return found
        if not separators:
            raise MacegateError(
                f"There is no {text[:200]!r} in {self._folder}; correct it, or empty the cell."
            )
        parts = filter(None, map(str.strip, re.split(separators[0], text)))
        return [path for part in parts for path in self._paths(part, separators[1:])]

    def _matches(self, text: str) -> list[Path]:
        path = Path(text.replace("\\", "/"))
        found = [self._folder / path.anchor]
        for part in path.parts[bool(path.anchor) :]:
            found = [entry for folder in found for entry in self._entries(folder, part)]
        return found

    def _entries(self, folder: Path, name: str) -> list[Path]:
        if not folder.is_dir():
            return []
        if name == "..":
            return [folder / name]
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            for entry in sorted(folder.iterdir()):
                self._listings[folder][_folded(entry.name)].append(entry)
        listing, wanted = self._listings[folder], _folded(name)
        if "*" in name:
            keys = [key for key in listing if key[0] != "." and fnmatchcase(key, wanted)]
            return [entry for key in keys for entry in listing[key]]
        alike = [entry for entry in listing.get(wanted, []) if entry.exists()]
        return alike if len(alike) == 1 else [entry for entry in alike if entry.name == name]
