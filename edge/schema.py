"""The base of every setting and message that is read from outside."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import MacegateError


class Schema(BaseModel):
    """Frozen. Unknown keys, NaN and infinity are refused."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )

    @classmethod
    def parse(cls, data: object, what: str, remedy: str = "correct it") -> Self:
        """From JSON bytes or parsed values. The error never repeats a value: it may be secret."""
        try:
            if isinstance(data, bytes):
                return cls.model_validate_json(data)
            return cls.model_validate(data)
        except ValidationError as error:
            # A misspelt key is both unknown and missing; its spelling is the better clue.
            first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            key = ".".join(map(str, first["loc"]))[:80]
            fault = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                fault = f"unknown key {key!r}"
            elif key:
                fault = f"{key!r}: {fault}"
            raise MacegateError(f"{what}: {fault}; {remedy}.") from None

    def to_json(self) -> bytes:
        return self.model_dump_json().encode()
