"""``verify``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.errors import MacegateError
from host_tools.cli.output import JsonFlag, emit, note, say

if TYPE_CHECKING:
    from edge.judge import Judge


def verify(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    claim: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Accept this person alone.")
    ] = None,
    scores: Annotated[bool, typer.Option("--scores", help="Show everyone's score.")] = False,
    door: Annotated[
        str | None, typer.Option(metavar="ID", help="Apply this door's access rules.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw each face and its planes.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge photos and videos as a door would. Example: macegate verify visitor.jpg"""
    from edge.access.reasons import Reason
    from edge.access.verdict import Verdict
    from edge.judge import Judge
    from host_tools.evaluation.verify import as_claimed, judge_file, place_of, under_rules
    from host_tools.fleet.doors import find_door
    from host_tools.site import bundles
    from host_tools.site.photos import find_media
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit
    from host_tools.training.release import needs_training

    with open_site(context.obj) as site:
        door = None if door is None else find_door(site, door).id
        bundle = bundles.load(site)
        if needs_training(site, Kit(site.file)):
            note(f"Bundle {bundle.version} lacks the latest changes; `macegate train` adds them.")
    if not (files := find_media(paths)):
        raise MacegateError(f"There is no photo or video in {paths[0]}; check the path.")
    judge, claimed = Judge(bundle), None if claim is None else place_of(claim, bundle)
    if plot:
        _plot(files, judge, claimed, plot)
    for path in files:
        try:
            verdict = judge_file(path, judge)
        except MacegateError as error:
            note(str(error))
            verdict = Verdict(Reason.UNREADABLE)
        score = verdict.score
        if claimed is not None and score is not None:
            verdict, score = as_claimed(verdict, claimed), round(float(verdict.scores[claimed]), 3)
        verdict = under_rules(verdict, judge, door)
        person = judge.accepted(verdict)
        line = {
            "file": str(path),
            "decision": verdict.decision,
            "person": person and person.name,
            "reason": verdict.reason,
            "score": score,
            "liveness": verdict.liveness,
        }
        named = zip(bundle.people, verdict.scores.tolist() if scores else (), strict=False)
        everyone = {person.name: round(value, 3) for person, value in named}
        if as_json:
            emit(line | ({"scores": everyone} if scores else {}))
        else:
            outcome = f"accept {person.name}" if person else f"reject, {verdict.reason}"
            measured = "" if score is None else f" (score {score:.1f}, liveness {verdict.liveness})"
            say(f"{path}: {outcome}{measured}")
            for name in sorted(everyone, key=everyone.__getitem__, reverse=True):
                say(f"  {everyone[name]:6.1f}  {name}")


def _plot(files: list[Path], judge: "Judge", claimed: int | None, out: Path) -> None:
    from host_tools.evaluation.plot import MOST_FILES, draw_planes

    if len(files) > MOST_FILES:
        note(f"{out} shows the first {MOST_FILES} of {len(files)} files.")
    draw_planes(files[:MOST_FILES], judge, claimed, out)
