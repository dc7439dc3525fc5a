"""Installed as users install it, outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig import Process, until

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a program of a new environment, which has only the wheel's base install."""
    folder = tmp_path_factory.mktemp("installed")

    def run(program, *arguments, check=True):
        command = [folder / "venv/bin" / program, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert not (check and done.returncode), done.stderr
        return done

    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    run("pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (run.wheel,), run.bin = folder.glob("*.whl"), folder / "venv/bin"
    run("pip", "install", "--no-compile", run.wheel)
    return run


def test_the_base_install_runs_a_door_and_names_the_host_extra(
    run, trained, broker, listener, footage, tmp_path
):
    (line,) = run("macegate", "init", check=False).stderr.splitlines()
    assert "[host]" in line
    trained("set", "--broker", broker.url)
    config = trained.add_door(visit={"liveness": False})
    command = [run.bin / "macegate-edge", "run", "--config", config, "--source", footage("s4/6")]
    assert "not confirmed" in trained.refusal("push", "--timeout", "0")
    door = Process(command, tmp_path / "door.log", cwd=tmp_path)
    try:
        until(lambda: "s4" in [decision["person"] for decision in listener.json("/decision")])
    finally:
        assert door.stop() == 0


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs(source, run):
    if source == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git, and a clone")
    run("pip", "uninstall", "--yes", "macegate")
    clone = f"macegate[host] @ git+file://localhost{ROOT}"  # older pips demand a host
    wanted = f"{run.wheel}[host]" if source == "wheel" else clone
    run("pip", "install", "--no-compile", wanted)
    result = json.loads(run("macegate", "demo", "--json").stdout)
    assert {visit["decision"] for visit in result["visits"]} == {"accept", "reject"}
    assert result["wrong"] == 0
