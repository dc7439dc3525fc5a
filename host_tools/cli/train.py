"""``train``."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from host_tools.cli.output import JsonFlag, emit, note, note_advice, progress, say
from host_tools.words import count

if TYPE_CHECKING:
    from host_tools.site.store import Site
    from host_tools.training.kit import Kit


def train(
    context: typer.Context,
    fit_stack: Annotated[
        bool,
        typer.Option(
            "--fit-stack",
            help="Fit a stack of correlation filters to this site's own people; "
            "kept only if it is better on held-out ones.",
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Design everyone's filter, and set thresholds from the risk. Example: macegate train"""
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit

    with open_site(context.obj, exclusive=True) as site:
        fitted = {"stack_fitted": _fit_stack(site, Kit(site.file))} if fit_stack else {}
        summary, details = make_bundle(site, Kit(site.file), all_advice=True)
    if as_json:
        emit(details | fitted)
    else:
        say(summary)
        note("Next: macegate push")


def _fit_stack(site: "Site", kit: "Kit") -> bool:
    from host_tools.training.site_stack import refit

    contest = refit(site, kit, lambda people: progress(people, "Fitting"))
    note(str(contest))
    return contest.kept


def make_bundle(
    site: "Site", kit: "Kit", *, all_advice: bool = False
) -> tuple[str, dict[str, object]]:
    """Train, print the advice, and give the outcome as a sentence and as JSON."""
    from host_tools.site.settings import settings_of
    from host_tools.training import release

    bundle, advice = release.train(site, kit, lambda people: progress(people, "Training"))
    note_advice(advice, whole=all_advice)
    people, risk = len(bundle.people), settings_of(site).risk
    summary = (
        f"Bundle {bundle.version} holds {count(people, 'person', 'people')}, at {risk:g}% risk."
    )
    return summary, {
        "bundle": bundle.version,
        "people": people,
        "risk": risk,
        "thresholds": bundle.thresholds.model_dump(),
        "advice": [asdict(item) for item in advice],
    }
