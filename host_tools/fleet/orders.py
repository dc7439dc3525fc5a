"""Open a door, or capture faces at it. Each order is signed over a nonce that the door gives."""

import base64
import io
import logging
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from edge import crypto
from edge.errors import MacegateError
from edge.link.client import Message
from edge.link.commands import (
    CAPTURE_FACES,
    ORDER_SECONDS,
    Capture,
    CapturedFace,
    NonceRequest,
    Open,
    Reply,
)
from edge.link.messages import NONCE_SECONDS
from host_tools.fleet.connection import Fleet, connect
from host_tools.fleet.doors import Door, find_door
from host_tools.site.settings import settings_of
from host_tools.site.store import Site

if TYPE_CHECKING:
    from host_tools.site.portraits import Portrait

log = logging.getLogger(__name__)
_ANSWER_SECONDS = 2 * ORDER_SECONDS
_MAX_SIDE = 1000


@dataclass(frozen=True)
class Opened:
    door: str
    decision_id: str
    unlocked: bool | None
    """Whether the lock reported its relay on. None if no lock of ours was heard of."""


def open_door(site: Site, door_id: str, operator: str) -> Opened:
    """Have the door sign an accept, which its audit log keeps under the name ``operator``."""
    door = find_door(site, door_id)
    with connect(site) as fleet:
        exchange = _Exchange(fleet, door)
        reply = exchange.order(Open, operator)
        unlocked = None
        if door.id in fleet.locks:
            unlocked = any(door.id in fleet.unlocked for _ in exchange.listen(NONCE_SECONDS + 1))
    return Opened(door.id, reply.decision_id or "", unlocked)


def capture_faces(site: Site, door_id: str, operator: str, seconds: float = 20) -> list["Portrait"]:
    """Up to five portraits of whoever stands at the door. Nothing is stored."""
    door = find_door(site, door_id)
    with connect(site) as fleet:
        exchange = _Exchange(fleet, door)
        exchange.order(Capture, operator, seconds=seconds)
    sound = {
        portrait.id: portrait for face in exchange.faces if (portrait := portrait_of(face, door.id))
    }
    if not sound:
        raise MacegateError(f"No usable face arrived from door {door.id}; try again.")
    return list(sound.values())


def portrait_of(face: CapturedFace, door_id: str) -> "Portrait | None":
    """A door can be stolen, so what it sends is trusted no more than a photo."""
    import numpy as np
    from PIL import Image

    from edge.faces.quality import flaw_of
    from host_tools.site.portraits import Portrait

    jpeg, points = base64.b64decode(face.jpeg), np.array(face.points, np.float32)
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
            if max(image.size) > _MAX_SIDE:
                return None
    except (OSError, Image.DecompressionBombError):
        return None
    portrait = Portrait(jpeg, points, f"door {door_id}")
    picture = portrait.picture
    return portrait if picture.ndim and not flaw_of(picture, points) else None


class _Exchange:
    def __init__(self, fleet: Fleet, door: Door) -> None:
        status = fleet.statuses.get(door.id)
        if not (status and status.online):
            raise MacegateError(f"Door {door.id} is offline; see `macegate status`.")
        self._fleet, self._door = fleet, door
        self._request = ""
        self.faces: list[CapturedFace] = []
        fleet.link.subscribe(door.topics.reply)
        fleet.link.subscribe(door.topics.capture)
        fleet.catch_up()

    def order(self, kind: type[Open | Capture], operator: str, **more: float) -> Reply:
        asking = NonceRequest(request_id=secrets.token_hex(16))
        nonce = self._ask(asking.request_id, asking.to_json(), _ANSWER_SECONDS).nonce
        fields = {"door": self._door.id, "nonce": nonce, "operator": operator, **more}
        order = kind.parse(fields | {"request_id": secrets.token_hex(16)}, "The order")
        signed = order.sign(settings_of(self._fleet.site).private_key)
        self._fleet.unlocked = {door for door, lock in self._fleet.locks.items() if lock.relay}
        return self._ask(order.request_id, signed, _ANSWER_SECONDS + more.get("seconds", 0))

    def _ask(self, request_id: str, payload: bytes, seconds: float) -> Reply:
        """It is sent once: an open whose answer was lost must not open twice."""
        self._request = request_id
        self._fleet.link.publish(self._door.topics.command, payload)
        for reply in self.listen(seconds):
            if reply and reply.problem:
                raise MacegateError(f"Door {self._door.id}: {reply.problem}")
            if reply:
                return reply
        raise MacegateError(
            f"Door {self._door.id} did not answer; check `macegate events` for what it did, and "
            "that the broker has the rights from the latest `macegate broker config`."
        )

    def listen(self, seconds: float) -> Iterator[Reply | None]:
        """The reply when it comes, and None now and then."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            yield None
            yield from map(self._hear, self._fleet.receive(0.05))

    def _hear(self, message: Message) -> Reply | None:
        door = self._door
        try:
            if message.topic == door.topics.reply:
                reply = Reply.verify(message.payload, door.public_key)
                return reply if reply.request_id == self._request else None
            if message.topic == door.topics.capture:
                plain = crypto.unseal(message.payload, door.shared_key, message.topic)
                face = CapturedFace.parse(plain, "A captured face", "run the same release there")
                if face.request_id == self._request and len(self.faces) < CAPTURE_FACES:
                    self.faces.append(face)
        except MacegateError as error:
            log.warning("Ignored on %s: %s", message.topic, error)
        return None
