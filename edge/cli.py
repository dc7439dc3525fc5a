"""The ``macegate-edge`` command."""

import argparse
import logging
import os
import sys
from pathlib import Path

from edge.errors import MacegateError
from edge.service import stop_signal


def _run(arguments: argparse.Namespace) -> None:
    stop = stop_signal()
    import cv2

    from edge import daemon
    from edge.config import EdgeConfig, read_config

    cv2.setNumThreads(1)
    config = read_config(arguments.config, EdgeConfig)
    if arguments.source is not None:
        camera = config.camera.model_copy(update={"source": arguments.source})
        config = config.model_copy(update={"camera": camera})
    daemon.run(config, config.state_folder(arguments.config), stop)


def _lock(arguments: argparse.Namespace) -> None:
    stop = stop_signal()
    from edge.config_file import read_config
    from edge.lock import daemon
    from edge.lock.config import LockConfig
    from edge.lock.relay import open_relay

    config = read_config(arguments.config, LockConfig)
    if arguments.make_safe:
        with open_relay(config.relay):
            return
    daemon.run(config, stop)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="macegate-edge", description="Macegate at the door.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="watch the camera, and publish a decision for each visit")
    run.add_argument("--config", type=Path, required=True, metavar="FILE", help="edge.toml")
    run.add_argument(
        "--source", metavar="SRC", help="picamera, a device number, rtsp://..., a video or a folder"
    )
    run.set_defaults(command=_run)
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


if __name__ == "__main__":
    main()
