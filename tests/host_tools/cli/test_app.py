import os
import shlex
import subprocess
import sys

import pytest
import typer

from host_tools.cli.app import app


def leaves(command, path=()):
    if not hasattr(command, "commands"):
        return [(path, command)]
    return [leaf for name, sub in command.commands.items() for leaf in leaves(sub, (*path, name))]


COMMANDS = leaves(typer.main.get_command(app))


@pytest.mark.parametrize(("path", "command"), COMMANDS, ids=[" ".join(p) for p, _ in COMMANDS])
def test_each_help_has_an_example_that_the_command_accepts(path, command, host):
    example = host.run(*path, "--help").stdout.split("Example:")[1]
    words = shlex.split(example)
    assert words[: len(path) + 1] == ["macegate", *path]
    command.make_context(path[-1], words[len(path) + 1 :])


@pytest.mark.parametrize("arguments", [["--help"], ["people", "list"], ["group", "list"]])
def test_light_commands_load_no_heavy_library(arguments, trained):
    python, *command = trained.command(*arguments)
    done = subprocess.run(
        [python, "-X", "importtime", *command], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "onnxruntime", "scipy", "openpyxl", "flask"}


def test_the_shell_is_offered_names_but_none_that_it_could_run(trained):
    trained("people", "edit", "s1", "--name", "Zoë Adams")
    trained("people", "edit", "s2", "--name", "Z$(reboot)")
    asked = {
        "_MACEGATE_COMPLETE": "complete_bash",
        "COMP_WORDS": "macegate people show Z",
        "COMP_CWORD": "3",
        "MACEGATE_SITE": str(trained.folder / "site"),
    }
    command = [sys.executable, "-m", "host_tools.launch"]
    offered = subprocess.check_output(command, env=os.environ | asked, text=True)
    assert offered.splitlines() == ["Zoë\\ Adams"]
