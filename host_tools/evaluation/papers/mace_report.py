"""The MACE paper's tables, with its figures beside ours."""

from collections.abc import Iterable, Sequence

import numpy as np

from host_tools.evaluation.papers.mace_runs import Run
from host_tools.evaluation.papers.published import AMP_PEOPLE, Errors, amp_errors
from host_tools.evaluation.papers.tables import Table

_PAPER_TABLES = {("mace", 3): 1, ("mace", 5): 2, ("iesm", 3): 3, ("iesm", 5): 4}
_HEADERS = ["Person", "FAR at FRR 0", "paper", "EER", "paper", "FRR at FAR 0", "paper"]


def mace_json(runs: Iterable[Run]) -> dict[str, dict[str, object]]:
    """By method, then by the number of training pictures. The top-level rates are means."""
    report: dict[str, dict[str, object]] = {}
    for run in runs:
        ours, paper = _rows(run)
        entry = _fields(ours[-1], paper[-1]) | {
            "training": run.training,
            "people": {name: _fields(ours[i], paper[i]) for i, name in enumerate(run.faces.names)},
        }
        if run.method == "mace":
            entry["highest_impostor_psr"] = _highest_impostor(run)
        report.setdefault(run.method, {})[str(len(run.training))] = entry
    return report


def mace_table(run: Run) -> Table:
    """One row for each person, then the mean."""
    labels = [*(f"{i} ({name})" for i, name in enumerate(run.faces.names, 1)), "mean"]
    rows = [
        [label, *_cells(ours, paper)]
        for label, ours, paper in zip(labels, *_rows(run), strict=True)
    ]
    title = f"{run.method.upper()} from {len(run.training)} pictures, errors in %"
    if number := _PAPER_TABLES.get((run.method, len(run.training))):
        title = f"Table {number}: {title}"
    if run.method == "mace":
        title += f" (highest impostor PSR {_highest_impostor(run):.1f})"
    return Table(_HEADERS, rows, title)


def _rows(run: Run) -> tuple[list[Errors], Sequence[Errors | None]]:
    """Ours and the paper's, each ending on its mean. Only a set of 13 people can be the paper's."""
    ours = _with_mean(run.errors)
    if len(run.errors) != AMP_PEOPLE:
        return ours, [None] * len(ours)
    return ours, _with_mean(amp_errors(run.method, len(run.training)))


def _with_mean(errors: list[Errors]) -> list[Errors]:
    return [*errors, Errors(*np.mean(errors, 0).tolist())]


def _fields(ours: Errors, paper: Errors | None) -> dict[str, object]:
    return {**ours._asdict(), "published": paper._asdict() if paper else None}


def _cells(ours: Errors, paper: Errors | None) -> list[str]:
    return [
        cell
        for i, rate in enumerate(ours)
        for cell in (f"{rate:.2f}", f"{paper[i]:.2f}" if paper else "-")
    ]


def _highest_impostor(run: Run) -> float:
    return float(run.measures[~run.own].max())
