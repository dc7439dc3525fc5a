"""Run a host command again and again, with ``kill -9`` one write later each time, until it ends.

A write is an SQL statement that changes the store, a commit, or an MQTT publish. Each run starts
from what the last one left. Prints how many were killed.
"""

import contextlib
import importlib
import itertools
import os
import signal
import sqlite3
import sys

from edge.link.client import Link
from host_tools import launch


def doom(writes_left):
    connect, publish, last = sqlite3.connect, Link.publish, [None]

    def write(kind):
        nonlocal writes_left
        if kind != last[0] or kind == "publish":  # rows of one executemany count once
            last[0], writes_left = kind, writes_left - 1
        if writes_left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def trace(statement):
        if statement.startswith(("INSERT", "UPDATE", "DELETE", "COMMIT")):
            write(statement[:24])

    def traced_connect(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA cache_size = 1")  # so that a half-done change reaches the file
        db.set_trace_callback(trace)
        return db

    def traced_publish(*arguments, **options):
        write("publish")
        return publish(*arguments, **options)

    sqlite3.connect, Link.publish = traced_connect, traced_publish


if __name__ == "__main__":
    for module in ("cli.app", "training.release", "site.enrolment", "fleet.push"):
        importlib.import_module(f"host_tools.{module}")  # once, rather than in each child
    for killed in itertools.count():
        if (child := os.fork()) == 0:
            doom(killed)
            with contextlib.redirect_stdout(sys.stderr):
                launch.main()
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            print(killed)
            sys.exit(code)
