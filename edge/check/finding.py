"""The result of one check."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self


class Result(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    check: str
    result: Result
    detail: str
    remedy: str | None = None

    @classmethod
    def problem(cls, check: str, line: object, result: Result = Result.FAILED) -> Self:
        """From a line such as a ``MacegateError`` holds: the cause, a semicolon, the remedy."""
        cause, _, remedy = str(line).partition("; ")
        return cls(check, result, cause.rstrip(".") + ".", remedy[:1].upper() + remedy[1:] or None)

    @classmethod
    def warning(cls, check: str, line: str) -> Self:
        return cls.problem(check, line, Result.WARNING)

    def __str__(self) -> str:
        line = f"{self.check:8}{self.result:9}{self.detail}"
        return f"{line}\n{'':17}{self.remedy}" if self.remedy else line
