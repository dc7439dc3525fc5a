"""``macegate reproduce``: the papers' experiments."""

from pathlib import Path
from typing import Annotated

import typer

from host_tools.cli.output import JsonFlag, emit, note, progress, table

app = typer.Typer(help="Run the two papers' experiments again.", no_args_is_help=True)

FacesFolder = Annotated[
    Path, typer.Argument(metavar="DIR", help="Registered faces, with a folder for each person.")
]
PlotsFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Draw the paper's figures into this folder.")
]


@app.command()
def mace(folder: FacesFolder, plots: PlotsFolder = None, as_json: JsonFlag = False) -> None:
    """MACE against individual eigenfaces, on the CMU AMP expression set."""
    from host_tools.evaluation.papers.mace_report import mace_json, mace_table
    from host_tools.evaluation.papers.mace_runs import TRAINING, mace_runs, read_amp

    runs = list(progress(mace_runs(read_amp(folder)), "Scoring", total=2 * len(TRAINING)))
    if as_json:
        emit(mace_json(runs))
    else:
        for run in runs:
            table(*mace_table(run))
    if plots:
        from host_tools.evaluation.papers.mace_figures import draw_run

        for run in runs:
            note(f"Drew {draw_run(run, plots)}")
