"""A door's key, and messages to sign with it."""

import secrets
from datetime import UTC, datetime

from edge import crypto
from edge.link.messages import Decision, Entry

PRIVATE = "11" * 32
PUBLIC = crypto.public_key(PRIVATE)


def decision(**changes):
    now = datetime.now(UTC)
    usual = {
        "id": secrets.token_hex(16),
        "door": "front",
        "decision": "accept",
        "person": "Zoë",
        "person_id": "00112233aabbccdd",
        "reason": "match",
        "score": 9.5,
        "liveness": "passed",
        "time": now,
        "expires_at": now,
        "nonce": None,
    }
    return Decision(**usual | changes)


def entry(**changes):
    return Entry(**dict(decision()) | changes)
