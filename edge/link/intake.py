"""Fetch a new bundle piece by piece, while the old one goes on deciding."""

import contextlib
import logging
from dataclasses import dataclass, field

from edge import crypto
from edge.bundle import Manifest, piece_id, unpack
from edge.errors import MacegateError
from edge.judge import Judge
from edge.link.client import Link, Message
from edge.link.shelf import Shelf
from edge.link.topics import Topics

log = logging.getLogger(__name__)
_WINDOW = 32
"""Pieces asked for at once. A broker drops retained messages that overflow a client's queue."""


@dataclass
class _Transfer:
    signed: bytes
    manifest: Manifest
    missing: set[str]
    unsaved: dict[str, bytes] = field(default_factory=dict)
    """Pieces that the disk would not take."""


class Intake:
    def __init__(self, link: Link, topics: Topics, shelf: Shelf, site_key: str, key: str) -> None:
        self._link, self._topics, self._shelf = link, topics, shelf
        self._site_key, self._key = site_key, key
        self._asked: set[str] = set()
        self._incoming: _Transfer | None = None
        self._unstored: _Transfer | None = None
        self._oldest_allowed = 1
        self._running_pieces: set[str] = set()
        self.judge: Judge | None = None
        self.bundle_id: str | None = None
        self.bundle_problem: str | None = None
        self.disk_problem: str | None = None
        self._load_stored()

    @property
    def stored(self) -> bool:
        """Whether the disk holds the running bundle, so that the host may send only a change."""
        rotted = self._incoming and self._incoming.missing & self._running_pieces
        return self.judge is not None and self._unstored is None and not rotted

    @property
    def arriving(self) -> int | None:
        return self._incoming.manifest.version if self._incoming else None

    def handle(self, message: Message) -> None:
        try:
            content = crypto.unseal(message.payload, self._key, message.topic)
            if message.topic == self._topics.bundle_manifest:
                self._begin(content)
            else:
                self._take(content)
            if self._incoming and not self._incoming.missing:
                self._swap(self._incoming)
        except MacegateError as error:
            self.bundle_problem = str(error)
        self._ask()

    def store(self) -> None:
        """Write the running bundle to disk, unless it is there or its successor is arriving."""
        if (transfer := self._unstored) and not self._incoming:
            try:
                self._shelf.put(transfer.unsaved)
                transfer.unsaved = {}
                self._shelf.commit(transfer.signed, transfer.manifest.piece_ids)
            except OSError as error:
                self.disk_problem = (
                    f"Bundle {transfer.manifest.version} cannot be saved ({error.strerror}), and "
                    "would be lost at a restart; free or replace the door's disk."
                )
            else:
                self._unstored = self.disk_problem = None

    def _load_stored(self) -> None:
        try:
            if (signed := self._shelf.manifest()) is not None:
                manifest = Manifest.verify(signed, self._site_key)
                self._oldest_allowed = manifest.version  # even if its pieces turn out damaged
                stored = _Transfer(signed, manifest, set())
                self._run(stored)
                self._unstored = stored if self._shelf.interrupted else None
        except MacegateError as error:
            self.bundle_problem = str(error)
        except OSError as error:
            self.bundle_problem = (
                f"The stored bundle cannot be read ({error.strerror}); push again."
            )

    def _begin(self, signed: bytes) -> None:
        manifest = Manifest.verify(signed, self._site_key)
        if manifest.version < self._oldest_allowed:
            if self.judge and manifest.version == self.judge.version:
                self.bundle_problem = None
            else:
                log.warning(
                    "Ignored bundle %d, as this door has had a newer one.", manifest.version
                )
        elif self._incoming is None or manifest.version > self._incoming.manifest.version:
            wanted = manifest.piece_ids
            in_memory = self._unstored.unsaved if self._unstored else {}
            held = {name: piece for name, piece in in_memory.items() if name in wanted}
            missing = wanted - held.keys() - self._shelf.pieces(wanted).keys()
            self._incoming = _Transfer(signed, manifest, missing, held)

    def _take(self, piece: bytes) -> None:
        name = piece_id(piece)
        if self._incoming and name in self._incoming.missing:
            self._incoming.missing.remove(name)
            self._incoming.unsaved[name] = piece
            with contextlib.suppress(OSError):  # store() tries again, and reports
                self._shelf.put({name: piece})
                del self._incoming.unsaved[name]

    def _swap(self, transfer: _Transfer) -> None:
        self._incoming = None
        self._run(transfer)
        self._unstored = transfer
        self.store()

    def _run(self, transfer: _Transfer) -> None:
        manifest = transfer.manifest
        pieces = self._shelf.pieces(manifest.piece_ids) | transfer.unsaved
        self.judge = Judge(unpack(manifest, pieces))
        self._running_pieces, self.bundle_id = manifest.piece_ids, piece_id(transfer.signed)
        self._oldest_allowed, self.bundle_problem = manifest.version + 1, None
        log.info(
            "Running bundle %d; people enrolled: %d.", manifest.version, len(self.judge.people)
        )

    def _ask(self) -> None:
        missing = self._incoming.missing if self._incoming else set()
        for name in self._asked - missing:
            self._link.unsubscribe(self._topics.piece(name))
        self._asked &= missing
        for name in list(missing - self._asked)[: _WINDOW - len(self._asked)]:
            self._asked.add(name)
            self._link.subscribe(self._topics.piece(name))
