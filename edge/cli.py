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


def main() -> None:
    parser = argparse.ArgumentParser(prog="macegate-edge", description="Macegate at the door.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="watch the camera, and publish a decision for each visit")
    run.add_argument("--config", type=Path, required=True, metavar="FILE", help="edge.toml")
    run.add_argument(
        "--source", metavar="SRC", help="picamera, a device number, rtsp://..., a video or a folder"
    )
    run.set_defaults(command=_run)
    arguments = parser.parse_args()
    # Our matrices are small: a pool of threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        arguments.command(arguments)
    except MacegateError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
