"""The entry point of ``macegate``, which a door's base install also carries."""

import io
import logging
import os
import sys
from importlib.util import find_spec

from edge.errors import MacegateError

_HOST_LIBRARIES = (
    "typer",
    "rich",
    "PIL",
    "pillow_heif",
    "tomli_w",
    "onnx",
    "matplotlib",
    "amqtt",
    "flask",
    "openpyxl",
    "dateutil",
    "charset_normalizer",
    "tzlocal",
)


def main() -> None:
    if not all(map(find_spec, _HOST_LIBRARIES)):
        sys.exit(
            "The host tools are not installed; in Macegate's clone, run: pip install '.[host]'"
        )
    from host_tools.cli.app import app

    # Our matrices are small: a pool of threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # names, whatever the locale
    logging.basicConfig(format="%(message)s")
    try:
        app(prog_name="macegate")
    except MacegateError as error:
        sys.exit(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{where}{error.strerror or error}; check the path, its rights and the disk.")


if __name__ == "__main__":
    main()
