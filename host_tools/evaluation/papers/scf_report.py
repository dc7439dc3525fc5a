"""The SCF experiment's results, with the paper's figures beside ours."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from host_tools.evaluation.papers import published
from host_tools.evaluation.papers.scf_runs import Run
from host_tools.evaluation.papers.tables import Table
from host_tools.training.scf.separation import Separation

_PAPER = {"CR 5x5 ReLU": published.YALE_BEST_CR, "IR 3x3 sigmoid": published.YALE_BEST_IR}


def scf_json(run: Run) -> dict[str, object]:
    return {
        "grid": run.grid,
        "method": run.method,
        "pairs": {"genuine": run.genuine_pairs, "impostor": run.impostor_pairs},
        "layers": [asdict(layer) for layer in run.layers],
        "summed_baseline": asdict(run.summed),
        "final": asdict(run.final),
        "folds": [
            asdict(fold) | {"variants": [str(variant) for variant in fold.variants]}
            for fold in run.folds
        ],
        "published": {
            "cr": [rates._asdict() for rates in published.YALE_BEST_CR],
            "ir": [rates._asdict() for rates in published.YALE_BEST_IR],
            "dyn": published.YALE_BEST_DYN._asdict(),
        },
    }


def scf_tables(run: Run) -> Iterator[Table]:
    """The layers beside the paper's, then what each fold chose."""
    rows = [
        [f"layer {index}", *_cells(layer), *(_paper(each, index) for each in _PAPER.values())]
        for index, layer in enumerate(run.layers)
    ]
    rows.insert(1, ["sum of planes", *_cells(run.summed), "-", "-"])
    rows.append(["chosen depth", *_cells(run.final), "-", "-"])
    yield Table(
        ["", "EER", "VR", "Fisher", *(f"paper, {name}" for name in _PAPER)],
        rows,
        f"{run.method.upper()} on {run.grid}x{run.grid} patches, {run.genuine_pairs:,} genuine and "
        f"{run.impostor_pairs:,} impostor pairs; EER / VR at 0.1% FAR, in %",
    )
    yield Table(
        ["Fold", "People", "EER", "VR", "Fisher", "Depth", "Layers"],
        [
            [
                str(number),
                str(len(fold.people)),
                *_cells(fold.final),
                str(fold.depth),
                ", ".join(map(str, fold.variants)),
            ]
            for number, fold in enumerate(run.folds, 1)
        ],
        "Each fold, at the depth chosen on its training people",
    )


def sweep_table(runs: Sequence[Run]) -> Table:
    layers = [f"layer {index}" for index in range(1, len(runs[0].layers))]
    rows = [
        [
            f"{run.grid}x{run.grid}",
            run.method,
            *map(_both, (run.layers[0], run.summed, *run.layers[1:], run.final)),
        ]
        for run in runs
    ]
    return Table(
        ["Grid", "Method", "layer 0", "sum of planes", *layers, "chosen depth"],
        rows,
        f"EER / VR at 0.1% FAR, in %. The paper's best is {_both(published.YALE_BEST)}, "
        f"and its best with DYN {_both(published.YALE_BEST_DYN)}",
    )


def _cells(found: Separation) -> list[str]:
    return [f"{value:.2f}" for value in (found.eer, found.vr, found.fisher)]


def _both(rates: Separation | published.Rates) -> str:
    return f"{rates.eer:.2f} / {rates.vr:.2f}"


def _paper(layers: Sequence[published.Rates], index: int) -> str:
    return _both(layers[index]) if index < len(layers) else "-"
