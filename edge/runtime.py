"""How every ONNX graph is run."""

from functools import lru_cache

import onnxruntime

from edge.errors import MacegateError


@lru_cache(maxsize=3)  # a new bundle seldom changes its finder, network or stack
def open_graph(model: bytes, what: str) -> onnxruntime.InferenceSession:
    """Load a graph on one thread: a pool would spin between frames, and gains little here."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise MacegateError(
            f"The {what} is not an ONNX model that this onnxruntime can load; "
            "get the file again, or export it with opset 17."
        ) from error
