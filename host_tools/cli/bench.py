"""``bench``."""

import os
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli.output import JsonFlag, emit, note, progress, table


def bench(
    rounds: Annotated[int, typer.Option(min=1, max=100, help="How often to repeat it all.")] = 2,
    alone: Annotated[bool, typer.Option("--alone", help="Leave the peers out.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Time the door's code on one thread, beside its peers if MACEGATE_DATA names their folder.

    Example: macegate bench
    """
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # even if the user has asked for more
    from host_tools.evaluation.bench.run import run

    data = Path(named) if (named := os.environ.get("MACEGATE_DATA")) else None
    if data is None:
        note("MACEGATE_DATA is not set, so this times Macegate alone, on ORL photos.")
    elif not (data / "data/clips/live").is_dir():
        raise MacegateError(f"{data} lacks data/clips/live; correct MACEGATE_DATA, or unset it.")
    results = run(data, progress, rounds=rounds, alone=alone)
    if as_json:
        emit(results.model_dump())
        return
    table(
        ("Milliseconds", "Mean", "Median", "99th percentile"),
        (
            [name, *(f"{v:.3f}" for v in (t.mean, t.median, t.p99))]
            for name, t in results.ms.items()
        ),
    )
    table(
        ("Members' visits", "Accepted", "Frames to accept", "CPU, ms"),
        (
            [name, f"{d.accepted} of {d.visits}", *(v and f"{v:.1f}" for v in (d.frames, d.cpu_ms))]
            for name, d in results.to_decision.items()
        ),
    )
    if results.accuracy:
        rows = ([name, f"{a['eer']:.2f}", f"{a['vr']:.1f}"] for name, a in results.accuracy.items())
        table(("NUAA", "EER, %", "VR, %"), rows)
    if ratios := [(name, f"{ratio:.1f}") for name, ratio in results.ratios.items() if ratio]:
        table(("Against the peer", "Times faster"), ratios)
