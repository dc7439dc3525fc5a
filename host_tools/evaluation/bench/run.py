"""One run of the benchmark."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from edge.faces.liveness import Liveness
from edge.faces.track import Tracker
from edge.judge import Judge
from edge.schema import Schema
from host_tools.evaluation.bench import mace, scenes
from host_tools.evaluation.bench.pipelines import NeuralPeer, Step, watching
from host_tools.evaluation.bench.scenes import Scenes, judge_of
from host_tools.evaluation.bench.timing import Stopwatch, Timing
from host_tools.evaluation.metrics import ErrorCurve
from host_tools.evaluation.trial import Progress, run_trial
from host_tools.training.kit import Kit
from host_tools.training.model_files import channel_files, finder_files

_INTEL, _YUNET = "face-reidentification-retail-0095.onnx", "face_detection_yunet_2023mar.onnx"
_Starters = Mapping[str, Callable[[], Step]]


class Decisions(Schema):
    """Of members' visits, with liveness off. The means are over those that were accepted."""

    visits: int
    accepted: int
    frames: float | None
    cpu_ms: float | None


class Results(Schema):
    ratios: dict[str, float | None]
    """The peer's time over ours: of means for ``frame``, and of medians for the others."""
    ms: dict[str, Timing]
    to_decision: dict[str, Decisions]
    accuracy: dict[str, dict[str, float]]
    """EER and VR in percent, on the NUAA door set."""


def run(data: Path | None, progress: Progress, *, rounds: int, alone: bool) -> Results:
    """``data`` holds the research sets in data/, and the peers' models in models/."""
    cv2.setNumThreads(1)
    kits, watch = {"ours": Kit(lambda _: None)}, Stopwatch()
    if data and not alone:
        models = data / "models"
        files = channel_files(str(models / _INTEL)) | finder_files(str(models / _YUNET))
        kits["peer"] = Kit(files.get)
    mace.time_mace(watch, mace.contrib_python() if "peer" in kits else None, rounds)
    shown = scenes.research_scenes(data / "data") if data else scenes.orl_scenes()
    # Nobody who visits is enrolled here, so that every frame of every visit is scored.
    ours = judge_of(kits["ours"], {})
    scoring = {"frame": partial(watching, ours)}
    for people in (10, 10_000):
        scoring[f"frame, {people:,} people"] = partial(watching, judge_of(kits["ours"], {}, people))
    members = shown.members, len(shown.members)
    deciding = {"ours": partial(watching, judge_of(kits["ours"], *members))}
    if peer := kits.get("peer"):
        theirs = judge_of(peer, {})
        scoring["frame, peer"] = partial(NeuralPeer(theirs, peer.finder_model).scoring)
        scoring["frame, peer with our tracking"] = partial(watching, theirs)
        deciding["peer"] = partial(NeuralPeer(judge_of(peer, *members), peer.finder_model).deciding)
    for _, frames in progress(shown.visits * rounds, "Timing visits"):
        for name, start in scoring.items():
            step = start()
            for frame in frames:
                with watch.timing(name):
                    step(frame)
    _time_liveness(watch, ours, shown)
    ms = watch.timings()
    return Results(
        ratios={name: _ratio(ms, name) for name in ("frame", *mace.TEMPLATES)},
        ms=ms,
        to_decision=_to_decision(deciding, shown),
        accuracy={n: _accuracy(data, kit, progress) for n, kit in kits.items()} if data else {},
    )


def _ratio(ms: Mapping[str, Timing], name: str) -> float | None:
    if (peer := ms.get(f"{name}, peer")) is None:
        return None
    return peer.mean / ms[name].mean if name == "frame" else peer.median / ms[name].median


def _time_liveness(watch: Stopwatch, judge: Judge, shown: Scenes) -> None:
    clips = [("still", frames) for _, frames in shown.visits] + [
        ("turning", t) for t in shown.turns
    ]
    for kind, frames in clips:
        tracker, liveness = Tracker(judge.finder), Liveness()
        for frame in frames:
            if face := tracker.nearest(frame.picture, frame.time):
                with watch.timing(f"liveness, head {kind}"):
                    if liveness.observe(frame.picture, face, frame.time):
                        liveness.reset()


def _to_decision(starters: _Starters, shown: Scenes) -> dict[str, Decisions]:
    visits = [frames for who, frames in shown.visits if who in shown.members]
    accepts: dict[str, list[tuple[int, float]]] = {name: [] for name in starters}
    for frames in visits:
        for name, start in starters.items():
            step, started = start(), time.process_time()
            for number, frame in enumerate(frames, 1):
                if any(verdict.person is not None for verdict in step(frame)):
                    accepts[name].append((number, 1000 * (time.process_time() - started)))
                    break
    return {
        name: Decisions(visits=len(visits), accepted=len(found), frames=frames, cpu_ms=cpu_ms)
        for name, found in accepts.items()
        for frames, cpu_ms in [np.mean(found, 0) if found else (None, None)]
    }


def _accuracy(data: Path, kit: Kit, progress: Progress) -> dict[str, float]:
    trial = run_trial(data / "data/door/nuaa", kit, progress)
    curve = ErrorCurve.of(trial.scores[trial.genuine], trial.scores[~trial.genuine])
    return {"eer": curve.eer, "vr": curve.vr}
