"""All that a site holds about one person, as files that they can open."""

import json
from dataclasses import asdict
from pathlib import Path

from edge.errors import MacegateError
from edge.files import write_private
from host_tools.site.album import album
from host_tools.site.events import find_events
from host_tools.site.groups import all_groups
from host_tools.site.people import Member, portraits_of
from host_tools.site.settings import settings_of
from host_tools.site.store import Site


def export_person(site: Site, member: Member, out: Path) -> list[Path]:
    out.mkdir(0o700, parents=True, exist_ok=True)
    if any(out.iterdir()):
        raise MacegateError(f"{out} is not empty; give a new folder as --out.")
    events = [event.record() for event in find_events(site, person_id=member.id)]
    template = site.db.execute("SELECT spectrum FROM templates WHERE person = ?", (member.id,))
    record = member.record() | {
        "groups": [
            {"name": group.name, "doors": group.doors, "hours": group.hours}
            for group in all_groups(site)
            if group.name in member.details.groups
        ],
        "time_zone": settings_of(site).time_zone,
        "events_kept_days": settings_of(site).keep_days,
        "photos": [asdict(photo) for photo in album(site, member)],
        "events": events,
    }
    files = {f"{portrait.id}.jpg": portrait.jpeg for portrait in portraits_of(site, member.id)}
    if spectrum := template.fetchone():
        files["template.bin"] = spectrum[0]
    files["person.json"] = json.dumps(record, ensure_ascii=False, indent=2).encode()
    for name, content in files.items():
        write_private(out / name, content)
    return [out / name for name in files]
