"""``train``."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from host_tools.cli.output import JsonFlag, count, emit, note, progress, say

if TYPE_CHECKING:
    from host_tools.site.store import Site
    from host_tools.training.kit import Kit


def train(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Design everyone's filter, and set thresholds from the risk. Example: macegate train"""
    from host_tools.site.store import open_site
    from host_tools.training.kit import Kit

    with open_site(context.obj, exclusive=True) as site:
        summary, details = make_bundle(site, Kit(site.file))
    if as_json:
        emit(details)
    else:
        say(summary)
        note("Next: macegate push")


def make_bundle(site: "Site", kit: "Kit") -> tuple[str, dict[str, object]]:
    """Train, print the advice, and give the outcome as a sentence and as JSON."""
    from host_tools.site.settings import settings_of
    from host_tools.training import release

    bundle, advice = release.train(site, kit, lambda people: progress(people, "Training"))
    for item in advice:
        note(item.text)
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
