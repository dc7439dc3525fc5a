"""Enrol, train, push to a real daemon, and listen to what it decides."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from edge.config import EdgeConfig
from edge.config_file import read_config
from edge.crypto import public_key
from edge.errors import MacegateError
from edge.link.client import Link
from edge.link.messages import Decision
from edge.link.topics import Topics
from host_tools.demo.broker import child, embedded_command, free_port, wait_for_port
from host_tools.demo.footage import SECONDS_EACH, film
from host_tools.orl import orl_folder

_MEMBERS = [f"s{number}" for number in range(1, 21)]
_VISITORS = [f"s{number}" for number in (1, 2, 21, 3, 4, 22, 5, 23, 6, 7, 24, 8)]
_PATIENCE_SECONDS = 10 * SECONDS_EACH


@dataclass(frozen=True)
class SeenVisit:
    visitor: str
    member: bool
    decision: str
    person: str | None
    reason: str
    score: float | None
    right: bool


def run_demo(tell: Callable[[str], None]) -> Iterator[SeenVisit]:
    """``tell`` gets the commentary. Each step is the command that a user would type."""
    port = free_port()
    with tempfile.TemporaryDirectory() as name, child(embedded_command(port)) as broker:
        work = Path(name)

        def macegate(*arguments: str) -> None:
            tell(f"$ macegate {' '.join(arguments)}")
            command = [sys.executable, "-m", "host_tools.launch", "--site", "site", *arguments]
            done = subprocess.run(command, cwd=work, capture_output=True, text=True, check=False)  # noqa: S603
            if done.returncode:
                raise MacegateError(f"The demo's `{arguments[0]}` failed: {done.stderr.strip()}")
            tell(done.stdout.strip())

        tell("Faces: ORL, by the Olivetti Research Laboratory (Samaria and Harter, 1994).")
        _lay_out_photos(work)
        macegate("init", "--broker", f"mqtt://127.0.0.1:{port}")
        macegate("enroll", "--folders", "people")
        macegate("train")
        macegate("door", "add", "front", "--out", "front")
        config_path = work / "front/edge.toml"
        with config_path.open("a") as file:
            file.write("\n[visit]\nliveness = false\n")
        config = read_config(config_path, EdgeConfig)
        wait_for_port(port, broker)
        daemon = [sys.executable, "-m", "edge.cli", "run", "--config", str(config_path), "--source"]
        with child([*daemon, str(work / "nobody")]):
            macegate("push", "--timeout", "60")
        tell("Now the door sees photos that were not enrolled. Photos cannot turn their heads, so")
        tell("its liveness check is off. A subscriber receives:")
        with Link(config.broker, "demo-subscriber", [Topics.of("front").decision]) as subscriber:
            subscriber.wait_connected(_PATIENCE_SECONDS)
            with child([*daemon, str(work / "visitors")]):
                yield from _listen(subscriber, public_key(config.keys.door_private))


def _lay_out_photos(work: Path) -> None:
    orl = orl_folder()
    for member in _MEMBERS:
        (work / "people" / member).mkdir(parents=True)
        for number in range(1, 6):
            shutil.copy(orl / member / f"{number}.pgm", work / "people" / member)
    film([], work / "nobody")
    film([orl / visitor / "6.pgm" for visitor in _VISITORS], work / "visitors")


def _listen(subscriber: Link, door_key: str) -> Iterator[SeenVisit]:
    """The door gives one decision for each visit, so they come in the visitors' order."""
    waiting, deadline = list(_VISITORS), time.monotonic() + _PATIENCE_SECONDS
    while waiting:
        if time.monotonic() > deadline:
            raise MacegateError(f"The door gave no decision on {waiting[0]}; run the demo again.")
        for message in subscriber.receive(0.2):
            said, visitor = Decision.verify(message.payload, door_key), waiting.pop(0)
            member = visitor in _MEMBERS
            right = said.person == (visitor if member else None)
            yield SeenVisit(
                visitor, member, said.decision, said.person, said.reason, said.score, right
            )
            deadline = time.monotonic() + _PATIENCE_SECONDS
