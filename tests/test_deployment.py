"""The units and the installer. scripts/test-install-pi runs the installer itself."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INSTALLER = ROOT / "scripts/install-pi"


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(params=["door", "lock"])
def unit(request):
    return ROOT / f"systemd/macegate-{request.param}.service"


def test_systemd_finds_no_fault_in_a_unit(unit, tmp_path):
    copy = tmp_path / unit.name
    text = unit.read_text().replace("/opt/macegate/current/bin/macegate-edge", "/bin/true")
    copy.write_text(text)
    assert run("systemd-analyze", "verify", "--recursive-errors=no", copy) == (0, "")
    copy.write_text(text.replace("ProtectHome", "ProtectHouse"))
    assert run("systemd-analyze", "verify", "--recursive-errors=no", copy)[0]


def test_a_units_exposure_is_at_most_two_and_a_half(unit):
    code, report = run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)
    assert code == 0, report


def test_the_installer_passes_shellcheck():
    assert run("shellcheck", INSTALLER) == (0, "")


@pytest.mark.parametrize(
    "arguments", [[], ["both"], ["door", ""], ["roof", "."], ["uninstall", "-f"]]
)
def test_a_wrong_command_gets_the_usage(arguments):
    code, said = run(INSTALLER, *arguments)
    assert (code, said[:6]) == (1, "Usage:")


def test_a_folder_without_the_config_is_refused_before_anything_changes(tmp_path):
    code, said = run(INSTALLER, "both", tmp_path)
    (line,) = said.splitlines()
    assert code == 1
    assert "has no edge.toml" in line
