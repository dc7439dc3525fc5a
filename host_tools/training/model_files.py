"""From ``--channels`` and ``--detector`` to the files that a site stores, checked first."""

import hashlib
import logging
import os
from pathlib import Path

from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.filters.channels import Channels, Sidecar
from edge.models import builtin
from edge.runtime import open_graph

MAX_MODEL_MB = 120
_INTEL_SHA256 = "d498fb66bca1d334f2f0717ccb01c83d3f7d21a0466ef272b55db6665034e595"
_YUNET = "opencv/face_detection_yunet", "face_detection_yunet_2023mar.onnx"
_YUNET_SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"


def channel_files(choice: str) -> dict[str, bytes | None]:
    """None stands for the built-in network, and no bytes for pixels."""
    files: dict[str, bytes | None] = {"network": None, "sidecar": None, "calibration": None}
    if choice in ("learned", "pixels"):
        return files | {"network": None if choice == "learned" else b""}
    model, beside = _read_model(Path(choice), "pixels, learned"), Path(choice).with_suffix(".json")
    open_graph(model, "face network")
    if beside.is_file():
        sidecar = Sidecar.parse(beside.read_text("utf-8-sig", "replace").encode(), str(beside))
    elif hashlib.sha256(model).hexdigest() == _INTEL_SHA256:
        sidecar = Sidecar.parse(builtin("intel-0095.json"), "The Intel network's sidecar")
    else:
        raise MacegateError(
            f"{choice} is not a network that Macegate knows; "
            f"describe its input in {beside}, as docs/networks.md shows."
        )
    Channels(model, sidecar)
    return files | {"network": model, "sidecar": sidecar.to_json()}


def finder_files(choice: str) -> dict[str, bytes | None]:
    if choice == "builtin":
        return {"finder": None}
    model = _download_yunet() if choice == "yunet" else _read_model(Path(choice), "builtin, yunet")
    open_graph(model, "face finder")
    model = _any_size(model)
    FaceFinder(model)
    return {"finder": model}


def _read_model(path: Path, other_choices: str) -> bytes:
    if not path.is_file():
        raise MacegateError(f"{path} is not a file; give {other_choices} or an ONNX file.")
    if path.stat().st_size > MAX_MODEL_MB * 1e6:
        raise MacegateError(f"{path} is over {MAX_MODEL_MB} MB; choose a smaller model.")
    return path.read_bytes()


def _download_yunet() -> bytes:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    remedy = f"fetch {_YUNET[1]} from huggingface.co/{_YUNET[0]} and give it as --detector FILE"
    try:
        model = Path(hf_hub_download(*_YUNET)).read_bytes()
    except Exception as error:  # the hub's and its HTTP library's errors share no narrower base
        raise MacegateError(
            f"YuNet's download failed ({type(error).__name__}); {remedy}."
        ) from error
    if hashlib.sha256(model).hexdigest() != _YUNET_SHA256:
        raise MacegateError(f"The downloaded YuNet has the wrong checksum; {remedy}.")
    return model


def _any_size(model: bytes) -> bytes:
    """YuNet's published file declares 640x640, though its layers take any size."""
    import onnx

    parsed = onnx.load_from_string(model)
    dimensions = parsed.graph.input[0].type.tensor_type.shape.dim
    for dimension, name in zip(dimensions[2:], ("height", "width"), strict=False):
        dimension.dim_param = name
    for output in parsed.graph.output:
        for dimension in output.type.tensor_type.shape.dim[1:-1]:
            dimension.dim_param = f"{output.name}_cells"
    del parsed.graph.value_info[:]
    return bytes(parsed.SerializeToString())
