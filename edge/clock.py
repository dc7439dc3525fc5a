"""Whether the wall clock can be believed. A Pi has no battery for it, and boots in the past."""

import os
from datetime import UTC, datetime
from pathlib import Path


def trusted_time(marker: Path) -> datetime | None:
    """The time, or None until a time service has made ``marker``, which a reboot removes.

    The kernel's own flag would not do: it lapses after nine hours offline, when the clock is still
    right, and systemd's ProtectClock forbids reading it.
    """
    return datetime.now(UTC) if os.access(marker, os.F_OK) else None


def clock_problem(marker: Path) -> str | None:
    if trusted_time(marker):
        return None
    return (
        "The clock has not been synchronised, so people with hours or dates are refused; "
        "run `sudo timedatectl set-ntp true`, and let the door reach a time server."
    )
