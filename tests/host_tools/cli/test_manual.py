"""The host's pages say what the code does."""

import importlib
import re
import shlex
from pathlib import Path

import pytest
import typer

from host_tools.cli.app import app
from host_tools.site.roster.entries import read_roster

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("page", ["host.md", "roster.md"])
def test_each_command_shown_is_accepted(page):
    lines = re.findall(r"^macegate (?:--site \w+ )?(.*)", (DOCS / page).read_text(), re.MULTILINE)
    assert lines
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("macegate", words)


def test_the_limits_are_the_codes():
    rows = re.findall(r"\| ([\d,]+) \| `(\S+)\.py` `(\w+)`", (DOCS / "host.md").read_text())
    assert rows
    for stated, path, constant in rows:
        module = importlib.import_module(f"host_tools.{path.replace('/', '.')}")
        assert f"{getattr(module, constant):,}" == stated


def test_the_sample_roster_is_read_whole(tmp_path):
    sample = re.search(r"```csv\n(.*?)```", (DOCS / "roster.md").read_text(), re.DOTALL)[1]
    (tmp_path / "staff.csv").write_text(sample)
    roster = read_roster(tmp_path / "staff.csv")
    assert (len(roster.entries), roster.faults, roster.warnings) == (3, [], [])
