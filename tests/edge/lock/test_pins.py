import subprocess
import sys

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from edge.errors import MacegateError
from edge.lock.config import ContactSettings, ExitButtonSettings, RelaySettings
from edge.lock.pins import open_input, open_output


@pytest.mark.parametrize("active_high", [True, False])
def test_the_relay_starts_locked_and_ends_locked_after_a_crash(active_high, monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", factory := MockFactory())
    pin, levels = factory.pin(22), []
    set_state = pin._set_state
    monkeypatch.setattr(pin, "_set_state", lambda level: (levels.append(level), set_state(level)))

    def crash():
        with open_output(RelaySettings(pin=22, active_high=active_high)) as drive:
            drive(True)
            raise KeyError

    with pytest.raises(KeyError):
        crash()
    assert levels == [not active_high, active_high, not active_high]


@pytest.mark.parametrize(
    ("settings", "when_grounded"),
    [
        (ExitButtonSettings(), True),
        (ExitButtonSettings(normally_closed=True), False),
        (ContactSettings(), False),
        (ContactSettings(normally_closed=False), True),
    ],
)
def test_a_switch_reads_as_pressed_or_open_when_off_its_normal(
    settings, when_grounded, monkeypatch
):
    monkeypatch.setattr(Device, "pin_factory", factory := MockFactory())
    with open_input(settings) as read:
        assert read() is not when_grounded  # a cut wire
        factory.pin(settings.pin).drive_low()
        assert read() is when_grounded


def test_no_gpiozero_is_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiozero", None)
    with pytest.raises(MacegateError, match="pip install gpiozero"), open_output(RelaySettings()):
        pass


def test_no_pins_is_one_line(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", None)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "absent")
    with pytest.raises(MacegateError, match="GPIO 17 cannot"), open_output(RelaySettings()):
        pass


def test_the_lock_loads_no_face_code():
    code = "import sys, edge.cli, edge.config_file, edge.lock.daemon; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "edge.lock.latch" in loaded
    assert not loaded & {"cv2", "onnxruntime", "scipy", "edge.faces", "edge.filters"}
