"""Who may read and write which topics: each account gets what its job needs, and no more."""

from dataclasses import dataclass

from edge.link.topics import Topics
from host_tools.fleet.connection import ECHO
from host_tools.fleet.doors import Account, Door, account, host_account
from host_tools.fleet.home_assistant import discovery_topic
from host_tools.site.settings import Settings


@dataclass(frozen=True)
class Rights:
    account: Account
    read: tuple[str, ...]
    write: tuple[str, ...]


def all_rights(settings: Settings, doors: list[Door]) -> list[Rights]:
    t, discovery = Topics.of("+"), discovery_topic("+")
    # The host writes a status only to clear that of a door that is removed.
    both = t.status, t.lock_status, f"{ECHO}/+", discovery
    rights = [
        Rights(
            host_account(settings),
            read=(*both, t.audit, t.audit_backlog, t.reply, t.capture),
            write=(*both, t.bundle_manifest, t.piece("+"), t.audit_ack, t.command),
        ),
        Rights(
            account(settings, "controller"),
            read=(t.decision, t.prompt, t.alert, t.status, t.lock_status, t.audit),
            write=(t.command,),
        ),
        Rights(
            account(settings, "home-assistant"),
            read=(discovery, t.decision, t.alert, t.status, t.lock_status),
            write=(t.command,),
        ),
    ]
    for door in doors:
        t = door.topics
        public = t.decision, t.prompt, t.alert, t.status, t.audit
        rights += [
            Rights(
                account(settings, "door", door),
                read=(
                    t.check,
                    t.challenge,
                    t.command,
                    t.audit_ack,
                    t.bundle_manifest,
                    t.piece("+"),
                ),
                write=(t.check, *public, t.audit_backlog, t.reply, t.capture),
            ),
            Rights(
                account(settings, "lock", door),
                read=(t.check, t.decision, t.prompt),
                write=(t.check, t.challenge, t.lock_status, t.alert),
            ),
        ]
    return rights
