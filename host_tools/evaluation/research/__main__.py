"""``python -m host_tools.evaluation.research``: one JSON line for each figure."""

import tempfile
from pathlib import Path

import typer

from host_tools.cli import options
from host_tools.cli.output import emit
from host_tools.cli.setup import Files, model_files
from host_tools.evaluation.report import summarise
from host_tools.evaluation.research import door_sets, withheld
from host_tools.evaluation.research.rivals import rescore
from host_tools.evaluation.trial import Trial, run_trial
from host_tools.site.settings import DEFAULT_RISK
from host_tools.training.channel_net.shipped import Withheld
from host_tools.training.kit import Kit

app = typer.Typer(no_args_is_help=True, add_completion=False)


@app.command()
def doors(
    data: Path,
    channels: options.Channels = None,
    detector: options.Detector = None,
    rivals: bool = False,
) -> None:
    """The four door sets under DATA. --rivals adds other scorers, and spoiled faces."""
    kit = Kit(model_files(Files().get, channels, detector, None).get)
    with tempfile.TemporaryDirectory() as orl:
        folders = {name: data / "door" / name for name in ("caltech", "nuaa", "lfw")}
        for name, folder in (folders | {"orl": door_sets.lay_out_orl(Path(orl))}).items():
            trial = run_trial(folder, kit, door_sets.quietly)
            _report(name, trial, {"not_judged", "open_set", "half_enrolled"})
            for way, other in rescore(trial, folder, kit).items() if rivals else ():
                _report(f"{name}, {way}", other, set())


def _report(title: str, trial: Trial, more: set[str]) -> None:
    emit({"set": title} | summarise(trial, DEFAULT_RISK).model_dump(include={"eer", "vr"} | more))
    if len((fewer := door_sets.without_tuned(trial)).shown) < len(trial.shown):
        _report(f"{title} without 0010 to 0015", fewer, more)


@app.command()
def visits(data: Path, channels: options.Channels = None) -> None:
    """Whom each visit in the NUAA clips lets in, with liveness off."""
    kit = Kit(model_files(Files().get, channels, None, None).get)
    for clip, found in door_sets.live_visits(data, kit).items():
        emit({"clip": clip, "visits": [(p.name if p else v.reason, v.score) for p, v in found]})


@app.command()
def strangers(work: Path, channels: options.Channels = None) -> None:
    """Risk and fairness, on the corpus that the channel network's `prepare` left in WORK."""
    kit, people = Kit(model_files(Files().get, channels, None, None).get), Withheld(work)
    emit({"large_gallery": withheld.large_gallery(people, kit)})
    emit({"false_matches": withheld.false_matches_by_group(people, kit)})


app()
