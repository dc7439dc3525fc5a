"""What a door can be told on ``command``, and its answers to the host."""

import base64
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from edge.access.person import Person, folded
from edge.link.messages import Signed
from edge.schema import Schema

ORDER_SECONDS = 5.0
"""How long a door honours a nonce that it gave for an order."""
CAPTURE_FACES = 5
MAX_JPEG = 48_000
"""In base64, with its points and seal, it stays under 64 KiB."""

RequestId = Annotated[str, Field(pattern=r"^[ -~]{1,128}$")]
_Token = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
_Text = Annotated[str, Field(min_length=1, max_length=200)]
_Point = tuple[Annotated[float, Field(ge=-1e3, le=1e3)], Annotated[float, Field(ge=-1e3, le=1e3)]]


class Pause(Schema):
    command: Literal["pause"] = "pause"
    seconds: float = Field(ge=0, le=86_400, strict=True, description="0 ends a pause.")


class Claim(Schema):
    """Someone says who they are. A controller may send a number where text is meant."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: Literal["claim"] = "claim"
    request_id: RequestId
    card: _Text | None = None
    person: _Text | None = None
    """A name or an id."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.card is None) == (self.person is None):
            raise ValueError("it needs either 'card' or 'person'")
        return self

    def holder(self, people: tuple[Person, ...]) -> Person | None:
        """Nobody, unless it fits exactly one."""
        if self.person is None:
            fit = [p for p in people if p.card == (self.card or "").strip()]
        else:
            name = folded(self.person)
            fit = [p for p in people if p.id == self.person or folded(p.name) == name]
        return fit[0] if len(fit) == 1 else None


class NonceRequest(Schema):
    command: Literal["nonce"] = "nonce"
    request_id: _Token


class Order(Signed):
    """A command that the site signs, for one door and one of its nonces."""

    door: str
    request_id: _Token
    nonce: _Token
    operator: str = Field(pattern=r"^\P{Cc}{1,100}$")


class Open(Order):
    command: Literal["open"] = "open"


class Capture(Order):
    command: Literal["capture"] = "capture"
    seconds: float = Field(ge=1, le=60)


class _Kind(Schema):
    model_config = ConfigDict(extra="ignore")

    command: Literal["pause", "claim", "nonce", "open", "capture"]


def parse_command(payload: bytes, site_key: str) -> Pause | Claim | NonceRequest | Open | Capture:
    what, remedy = "A command", "see docs/mqtt.md"
    match _Kind.parse(payload, what, remedy).command:
        case "pause":
            return Pause.parse(payload, what, remedy)
        case "claim":
            return Claim.parse(payload, what, remedy)
        case "nonce":
            return NonceRequest.parse(payload, what, remedy)
        case "open":
            return Open.verify(payload, site_key)
        case "capture":
            return Capture.verify(payload, site_key)


class Reply(Signed):
    """The answer to a request for a nonce, or to an order."""

    request_id: _Token
    nonce: _Token | None = None
    decision_id: str | None = None
    """Of the accept that an open gave."""
    faces: int | None = Field(default=None, ge=0)
    """How many a capture has sent."""
    problem: str | None = Field(default=None, pattern=r"^\P{Cc}{1,300}$")


def _base64(text: str) -> str:
    base64.b64decode(text, validate=True)
    return text


class CapturedFace(Schema):
    """It travels sealed."""

    request_id: _Token
    points: Annotated[tuple[_Point, ...], Field(min_length=5, max_length=5)]
    jpeg: Annotated[str, AfterValidator(_base64), Field(repr=False)]
