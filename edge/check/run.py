"""The checks, in order."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from edge.bundle import Manifest, unpack
from edge.check.finding import Finding, Result
from edge.check.network import check_network
from edge.check.picture import annotated, save
from edge.check.view import check_view
from edge.clock import clock_problem
from edge.config import EdgeConfig
from edge.config_file import MAX_BYTES, read_config
from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.judge import Judge
from edge.link.shelf import Shelf
from edge.lock.config import LockConfig
from edge.models import builtin


def findings(
    path: Path, parts: Collection[str], *, source: str | None, seconds: float, picture: Path | None
) -> Iterator[Finding]:
    """Of a door's config, or a lock's, which has only a broker to check."""
    try:
        config = _read(path)
    except MacegateError as error:
        yield Finding.problem("config", error)
        return
    yield _described(config, path)
    if isinstance(config, LockConfig):
        if "broker" in parts:
            yield from check_network(config.broker, config.door)
        return
    judge, bundle = _bundle(config, config.state_folder(path))
    if "camera" in parts:
        finder = judge.finder if judge else FaceFinder(builtin("finder.onnx"))
        config = config.model_copy(update={"camera": config.camera.with_source(source)})
        yield from _camera(config, finder, seconds, picture)
    if "broker" in parts:
        yield from check_network(config.broker, config.door)
    if "clock" in parts:
        problem = clock_problem(config.access.clock_marker)
        yield Finding.warning("clock", problem) if problem else _ok("clock", "It is synchronised.")
    if "bundle" in parts:
        yield bundle


def _ok(check: str, detail: str) -> Finding:
    return Finding(check, Result.OK, detail)


def _read(path: Path) -> EdgeConfig | LockConfig:
    if os.access(path, os.F_OK) and not os.access(path, os.R_OK):
        raise MacegateError(f"{path} is private; run this with sudo.")
    keys: Collection[str] = ()
    with suppress(OSError), path.open("rb") as file:  # read_config says what is wrong
        keys = file.read(MAX_BYTES).decode(errors="replace").replace("=", " ").split()
    if "door_public_key" in keys:
        return read_config(path, LockConfig)
    return read_config(path, EdgeConfig)


def _described(config: EdgeConfig | LockConfig, path: Path) -> Finding:
    if isinstance(config, LockConfig):
        return _ok("config", f"The lock of door {config.door}, on GPIO {config.relay.pin}.")
    said = f"Door {config.door}" + " (card plus face)" * config.access.require_claim
    if config.access.log_only:
        line = f"{said} only logs and opens nothing; when it is wired, drop log_only from {path}."
    elif not config.visit.liveness:
        line = f"{said} would accept a photo; set visit.liveness = true in {path}."
    else:
        return _ok("config", f"{said}.")
    return Finding.warning("config", line)


def _camera(
    config: EdgeConfig, finder: FaceFinder, seconds: float, picture: Path | None
) -> Iterator[Finding]:
    seen, view = check_view(config, finder, seconds)
    yield from seen
    if picture and view:
        try:
            save(annotated(view, seen[1:], config.visit.near_pixels), picture)
        except MacegateError as error:
            yield Finding.problem("picture", error)
        else:
            yield _ok("picture", f"Saved as {picture}.")


def _bundle(config: EdgeConfig, state: Path) -> tuple[Judge | None, Finding]:
    """Load what a restart would."""
    shelf = Shelf(state)
    try:
        if (signed := shelf.manifest()) is None:
            raise MacegateError(
                f"There is none in {state}, so everyone is refused; "
                "with the door running, run `macegate push` on the host."
            )
        manifest = Manifest.verify(signed, config.keys.site_public)
        judge = Judge(unpack(manifest, shelf.pieces(manifest.piece_ids)))
    except MacegateError as error:
        return None, Finding.problem("bundle", error)
    except OSError as error:
        line = f"{state} cannot be read ({error.strerror}); run this with sudo, or mend the disk."
        return None, Finding.problem("bundle", line)
    if not judge.people:
        line = f"Bundle {judge.version} holds nobody; on the host, enrol people and push again."
        return judge, Finding.warning("bundle", line)
    return judge, _ok("bundle", f"Version {judge.version}; people enrolled: {len(judge.people)}.")
