"""The door's bundle on disk: a file for each piece, and a manifest that is replaced last."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from edge.bundle import Pieces, piece_id
from edge.files import sync_folder, write_private


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._manifest, self._pieces = folder / "manifest", folder / "pieces"
        self._next = folder / "manifest.next"

    def manifest(self) -> bytes | None:
        for path in (self._next, self._manifest):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                return path.read_bytes()
        return None

    @property
    def interrupted(self) -> bool:
        """Whether a commit took effect, but was cut off before it had erased the old pieces."""
        return self._next.exists()

    def pieces(self, wanted: Iterable[str]) -> dict[str, bytes]:
        """Those of ``wanted`` that are here and sound."""
        found = {}
        for name in wanted:
            with contextlib.suppress(OSError):
                if piece_id(piece := (self._pieces / name).read_bytes()) == name:
                    found[name] = piece
        return found

    def put(self, pieces: Pieces) -> None:
        self._pieces.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._pieces.mkdir(0o700, exist_ok=True)
        for name, piece in pieces.items():
            write_private(self._pieces / name, piece)

    def commit(self, signed_manifest: bytes, piece_ids: set[str]) -> None:
        """Make this the bundle that a restart loads, and erase every piece that it lacks."""
        write_private(self._next, signed_manifest)
        for path in self._pieces.glob("*"):
            if path.name not in piece_ids:
                path.unlink()
        sync_folder(self._pieces)
        self._next.replace(self._manifest)
