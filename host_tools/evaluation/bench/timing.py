"""Durations by name, and what they come to."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from edge.schema import Schema


class Timing(Schema):
    """In milliseconds."""

    mean: float
    median: float
    p99: float
    count: int


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name].append(time.perf_counter() - started)

    def timings(self) -> dict[str, Timing]:
        return {
            name: Timing(
                mean=ms.mean(), median=np.median(ms), p99=np.quantile(ms, 0.99), count=len(ms)
            )
            for name, seconds in self.seconds.items()
            for ms in [1000 * np.array(seconds)]
        }
