"""The MACE paper's figures 5 to 9, drawn for every person."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from host_tools.evaluation.papers.drawing import save
from host_tools.evaluation.papers.mace_runs import Run

_COLUMNS = 5
_MEASURES = {"mace": "PSR", "iesm": "reconstruction error"}


def draw_run(run: Run, folder: Path) -> Path:
    """One panel for each person: their own pictures against everyone else's."""
    people, pictures = len(run.measures), len(run.training)
    rows = -(-people // _COLUMNS)
    figure = Figure((3 * _COLUMNS, 2.3 * rows + 1), layout="constrained")
    for person in range(people):
        _draw_person(figure.add_subplot(rows, _COLUMNS, person + 1), run, person)
    figure.suptitle(f"{run.method.upper()} from {pictures} pictures")
    figure.supxlabel("picture")
    figure.supylabel(_MEASURES[run.method])
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return save(figure, folder / f"{run.method}-{pictures}.png")


def _draw_person(axes: Axes, run: Run, person: int) -> None:
    lines = [run.measures[person, run.faces.people == shown] for shown in range(len(run.measures))]
    own = lines.pop(person)
    for i, line in enumerate(lines):
        axes.plot(line, ":", color="grey", linewidth=0.8, label=None if i else "impostors")
    axes.plot(own, color="C0", label="genuine")
    axes.plot(run.training, own[list(run.training)], "x", color="C3", label="training")
    axes.set_title(f"{person + 1} ({run.faces.names[person]}): EER {run.errors[person].eer:.2f}%")
    axes.set_ylim(bottom=0)
    if run.method == "mace":
        # A training picture's PSR can be many times the rest; this keeps the margin in sight.
        axes.set_yscale("log")
        axes.set_ylim(2, 1.3 * run.measures.max())
        axes.axhline(10, color="black", linewidth=0.5)
