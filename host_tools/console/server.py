"""Serve the console, and collect audit records meanwhile."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from edge.errors import MacegateError
from host_tools.console.address import Address
from host_tools.console.app import create_app
from host_tools.console.collector import Collector

_MAX_HEADER_BYTES = 64_000


@contextmanager
def serving(folder: Path, address: Address) -> Iterator[str]:
    """Gives the address to open in a browser."""
    collector = Collector(folder)
    app = create_app(folder, address, collector)
    server = Server((address.host, address.port), app, request_queue_size=64, shutdown_timeout=2)
    server.max_request_header_size = _MAX_HEADER_BYTES
    if address.tls:
        server.ssl_adapter = _tls(address.certificate(folder), address.key)
    try:
        server.prepare()
    except OSError as error:
        raise MacegateError(
            f"Port {address.port} of {address.host} is taken, or is not this machine's; "
            "stop the console that runs there, or give another --port or --host."
        ) from error
    threading.Thread(target=server.serve, daemon=True).start()
    try:
        with collector:
            yield address.url(int(server.bind_addr[1]))
    finally:
        server.stop()


def _tls(cert: Path, key: Path | None) -> BuiltinSSLAdapter:
    try:
        return BuiltinSSLAdapter(str(cert), str(key or cert))
    except OSError as error:
        raise MacegateError(
            f"{cert} and its key cannot be used ({error.strerror}); give both as PEM files."
        ) from error
