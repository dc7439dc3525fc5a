"""Who may read and write which topics: each account gets what its job needs, and no more."""

from dataclasses import dataclass

from edge.link.topics import Topics
from host_tools.fleet.connection import ECHO
from host_tools.fleet.doors import Account, Door, account, host_account
from host_tools.site.settings import Settings


@dataclass(frozen=True)
class Rights:
    account: Account
    read: tuple[str, ...]
    write: tuple[str, ...]


def all_rights(settings: Settings, doors: list[Door]) -> list[Rights]:
    t, echo = Topics.of("+"), f"{ECHO}/+"
    rights = [
        Rights(
            host_account(settings),
            read=(t.status, t.lock_status, t.audit, t.audit_backlog, echo),
            # It writes a status only to clear that of a door that is removed.
            write=(t.bundle_manifest, t.piece("+"), t.audit_ack, t.status, t.lock_status, echo),
        ),
        Rights(
            account(settings, "controller"),
            read=(t.decision, t.prompt, t.alert, t.status, t.lock_status, t.audit),
            write=(t.command,),
        ),
    ]
    for door in doors:
        t = door.topics
        rights += [
            Rights(
                account(settings, "door", door),
                read=(t.challenge, t.command, t.audit_ack, t.bundle_manifest, t.piece("+")),
                write=(t.decision, t.prompt, t.alert, t.status, t.audit, t.audit_backlog),
            ),
            Rights(
                account(settings, "lock", door),
                read=(t.decision,),
                write=(t.challenge, t.lock_status),
            ),
        ]
    return rights
