"""A door and its lock as real processes, with a visitor who comes on cue."""

import contextlib
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import cv2
import numpy as np

from edge.access.visit import ABSENT_SECONDS
from edge.link.messages import NONCE_SECONDS
from host_tools.demo.broker import free_port, wait_for_port
from host_tools.demo.footage import in_doorway
from host_tools.orl import orl_folder
from host_tools.site.photos import read_photo
from tests.rig import MOSQUITTO, PATIENCE, Process, until

STILLS = {"visit": {"liveness": False, "backoff_seconds": 0}}
WIRED = [sys.executable, "-P", str(Path(__file__).with_name("wired.py"))]


class SiteBroker:
    """Mosquitto on the files of ``macegate broker config``, with TLS."""

    def __init__(self, host):
        self.port, self._host, self.folder = free_port(), host, host.folder / "broker"
        self.url, self.process = f"mqtts://127.0.0.1:{self.port}", None
        host("set", "--broker", self.url)
        self.configure()

    def configure(self):
        return self._host("broker", "config", "--out", self.folder)

    def start(self):
        command = [MOSQUITTO, "-c", self.folder / "mosquitto.conf"]
        self.process = Process(command, self._host.folder / "site-broker.log")
        wait_for_port(self.port, self.process.popen)

    def kill(self):
        if self.process:
            self.process.kill()


class Service:
    """A process that can be started again. It logs to a pipe, which a full disk leaves alone."""

    def __init__(self, command, **environment):
        self.command, self.environment = list(map(str, command)), environment
        self.lines, self.popen = [], None

    def start(self, *arguments):
        self.popen = subprocess.Popen(
            [*self.command, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | self.environment,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, args=[self.popen.stdout], daemon=True)
        self._reader.start()

    def _read(self, pipe):
        with pipe:
            for line in pipe:
                self.lines.append(line)

    def find(self, pattern):
        return re.findall(pattern, "".join(self.lines))

    def end(self, number=signal.SIGKILL):
        if self.popen is None:
            return None
        self.popen.send_signal(number)
        code = self.popen.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return code

    def connections(self):
        return len(self.find("Connected to the broker"))

    def restart(self):
        self.end()
        self.start()

    @contextlib.contextmanager
    def full_disk(self):
        """The kernel refuses every write to a file, and still allows reads."""
        before = resource.prlimit(self.popen.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.popen.pid, resource.RLIMIT_FSIZE, (0, before[1]))
        try:
            yield
        finally:
            resource.prlimit(self.popen.pid, resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def frozen(popen):
    popen.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        popen.send_signal(signal.SIGCONT)


class Doorway:
    def __init__(self, host, name="front", sections=STILLS):
        self.name, self.config = name, host.add_door(name, **sections)
        self.folder, self.state = self.config.parent, self.config.parent / "state"
        self.lock_config = self.folder / "lock.toml"
        with self.lock_config.open("a") as file:
            file.write("\n[relay]\npulse_seconds = 0.2\n")
        self.door = Service([*WIRED, "run", "--config", self.config], CUE=str(self.folder / "cue"))
        self.lock = Service([*WIRED, "lock", "--config", self.lock_config])
        self.cue("")

    def close(self):
        self.door.end()
        self.lock.end()

    def cue(self, text):
        (self.folder / "next-cue").write_text(text)
        (self.folder / "next-cue").replace(self.folder / "cue")

    def show(self, person):
        """An ORL person's first picture, in a small frame."""
        path = self.folder / f"{person}.png"
        if not path.exists():
            head = read_photo(orl_folder() / person / "1.pgm")
            cv2.imwrite(str(path), in_doorway(head, 1.5, 51, np.full((240, 240), 60, np.uint8)))
        self.cue(str(path))

    def leave(self):
        self.cue("")
        time.sleep(ABSENT_SECONDS + 0.2)

    def decisions(self):
        """The id and reason of each, from the door's log."""
        return self.door.find(r"Decision (\w+): \w+ \((\w+)")

    def unlocks(self):
        return self.lock.find(r"Unlocking for decision (\w+)")

    def pulses(self):
        return len(self.lock.find("GPIO17 high"))

    def visit(self, person):
        """Stand there until the door decides. Gives the id and reason."""
        before = len(self.decisions())
        self.show(person)
        decided = until(
            lambda: [d for d in self.decisions()[before:] if d[1] != "stale_frame"], "a decision"
        )
        self.leave()
        return decided[0]

    def enter(self, person):
        """Visit until the lock opens, as a person would. Gives the decision's id."""

        def opened():
            decision, reason = self.visit(person)
            assert reason == "match"
            deadline = time.monotonic() + NONCE_SECONDS
            while decision not in self.unlocks() and time.monotonic() < deadline:
                time.sleep(0.02)
            return decision if decision in self.unlocks() else None

        return until(opened, "the lock to open")
