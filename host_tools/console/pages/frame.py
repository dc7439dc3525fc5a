"""What surrounds every page: the last job's result, and whether the doors have all changes."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from flask import render_template, request

from host_tools.console.context import console
from host_tools.fleet.doors import all_doors
from host_tools.site import bundles
from host_tools.site.settings import settings_of
from host_tools.site.store import Site
from host_tools.training.kit import Kit
from host_tools.training.release import needs_training


@dataclass(frozen=True)
class Delivery:
    """From the store alone, so it is known while the broker is down."""

    doors: list[str]
    behind: list[str]
    untrained: bool


def _delivery(site: Site) -> Delivery:
    doors = all_doors(site)
    version = bundles.newest_version(site)
    newest = bundles.signed_manifest(site, version)
    untrained = bool(doors) and needs_training(site, Kit(site.file))
    behind = [door.id for door in doors if untrained or not door.holds(newest)]
    return Delivery([door.id for door in doors], behind, untrained)


def zone_of(site: Site) -> ZoneInfo:
    return ZoneInfo(settings_of(site).time_zone)


def render(site: Site, template: str, **values: object) -> str:
    state = console()
    job = state.jobs.get(request.args.get("done", ""))
    return render_template(
        template,
        delivery=_delivery(site),
        heard=state.collector.heard,
        running=state.jobs.running(),
        troubled=state.jobs.unseen_trouble(),
        zone=zone_of(site),
        **{"result": job.result if job else None} | values,
    )
