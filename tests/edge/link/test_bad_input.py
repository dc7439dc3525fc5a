import subprocess
import sys

import pytest

from edge.link.client import MAX_PAYLOAD
from tests import fuzz
from tests.rig import until

EACH = -(-100_000 // len(fuzz.TARGETS))
CAPPED = """
import resource, sys
from pathlib import Path
from edge.config_file import read_config
from edge.errors import MacegateError
from edge.lock.config import LockConfig

size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 50_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(resource.getrusage(0)[:2])) + 3,) * 2)
for name in sys.argv[1:]:
    try:
        read_config(Path(name), LockConfig)
    except MacegateError as error:
        print(error)
"""


@pytest.mark.parametrize("name", fuzz.TARGETS)
def test_no_bad_input_crashes_or_is_accepted(name, bundle, tmp_path):
    targets = fuzz.Targets(bundle, tmp_path / "state")
    fuzz.run(getattr(targets, name), EACH)
    assert targets.latch.hear(targets.signed_accept, 0), "the sound input must pass"


def test_an_oversize_config_is_refused_under_caps_on_memory_and_processor_time(tmp_path):
    contents = {"dots": "a." * 49_000 + "a = 1", "nest": "a = " + "[" * 99_000, "huge": ""}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    with (tmp_path / "huge").open("r+b") as file:
        file.truncate(2**32)
    paths = [*(tmp_path / name for name in contents), "/dev/zero"]
    said = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True)
    assert ["too large" in line for line in said.splitlines()] == [True, False, True, True]


def test_an_oversize_message_reaches_no_parser(listener):
    for size in (MAX_PAYLOAD + 1, 5_000_000, MAX_PAYLOAD):
        listener.link.publish("macegate/front/command", b"[" * size, qos=1)
    assert [len(message.payload) for message in until(listener.messages)] == [MAX_PAYLOAD]
