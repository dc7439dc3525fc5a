"""What scripts/test-install-pi runs, as root in a mount namespace of its own.

The root filesystem is Debian's, so empty packages stand in for the two that only Raspberry Pi OS
has. Its network is this machine's, and it trusts this machine's certificates.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import ExitStack
from pathlib import Path

import tomli_w

from host_tools.demo.footage import film
from host_tools.orl import orl_folder
from tests import rig
from tests.doorway import STILLS, SiteBroker

CHECKOUT = Path(__file__).parents[1]
PYTHON = "/opt/macegate/current/bin/python"
SLOWED = (
    "import time, paho.mqtt.client;"  # first, so that its keep-alives stay on the real clock
    "real = time.monotonic; time.monotonic = lambda: real() / 20;"
    "from edge.cli import main; main()"
)
"""An emulator is so slow that by the real clock every frame would be too old to judge."""
STAND_INS = {"python3-picamera2": "python3-numpy", "python3-lgpio": "python3"}
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "PIP_CERT": "/etc/ssl/certs/ca-certificates.crt",
    "PIP_COMPILE": "0",  # which would take the emulator longer than all the rest
    "ORT_DISABLE_TELEMETRY": "1",
    "GPIOZERO_PIN_FACTORY": "mock",
    "QEMU_CPU": "cortex-a72",  # a Pi 4's, which lacks the newer instructions
}
CORE = (
    "processor\t: {}\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n"
    "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"
)
"""For /proc/cpuinfo. qemu shows this machine's, and onnxruntime then crashes on import."""


class Pi:
    def __init__(self, root, work):
        """``work`` is /mnt inside."""
        self.root, self.work = root, work
        for name in ("dev", "proc", "sys"):
            subprocess.run(["mount", "--rbind", f"/{name}", root / name], check=True)
        (work / "cpuinfo").write_text("".join(map(CORE.format, range(os.cpu_count()))))
        for source, name in ((work, "mnt"), (work / "cpuinfo", "proc/cpuinfo")):
            subprocess.run(["mount", "--bind", source, root / name], check=True)
        for name in ("etc/hosts", "etc/resolv.conf", "etc/ssl/certs/ca-certificates.crt"):
            shutil.copy(f"/{name}", root / name)
        for name in ("edge", "host_tools", "scripts", "systemd"):
            shutil.copytree(CHECKOUT / name, work / "macegate" / name)
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(CHECKOUT / name, work / "macegate")
        for name, needs in STAND_INS.items():
            (work / name / "DEBIAN").mkdir(parents=True)
            (work / name / "DEBIAN/control").write_text(
                f"Package: {name}\nVersion: 99\nArchitecture: all\nDepends: {needs}\n"
                "Maintainer: none\nDescription: stand-in\n"
            )
            subprocess.run(["dpkg-deb", "--build", work / name], check=True)
        self("dpkg", "--install", *(f"/mnt/{name}.deb" for name in STAND_INS))

    def __call__(self, *command, fails=False):
        print("#", *command, flush=True)
        done = subprocess.run(
            ["chroot", self.root, *command],
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        print(done.stdout, end="", flush=True)
        assert bool(done.returncode) == fails, done.returncode
        return done.stdout

    def install(self, *arguments, **options):
        return self("/mnt/macegate/scripts/install-pi", *arguments, **options)

    def start(self, role, command, config):
        """As the unit would: its user, a private copy of its config, and its state directory."""
        user, home = f"macegate-{role}", f"/var/lib/macegate-{role}"
        if role == "lock":
            home = "/run/macegate-lock"
        self("install", "--directory", "--mode=700", "--owner", user, home)
        self("install", "--mode=400", "--owner", user, f"/etc/macegate/{config}", "/run")
        edge = [PYTHON, "-c", SLOWED, command, "--config", f"/run/{config}"]
        return rig.Process(
            ["chroot", self.root, "setpriv", "--reuid", user, *edge],
            self.work / f"{role}.log",
            env=ENVIRONMENT | {"STATE_DIRECTORY": home},
        )

    def kept(self):
        folders = self.root / "etc/macegate", self.root / "var/lib/macegate-door"
        return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


def make_site(work):
    host = rig.InProcessHost(work)
    host("init")
    for person in ("s1", "s2", "s3"):
        host("enroll", person, *(orl_folder() / person / f"{n}.pgm" for n in range(1, 6)))
    film([orl_folder() / "s9/6.pgm", orl_folder() / "s1/1.pgm"], work / "frames")
    broker = SiteBroker(host)
    host.add_door("front", camera={"source": "/mnt/frames", "loop": True}, **STILLS)
    host.add_door("back")
    broker.configure()
    return host, broker


def wait_for(pattern, process):
    def said():
        assert process.popen.poll() is None, process.log
        return re.search(pattern, process.log)

    print(rig.until(said, pattern)[0], flush=True)


def decides(pi, host):
    with ExitStack() as stack:
        door, lock = pi.start("door", "run", "edge.toml"), pi.start("lock", "lock", "lock.toml")
        for process in (door, lock):
            stack.callback(process.kill)
        for process in (door, lock):
            wait_for("Connected to the broker", process)
        host.run("push", "--timeout", 0)
        wait_for("Running bundle.*", door)
        wait_for(r"Decision \w+: reject \(no_match.*", door)
        wait_for(r"Decision \w+: accept.*", door)
        wait_for("Unlocking.*", lock)
        assert (door.stop(), lock.stop()) == (0, 0)
    options = "--config", "/etc/macegate/edge.toml", "--seconds", "120", "--picture", "/mnt/aim.png"
    report = json.loads(pi("macegate-edge", "check", "--json", *options))
    passed = {check["check"] for check in report["checks"] if check["result"] == "ok"}
    assert passed >= {"camera", "light", "face", "broker", "rights", "bundle", "picture"}


def upgrades(pi):
    before, program = pi.kept(), (pi.root / "opt/macegate/current").readlink()
    pi.install("door", "/mnt/back", fails=True)
    original = pi.work / "front/edge.toml"
    original.write_text(tomli_w.dumps(tomllib.loads(original.read_text()) | {"camera": {}}))
    pi.install("both", "/mnt/front")
    assert pi.kept() == before
    (venv,) = pi.root.glob("opt/macegate/venv.*")
    assert venv.name == (pi.root / "opt/macegate/current").readlink().name != program.name


def uninstalls(pi):
    before = pi.kept()
    pi.install("uninstall")
    assert pi.kept() == before
    assert not [*pi.root.glob("opt/macegate"), *pi.root.glob("etc/systemd/**/macegate*")]
    assert not os.path.lexists(pi.root / "usr/local/bin/macegate-edge")
    pi.install("uninstall", "--purge")
    assert not pi.kept()
    assert "macegate" not in (pi.root / "etc/passwd").read_text()


def main(root):
    rig.PATIENCE = 1200
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        work.chmod(0o755)
        pi, (host, broker) = Pi(root, work), make_site(work)
        assert pi("uname", "-m") == "aarch64\n"
        pi.install("uninstall", "--purge")
        pi.install("both", "/mnt/front")
        pi("sh", "-c", "! command -v cc gcc && ls /opt/macegate/current/lib/*/*/ | grep dist-info")
        pi(PYTHON, "-c", "import numpy, sys; print(sys.version, numpy.__version__, numpy.__file__)")
        assert pi("systemctl", "is-enabled", "macegate-door", "macegate-lock") == "enabled\n" * 2
        broker.start()
        try:
            decides(pi, host)
        finally:
            broker.kill()
        upgrades(pi)
        uninstalls(pi)
    print("Passed.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
