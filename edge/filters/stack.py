"""Runs a stack of correlation filters, as the host exported it."""

import numpy as np

from edge.arrays import Floats
from edge.errors import MacegateError
from edge.runtime import open_graph

PLANES, SCORES, TRACE = "planes", "scores", "trace"
"""The names of a stack's input and of its two outputs."""


class StackRunner:
    """Refines the planes (batch, *shape) of a batch of comparisons, with zero shift at [0, 0]."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._graph = open_graph(model, "stack")
        try:
            _, count, height, width = self._graph.get_inputs()[0].shape
            self.shape: tuple[int, int, int] = (count, height, width)
            trial = np.zeros((1, *self.shape), np.float32)
            (_,) = self.scores(trial)
            self.depth = len(self.trace(trial)[0]) - 1
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise MacegateError(
                "The stack is an ONNX model of another kind; run `macegate train` again."
            ) from error

    def scores(self, planes: Floats) -> Floats:
        """(batch,): the peak of the last layer's mean plane, or NaN for planes not finite."""
        scores = self._run(SCORES, planes)
        # onnxruntime's maximum skips a NaN, which would hide the fault from the caller.
        scores[~np.isfinite(planes).all((1, 2, 3))] = np.nan
        return scores

    def trace(self, planes: Floats) -> Floats:
        """(batch, depth + 1, height, width): the mean plane as given, then after each layer."""
        return self._run(TRACE, planes)

    def _run(self, output: str, planes: Floats) -> Floats:
        if planes.shape[1:] != self.shape:
            raise MacegateError(
                f"The stack takes planes of shape {self.shape}, not {planes.shape[1:]}; "
                "run `macegate train` again."
            )
        if not len(planes):
            return self._run(output, np.zeros((1, *self.shape), np.float32))[:0]
        (result,) = self._graph.run([output], {PLANES: np.ascontiguousarray(planes, np.float32)})
        return np.asarray(result, np.float32)
