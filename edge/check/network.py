"""The broker, and the account's rights on it."""

import secrets
import time
from collections.abc import Iterator

from edge.check.finding import Finding, Result
from edge.errors import MacegateError
from edge.link.broker import BrokerSettings
from edge.link.client import Link
from edge.link.topics import Topics

_CONNECT_SECONDS = 10.0
_ECHO_SECONDS = 5.0
_ELSEWHERE = Topics.of("_other").check
"""No door can have this id."""
_REGENERATE = "on the host, run `macegate broker config` again and restart the broker"


def check_network(broker: BrokerSettings, door: str) -> Iterator[Finding]:
    own = Topics.of(door).check
    # With the door's client id, or its will, this would throw the door off the broker.
    name = f"macegate-check-{secrets.token_hex(4)}"
    try:
        with Link(broker, name, [own]) as link:
            if not link.wait_connected(_CONNECT_SECONDS):
                raise MacegateError(link.problem)
            yield _connected(broker)
            yield _rights(link, own)
    except MacegateError as error:
        yield Finding.problem("broker", error)
        yield Finding("rights", Result.SKIPPED, "They need the broker.")


def _connected(broker: BrokerSettings) -> Finding:
    if broker.tls or broker.loopback:
        return Finding("broker", Result.OK, f"Signed in to {broker.url}.")
    return Finding.warning(
        "broker", f"{broker.url} shows passwords and names to the network; change it to mqtts://."
    )


def _rights(link: Link, own: str) -> Finding:
    """MQTT 3.1.1 reports no refusal, so a right is proved by hearing our own message."""
    if own not in _echoes(link, own):
        return Finding.problem(
            "rights",
            f"The broker drops this account's messages on {own}; {_REGENERATE}, "
            "or give your own broker the rights in docs/mqtt.md.",
        )
    link.subscribe(_ELSEWHERE)
    if _ELSEWHERE in _echoes(link, _ELSEWHERE, own):
        return Finding.warning(
            "rights",
            "This account can also use other doors' topics; limit it as docs/mqtt.md says, "
            "or use the broker of `macegate broker config`.",
        )
    return Finding(
        "rights", Result.OK, "The account can use this door's test topic, and no other's."
    )


def _echoes(link: Link, *topics: str) -> set[str]:
    """The topics that have given a token back by the time that the last one does."""
    token, deadline = secrets.token_hex(8).encode(), time.monotonic() + _ECHO_SECONDS
    heard: set[str] = set()
    while topics[-1] not in heard and time.monotonic() < deadline:
        for topic in topics:
            link.publish(topic, token)
        heard |= {message.topic for message in link.receive(0.5) if message.payload == token}
    return heard
