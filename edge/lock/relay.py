"""The relay's pin, through gpiozero."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from edge.errors import MacegateError
from edge.lock.config import RelaySettings


@contextmanager
def open_relay(settings: RelaySettings) -> Iterator[Callable[[bool], None]]:
    """Gives the function that unlocks (True) and locks. It starts and ends locked."""
    try:
        import gpiozero
    except ImportError:
        raise MacegateError(
            "The lock needs gpiozero; run `pip install gpiozero`, or on a Pi "
            "`sudo apt install python3-gpiozero python3-lgpio`."
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each driver that it lacks
            pin = gpiozero.OutputDevice(
                settings.pin, active_high=settings.active_high, initial_value=False
            )
    except Exception as error:  # each driver has errors of its own
        raise MacegateError(
            f"GPIO {settings.pin} cannot be driven ({error}); install python3-lgpio and join the "
            "gpio group, or set GPIOZERO_PIN_FACTORY=mock to try the lock without a relay."
        ) from error
    with pin:
        try:
            yield lambda unlocked: pin.on() if unlocked else pin.off()
        finally:
            pin.off()
