"""Everyone at a site, as a roster that can be edited and imported again."""

from pathlib import Path

from edge.errors import MacegateError
from edge.files import write_private
from host_tools.site.details import Details, shown
from host_tools.site.people import everyone
from host_tools.site.sheets import csv_bytes, xlsx_bytes
from host_tools.site.store import Site

_WRITERS = {".csv": csv_bytes, ".xlsx": xlsx_bytes}


def export_roster(site: Site, path: Path) -> int:
    """Gives the number of people written. Their photos are not."""
    if path.suffix.lower() not in _WRITERS:
        raise MacegateError(f"{path} must end in .xlsx or .csv; rename it.")
    if path.exists():
        raise MacegateError(f"{path} exists; give the roster a new name.")
    header = ["Name", *shown(Details())]
    rows = [[member.name, *shown(member.details).values()] for member in everyone(site)]
    write_private(path, _WRITERS[path.suffix.lower()]([header, *rows]))
    return len(rows)
