"""``macegate reproduce``: the papers' experiments."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from host_tools.cli.output import JsonFlag, emit, note, progress, table
from host_tools.evaluation.papers.tables import Table
from host_tools.training.scf.variants import DYNAMIC, METHODS

app = typer.Typer(help="Run the two papers' experiments again.", no_args_is_help=True)

FacesFolder = Annotated[
    Path, typer.Argument(metavar="DIR", help="Registered faces, with a folder for each person.")
]
PlotsFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Draw the paper's figures into this folder.")
]


def _known_method(name: str) -> str:
    if name not in METHODS:
        raise typer.BadParameter(f"choose one of {', '.join(METHODS)}.")
    return name


@app.command()
def mace(folder: FacesFolder, plots: PlotsFolder = None, as_json: JsonFlag = False) -> None:
    """MACE against individual eigenfaces, on the CMU AMP expression set.

    Example: macegate reproduce mace DIR
    """
    from host_tools.evaluation.papers.mace_report import mace_json, mace_table
    from host_tools.evaluation.papers.mace_runs import TRAINING, mace_runs, read_amp

    runs = list(progress(mace_runs(read_amp(folder)), "Scoring", total=2 * len(TRAINING)))
    _show(mace_json(runs), map(mace_table, runs), as_json)
    if plots:
        from host_tools.evaluation.papers.mace_figures import draw_run

        for run in runs:
            note(f"Drew {draw_run(run, plots)}")


@app.command()
def scf(
    folder: FacesFolder,
    size: Annotated[int, typer.Option(min=32, max=256, help="Side of a face, in pixels.")] = 128,
    grid: Annotated[int, typer.Option(min=1, max=6, help="Patches along each side.")] = 6,
    method: Annotated[
        str,
        typer.Option(
            callback=_known_method,
            help=f"One of {', '.join(METHODS)}. {DYNAMIC} chooses for each layer.",
        ),
    ] = DYNAMIC,
    layers: Annotated[int, typer.Option(min=1, max=8, help="How many layers to train.")] = 3,
    pairs: Annotated[
        int | None, typer.Option(min=2, help="Score this many seeded test pairs a fold, not all.")
    ] = None,
    train_pairs: Annotated[
        int, typer.Option(min=12, max=20_000, help="Seeded training pairs a fold.")
    ] = 15_000,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Run every grid with every method: 54 runs.")
    ] = False,
    plots: PlotsFolder = None,
    as_json: JsonFlag = False,
) -> None:
    """Stacked correlation filters, on the Extended Yale B set.

    Example: macegate reproduce scf DIR
    """
    from host_tools.evaluation.papers import scf_report, scf_runs
    from host_tools.evaluation.papers.scf_folds import Budget, Experiment, read_yale

    faces, budget = read_yale(folder, size), Budget(train_pairs, pairs)
    if sweep:
        total = len(scf_runs.GRIDS) * len(METHODS)
        runs = list(progress(scf_runs.sweep(faces, layers, budget), "Sweeping", total))
        report: object = {"runs": [scf_report.scf_json(run) for run in runs]}
        tables = [scf_report.sweep_table(runs)]
    else:
        runs = [scf_runs.run(Experiment(faces, grid, progress), method, layers, budget)]
        report, tables = scf_report.scf_json(runs[0]), list(scf_report.scf_tables(runs[0]))
    _show(report, tables, as_json)
    if plots:
        from host_tools.evaluation.papers.scf_figures import draw_scores, draw_sweep

        for path in draw_sweep(runs, plots) if sweep else [draw_scores(runs[0], plots)]:
            note(f"Drew {path}")


def _show(report: object, tables: Iterable[Table], as_json: bool) -> None:
    if as_json:
        emit(report)
    else:
        for each in tables:
            table(*each)
