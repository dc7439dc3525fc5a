"""Life as a system service: stop on a signal, tell systemd how things stand, and stay small."""

import contextlib
import ctypes
import os
import signal
import socket
import threading


def stop_signal() -> threading.Event:
    """An event that SIGTERM or Ctrl-C sets. Poll it with ``is_set``; do not wait on it."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop


def notify(state: str) -> None:
    """Send READY=1, WATCHDOG=1 or STOPPING=1 to systemd, if it started us."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock, contextlib.suppress(OSError):
            target = "\0" + address[1:] if address.startswith("@") else address
            sock.sendto(state.encode(), socket.MSG_DONTWAIT, target)


def release_memory() -> None:
    """Give freed memory back. glibc would keep some 30 MB after a few changes of bundle."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
