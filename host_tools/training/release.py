"""Make the site's next bundle."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from edge.access.hours import ALWAYS, parse_hours
from edge.access.person import Grant, Person
from edge.bundle import Bundle
from host_tools.site import bundles
from host_tools.site.groups import all_groups
from host_tools.site.leavers import delete_person
from host_tools.site.people import Member, everyone
from host_tools.site.settings import settings_of
from host_tools.site.store import Site
from host_tools.training.kit import Kit
from host_tools.training.refresh import Advice, Progress, advise, made_from, refresh
from host_tools.training.risk import thresholds


def _with_faces(site: Site) -> list[Member]:
    return [member for member in everyone(site) if member.photos]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _for_doors(site: Site, members: Sequence[Member]) -> list[Person]:
    """Staff numbers, consent and the groups' names stay on the host."""
    zone, grants = settings_of(site).time_zone, {}
    for group in all_groups(site):
        hours = parse_hours(group.hours)
        grants[group.name] = Grant(doors=group.doors, hours=None if hours == ALWAYS else hours)
    return [
        Person(
            id=member.id,
            name=member.name,
            card=member.details.card,
            grants=tuple(grants[group] for group in member.details.groups) or (Grant(),),
            timezone=zone,
            first_day=_day(member.details.first_day),
            last_day=_day(member.details.last_day),
            suspended=member.details.suspended,
        )
        for member in members
    ]


def _fingerprint(site: Site, kit: Kit) -> str:
    members = _with_faces(site)
    people = [
        (person.to_json(), made_from(kit, member))
        for person, member in zip(_for_doors(site, members), members, strict=True)
    ]
    digest = hashlib.sha256(kit.finder_model)
    digest.update(repr((settings_of(site).risk, kit.fingerprint, people)).encode())
    return digest.hexdigest()


def needs_training(site: Site, kit: Kit) -> bool:
    """Whether people, their rules, models or the risk have changed since the newest bundle."""
    newest = bundles.newest(site)
    return newest is None or newest[1] != _fingerprint(site, kit)


def _draft(site: Site, kit: Kit, members: Sequence[Member], progress: Progress) -> Bundle:
    people = _for_doors(site, members)
    templates = refresh(site, kit, members, progress)
    return kit.bundle(bundles.next_version(site), people, templates, settings_of(site).risk)


def train(site: Site, kit: Kit, progress: Progress) -> tuple[Bundle, list[Advice]]:
    members = _with_faces(site)
    bundle = _draft(site, kit, members, progress)
    with site.db:
        bundles.save(site, bundle, _fingerprint(site, kit))
    return bundle, advice_on(site, everyone(site))


def advice_on(site: Site, members: Sequence[Member]) -> list[Advice]:
    """What the last training found wrong with these people, and whom no door would let in."""
    advice = [
        Advice(m.name, "no_photo", f"{m.name} has no photo, so no door knows them; enrol some.")
        for m in members
        if not m.photos
    ]
    shut = {group.name for group in all_groups(site) if group.doors == ()}
    advice += [
        Advice(m.name, "no_door", f"{m.name}'s groups open no door; see `macegate group list`.")
        for m in members
        if m.details.groups and shut.issuperset(m.details.groups)
    ]
    version = bundles.newest_version(site)
    if signed := bundles.signed_manifest(site, version):
        advice += advise(site, members, bundles.manifest_of(site, signed).thresholds)
    return advice


def erase(site: Site, kit: Kit, member: Member) -> None:
    """Delete a person, and in the same transaction make a bundle that lacks them.

    That bundle is the newest one less this person. It does not wait on training, which can fail,
    and it lets in nobody who was enrolled since.
    """
    bundle = bundles.load(site) if bundles.newest(site) else None
    was_current = not needs_training(site, kit)
    with site.db:
        delete_person(site, member)
        if bundle is not None:
            stay = [i for i, person in enumerate(bundle.people) if person.id != member.id]
            smaller = replace(
                bundle,
                version=bundles.next_version(site),
                people=tuple(bundle.people[i] for i in stay),
                gallery=bundle.gallery.only(stay),
            )
            if was_current:  # a smaller gallery may need a wider margin
                limits = thresholds(smaller.gallery, kit.calibration, settings_of(site).risk)
                smaller = replace(smaller, thresholds=limits)
            bundles.save(site, smaller, _fingerprint(site, kit) if was_current else "")


def review(site: Site, kit: Kit, person_ids: set[str], progress: Progress) -> list[Advice]:
    """What ``train`` would say of these people, as soon as they are enrolled."""
    if not kit.calibrated:
        return []
    members = _with_faces(site)
    limits = _draft(site, kit, members, progress).thresholds
    return advise(site, [member for member in members if member.id in person_ids], limits)
