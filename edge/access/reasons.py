"""Why a door decided as it did, as a code and in plain words."""

from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    MATCH = "match"
    OPENED = "opened"
    NO_MATCH = "no_match"
    AMBIGUOUS = "ambiguous"
    NOT_LIVE = "not_live"
    NO_FACE = "no_face"
    TOO_SMALL = "too_small"
    TOO_DARK = "too_dark"
    WASHED_OUT = "washed_out"
    BLURRED = "blurred"
    SUSPENDED = "suspended"
    WRONG_DOOR = "wrong_door"
    NOT_STARTED = "not_started"
    EXPIRED = "expired"
    OUTSIDE_HOURS = "outside_hours"
    CLOCK_UNTRUSTED = "clock_untrusted"
    CLAIM_REQUIRED = "claim_required"
    UNKNOWN_CLAIM = "unknown_claim"
    INTERRUPTED = "interrupted"
    LOG_ONLY = "log_only"
    CAPTURING = "capturing"
    NO_BUNDLE = "no_bundle"
    NOBODY_ENROLLED = "nobody_enrolled"
    BAD_SCORE = "bad_score"
    STALE_FRAME = "stale_frame"
    BACKOFF = "backoff"
    PAUSED = "paused"
    UNREADABLE = "unreadable"


class Explanation(NamedTuple):
    why: str
    remedy: str
    """Empty when there is nothing to mend."""


_SEND = "then train and push."
_WORDS = {
    Reason.MATCH: ("The face matched.", ""),
    Reason.OPENED: ("An operator opened the door from the host.", ""),
    Reason.NO_MATCH: (
        "The face was not recognised, or was not that of the card's holder.",
        f"If they are enrolled, capture their face at this door, {_SEND}",
    ),
    Reason.AMBIGUOUS: (
        "The face was too like two people to tell them apart.",
        f"Look for one face under two names, or capture both people at this door, {_SEND}",
    ),
    Reason.NOT_LIVE: (
        "The face was recognised, but no head turn was seen. It may have been a photo.",
        "Ask them to look at the camera, then turn their head slowly to one side.",
    ),
    Reason.NO_FACE: (
        "No face was seen.",
        "Ask them to face the camera, and check its aim with `macegate-edge check`.",
    ),
    Reason.TOO_SMALL: ("The face was too far away.", "Ask them to come closer to the camera."),
    Reason.TOO_DARK: ("The face was too dark.", "Light the place where people stand."),
    Reason.WASHED_OUT: (
        "The face was washed out by light.",
        "Shade the camera and the face from direct sun and lamps.",
    ),
    Reason.BLURRED: (
        "The face was blurred.",
        "Ask them to stand still; clean the lens, and check its focus and the light.",
    ),
    Reason.SUSPENDED: (
        "They were recognised, but are suspended.",
        f"To let them in again, lift the suspension, {_SEND}",
    ),
    Reason.WRONG_DOOR: (
        "They were recognised, but none of their groups has this door.",
        f"Put them in a group that has it, {_SEND}",
    ),
    Reason.NOT_STARTED: (
        "They were recognised, but their first day has not come.",
        f"To let them in now, bring their first day forward, {_SEND}",
    ),
    Reason.EXPIRED: (
        "They were recognised, but their last day has passed.",
        f"To let them in again, move or clear their last day, {_SEND}",
    ),
    Reason.OUTSIDE_HOURS: (
        "They were recognised, but came outside their hours for this door.",
        f"Check the site's time zone and the hours of their groups, {_SEND}",
    ),
    Reason.CLOCK_UNTRUSTED: (
        "They have hours or dates, and the door cannot be sure of the local time.",
        "Let the door reach a time server; `macegate-edge check` says what is missing.",
    ),
    Reason.CLAIM_REQUIRED: (
        "This door needs a card as well as a face, and none was shown.",
        "Ask them to show their card, then look at the camera.",
    ),
    Reason.UNKNOWN_CLAIM: (
        "The door knows nobody with that card or name.",
        f"Give the person the card number exactly as the reader sends it, {_SEND}",
    ),
    Reason.INTERRUPTED: (
        "Another card, a capture or a restart came before this card's face was checked.",
        "Ask them to show the card again, and wait for the answer.",
    ),
    Reason.LOG_ONLY: (
        "The door would have opened, but it is set only to keep a log.",
        "To let it open, set `log_only = false` under `[access]` in its edge.toml, and restart it.",
    ),
    Reason.CAPTURING: (
        "The door was capturing a face for enrolment, and judged nobody.",
        "Try again in a few seconds.",
    ),
    Reason.NO_BUNDLE: ("The door has not been sent anyone yet.", "Train and push."),
    Reason.NOBODY_ENROLLED: ("Nobody is enrolled.", f"Enrol someone, {_SEND}"),
    Reason.BAD_SCORE: (
        "The face network gave no usable score.",
        "Train and push again; if the site uses its own network, check that file.",
    ),
    Reason.STALE_FRAME: (
        "The face matched, but too late to open the door on it.",
        "If this repeats, check the door's cooling and load, and lower the camera's resolution.",
    ),
    Reason.BACKOFF: (
        "After five refusals in a minute, the door was making everyone wait.",
        "Wait a few seconds, and look at the refusals before this one.",
    ),
    Reason.PAUSED: ("The door was paused.", "End the pause, or wait for it to run out."),
    Reason.UNREADABLE: (
        "The file could not be read as a picture or a video.",
        "Save or copy it again.",
    ),
}


def explain(reason: str) -> Explanation:
    """For a ``Reason``, or its code as the audit log holds it."""
    return Explanation(*_WORDS[Reason(reason)])
