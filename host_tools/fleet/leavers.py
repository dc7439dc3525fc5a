"""Remove someone here, and at the doors."""

from edge.errors import MacegateError
from host_tools.fleet.connection import connect
from host_tools.fleet.doors import all_doors
from host_tools.fleet.push import Outcome, push
from host_tools.site import bundles
from host_tools.site.people import Member
from host_tools.site.store import Site
from host_tools.training.kit import Kit
from host_tools.training.release import erase


def remove_person(site: Site, member: Member, timeout: float) -> Outcome | None:
    """None if there is no door to tell. They are erased even when this raises for the broker."""
    erase(site, Kit(site.file), member)
    if not (all_doors(site) and bundles.newest(site)):
        return None
    try:
        with connect(site) as fleet:
            return push(fleet, timeout)
    except MacegateError as error:
        raise MacegateError(
            f"{member.name} is erased here, but no door knows until `macegate push` "
            f"succeeds. {error}"
        ) from error
