"""``evaluate``."""

from pathlib import Path
from typing import Annotated

import typer

from host_tools.cli import options
from host_tools.cli.output import JsonFlag, emit, note, progress, table
from host_tools.cli.setup import model_files


def evaluate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds enroll/ and probe/.")],
    channels: options.Channels = None,
    detector: options.Detector = None,
    strangers: options.Strangers = None,
    risk: options.Risk = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one self-contained page.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure error rates with the site's models, or else the built-in ones. Nothing is stored.

    Example: macegate evaluate trial --html trial.html
    """
    from host_tools.evaluation.report import summarise, summary_rows
    from host_tools.evaluation.trial import run_trial
    from host_tools.site.settings import DEFAULT_RISK, check_risk, settings_of
    from host_tools.site.store import STORE, open_site
    from host_tools.training.kit import KIT_FILES, Kit

    files, site_risk = dict[str, bytes | None](), DEFAULT_RISK
    if (context.obj / STORE).exists():
        with open_site(context.obj) as site:
            files, site_risk = {name: site.file(name) for name in KIT_FILES}, settings_of(site).risk
    chosen_risk = site_risk if risk is None else check_risk(options.percent(risk))
    kit = Kit((files | model_files(files.get, channels, detector, strangers)).get)
    trial = run_trial(folder, kit, progress)
    for line in trial.refused:
        note(line)
    summary = summarise(trial, chosen_risk)
    if html:
        from host_tools.evaluation.page import page

        html.write_text(page(trial, summary), encoding="utf-8")
    if as_json:
        emit(summary.model_dump())
    else:
        table(("Measure", "Value"), summary_rows(summary))
