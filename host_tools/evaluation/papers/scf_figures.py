"""The SCF paper's figures 4, 5, 6 and 8, from our own runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from host_tools.evaluation.papers.drawing import save
from host_tools.evaluation.papers.scf_runs import Run
from host_tools.training.scf.variants import ALL_VARIANTS, DYNAMIC, Nonlinearity, Refinement


def draw_sweep(runs: Sequence[Run], folder: Path) -> Iterator[Path]:
    def of(method: str) -> list[Run]:
        return [run for run in runs if run.method == method]

    fixed = {str(variant): of(str(variant)) for variant in ALL_VARIANTS}
    yield save(_rates(fixed, len(Nonlinearity)), folder / "figure-4.png")
    # Hard impostors show best in the run that loses most after its first layer.
    spoilt = max(runs, key=lambda run: run.layers[-1].errors / (run.layers[1].errors + 1e-9))
    yield draw_scores(spoilt, folder)
    yield save(_choices(of(DYNAMIC)), folder / "figure-6.png")
    yield save(_rates({DYNAMIC: of(DYNAMIC)}, 1), folder / "figure-8.png")


def draw_scores(run: Run, folder: Path) -> Path:
    """Figure 5: both kinds of score at each layer, with their Fisher ratio."""
    figure = Figure((3.6 * len(run.layers), 3.6), layout="constrained")
    for index, (spread, layer) in enumerate(zip(run.spreads, run.layers, strict=True)):
        axes = figure.add_subplot(1, len(run.layers), index + 1, yscale="log", xlabel="score")
        axes.stairs(spread.impostor, spread.edges, color="C3", label="impostor")
        axes.stairs(spread.genuine, spread.edges, color="C0", label="genuine")
        axes.set_title(f"layer {index}: Fisher {layer.fisher:.2f}, EER {layer.eer:.2f}%")
    figure.axes[0].legend()
    figure.supylabel("share of pairs")
    figure.suptitle(f"{run.method.upper()} on {run.grid}x{run.grid} patches")
    return save(figure, folder / "figure-5.png")


def _rates(methods: dict[str, list[Run]], columns: int) -> Figure:
    """Figures 4 and 8: one panel for each method."""
    rows = len(methods) // columns
    figure = Figure((max(4.2 * columns, 7), 3.6 * rows + 1), layout="constrained")
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    twins = [axes.twinx() for axes in panels]
    for twin in twins[1:]:
        twin.sharey(twins[0])
    for axes, twin, (method, runs) in zip(panels, twins, methods.items(), strict=True):
        _draw_rates(axes, twin, runs)
        axes.set(title=method.upper(), xlabel="patches", ylabel="VR, % (solid)")
        twin.set_ylabel("EER, % (dashed)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def _draw_rates(vr_axes: Axes, eer_axes: Axes, runs: Sequence[Run]) -> None:
    lines = {"sum of planes": [run.summed for run in runs]}
    lines |= {f"layer {i}": [run.layers[i] for run in runs] for i in range(len(runs[0].layers))}
    for colour, (label, line) in enumerate(lines.items()):
        vr_axes.plot(_grids(runs), [p.vr for p in line], ".-", color=f"C{colour}", label=label)
        eer_axes.plot(_grids(runs), [p.eer for p in line], "--", color=f"C{colour}")


def _choices(runs: Sequence[Run]) -> Figure:
    """Figure 6: how many folds chose each nonlinearity (top) and refinement (bottom)."""
    layers = len(runs[0].layers) - 1
    figure = Figure((3.8 * layers + 1.5, 6), layout="constrained")
    rows = figure.subplots(2, layers, sharey=True, squeeze=False)
    kinds: list[list[str]] = [list(Nonlinearity), list(Refinement)]
    for row, options in zip(rows, kinds, strict=True):
        for layer, axes in enumerate(row):
            below = np.zeros(len(runs))
            for option in options:
                folds = [sum(option in fold.variants[layer] for fold in run.folds) for run in runs]
                axes.bar(_grids(runs), folds, bottom=below, label=option)
                below += folds
            axes.set_title(f"layer {layer + 1}")
        row[0].set_ylabel("folds")
        row[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _grids(runs: Sequence[Run]) -> list[str]:
    return [f"{run.grid}x{run.grid}" for run in runs]
