"""Real brokers, real commands and real daemons, all on loopback."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from unittest import mock

import tomli_w

from edge.link.broker import BrokerSettings
from edge.link.client import Link
from host_tools import launch
from host_tools.demo.broker import embedded_command, free_port, wait_for_port

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
PATIENCE = 60


def until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


class Process:
    """Its output goes to a file, which ``log`` reads."""

    def __init__(self, command, log_path, **options):
        self._log_path = log_path
        with log_path.open("ab") as log:
            self.popen = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def stop(self):
        self.popen.terminate()
        return self.popen.wait(PATIENCE)

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class Broker:
    """Mosquitto, or the embedded broker on a machine that lacks it."""

    def __init__(self, folder):
        self.port, self._folder, self.process = free_port(), folder, None
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self):
        config = self._folder / "mosquitto.conf"
        config.write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
        command = [MOSQUITTO, "-c", config] if MOSQUITTO else embedded_command(self.port)
        self.process = Process(command, self._folder / "broker.log")
        wait_for_port(self.port, self.process.popen)

    def kill(self):
        self.process.kill()


class Listener:
    """A subscriber that keeps all that it hears."""

    def __init__(self, link):
        self.link, self._heard = link, []

    @classmethod
    def link_to(cls, broker):
        return Link(BrokerSettings(url=broker.url), f"listener-{free_port()}", ["macegate/#"])

    def messages(self, suffix=""):
        self._heard += self.link.receive()
        return [message for message in self._heard if message.topic.endswith(suffix)]

    def json(self, suffix):
        return [json.loads(message.payload) for message in self.messages(suffix)]

    def status(self, door="front"):
        return (self.json(f"/{door}/status") or [{}])[-1]

    def decisions(self, count):
        until(lambda: len(self.messages("/decision")) >= count, f"{count} decisions")
        return self.json("/decision")

    def forget(self):
        self.messages()
        self._heard.clear()


class Host:
    """``macegate``, each command a process of its own."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def command(self, *arguments):
        site = ["--site", str(self.folder / "site")]
        return [sys.executable, "-m", "host_tools.launch", *site, *map(str, arguments)]

    def run(self, *arguments):
        return subprocess.run(
            self.command(*arguments),
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            check=False,
        )

    def lines(self, *arguments):
        """Each line of the command's JSON."""
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def __call__(self, *arguments):
        """The command's JSON; for ``verify``, a list of its lines."""
        lines = self.lines(*arguments)
        return lines if arguments[0] == "verify" else lines[0]

    def refusal(self, *arguments):
        """The one line with which the command fails."""
        done = self.run(*arguments)
        assert done.returncode == 1, done
        (line,) = done.stderr.splitlines()
        return line

    def add_door(self, door="front", **sections):
        """The path of its edge.toml, with ``sections`` added."""
        self("door", "add", door, "--out", self.folder / door)
        path = self.folder / door / "edge.toml"
        path.write_text(tomli_w.dumps(tomllib.loads(path.read_text()) | sections))
        return path


class InProcessHost(Host):
    """The same commands, without the second that each takes to start."""

    def run(self, *arguments):
        out, err, code = io.StringIO(), io.StringIO(), 0
        with (
            mock.patch.multiple(sys, argv=self.command(*arguments)[2:], stdin=io.StringIO()),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                launch.main()
            except SystemExit as ended:
                code = ended.code or 0
        if isinstance(code, str):
            print(code, file=err)
            code = 1
        return subprocess.CompletedProcess(arguments, code, out.getvalue(), err.getvalue())


def edge_command(*arguments):
    return [sys.executable, "-m", "edge.cli", *map(str, arguments)]
