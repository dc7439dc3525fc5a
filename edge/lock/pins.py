"""The lock's pins, through gpiozero."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from edge.errors import MacegateError
from edge.lock.config import ContactSettings, ExitButtonSettings, OutputSettings


@contextmanager
def open_output(settings: OutputSettings | None) -> Iterator[Callable[[bool], None]]:
    """Gives the function that switches it. It starts and ends off; None is a part not wired."""
    if settings is None:
        yield lambda _: None
        return
    level = False
    device = _open("OutputDevice", settings.pin, active_high=settings.active_high)

    def switch(on: bool) -> None:
        nonlocal level
        if on != level:
            device.value = level = on

    with device:
        try:
            yield switch
        finally:
            device.off()


@contextmanager
def open_input(
    settings: ContactSettings | ExitButtonSettings | None,
) -> Iterator[Callable[[], bool]]:
    """Gives the function that says whether the switch is off its normal: pressed, or open."""
    if settings is None:
        yield lambda: False
        return
    with _open("InputDevice", settings.pin, pull_up=True) as device:
        yield lambda: device.is_active != settings.normally_closed


def _open(kind: str, pin: int, **options: bool) -> Any:  # noqa: ANN401  (gpiozero has no types)
    try:
        import gpiozero
    except ImportError:
        raise MacegateError(
            "The lock needs gpiozero; run `pip install gpiozero`, or on a Pi "
            "`sudo apt install python3-gpiozero python3-lgpio`."
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each driver that it lacks
            return getattr(gpiozero, kind)(pin, **options)
    except Exception as error:  # each driver has errors of its own
        raise MacegateError(
            f"GPIO {pin} cannot be used ({error}); install python3-lgpio and join the "
            "gpio group, or set GPIOZERO_PIN_FACTORY=mock to try the lock without a relay."
        ) from error
