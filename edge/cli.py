"""The ``macegate-edge`` command."""

import argparse
import json
import logging
import os
import sys
from dataclasses import asdict
from pathlib import Path

from edge.errors import MacegateError
from edge.service import stop_signal

_PARTS = "config", "camera", "broker", "clock", "bundle"
_SOURCES = "picamera, a device number, rtsp://..., a video or a folder"
_MOST_SECONDS = 600


def _run(arguments: argparse.Namespace) -> None:
    stop = stop_signal()
    import cv2

    from edge import daemon
    from edge.config import EdgeConfig
    from edge.config_file import read_config

    cv2.setNumThreads(1)
    config = read_config(arguments.config, EdgeConfig)
    config = config.model_copy(update={"camera": config.camera.with_source(arguments.source)})
    daemon.run(config, config.state_folder(arguments.config), stop)


def _lock(arguments: argparse.Namespace) -> None:
    stop = stop_signal()
    from edge.config_file import read_config
    from edge.lock import daemon
    from edge.lock.config import LockConfig

    config = read_config(arguments.config, LockConfig)
    if arguments.make_safe:
        daemon.make_safe(config)
    else:
        daemon.run(config, stop)


def _check(arguments: argparse.Namespace) -> None:
    from edge.check.finding import Result
    from edge.check.run import findings

    parts, picture = arguments.only or _PARTS, arguments.picture
    if picture and picture.suffix.lower() not in (".jpeg", ".jpg", ".png"):
        raise MacegateError(f"{picture} is not a picture's name; end it in .jpg or .png.")
    if not 0 <= arguments.seconds <= _MOST_SECONDS:
        raise MacegateError(f"--seconds is out of range; give 0 to {_MOST_SECONDS}.")
    if picture:
        parts = [*parts, "camera"]
    found = []
    for finding in findings(
        arguments.config, parts, source=arguments.source, seconds=arguments.seconds, picture=picture
    ):
        found.append(finding)
        print(finding, file=sys.stderr if arguments.json else sys.stdout, flush=True)
    failed = [finding.check for finding in found if finding.result is Result.FAILED]
    if arguments.json:
        print(json.dumps({"ok": not failed, "checks": [asdict(finding) for finding in found]}))
    if failed:
        raise MacegateError(f"Failed: {', '.join(failed)}; each has its remedy above.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="macegate-edge", description="Macegate at the door.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="watch the camera, and publish a decision for each visit")
    run.add_argument("--config", type=Path, required=True, metavar="FILE", help="edge.toml")
    run.add_argument("--source", metavar="SRC", help=_SOURCES)
    run.set_defaults(command=_run)
    check = commands.add_parser("check", help="test the set-up, without disturbing a running door")
    add = check.add_argument
    add("--config", type=Path, required=True, metavar="FILE", help="edge.toml or lock.toml")
    add("--source", metavar="SRC", help=_SOURCES)
    add("--picture", type=Path, metavar="FILE", help="save the view, marked up, as .jpg or .png")
    add("--seconds", type=float, default=10, help="how long to wait for a face (default: 10)")
    add("--only", action="append", choices=_PARTS, help="check this part alone; may be repeated")
    add("--json", action="store_true", help="print the findings as JSON")
    check.set_defaults(command=_check)
    lock = commands.add_parser("lock", help="check a door's decisions, and pulse a relay")
    lock.add_argument("--config", type=Path, required=True, metavar="FILE", help="lock.toml")
    lock.add_argument(
        "--make-safe", action="store_true", help="only drive the relay to locked, as after a crash"
    )
    lock.set_defaults(command=_lock)
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    # Our matrices are small: a pool of threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        arguments.command(arguments)
    except MacegateError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
