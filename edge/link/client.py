"""One MQTT connection that mends itself. The door, the lock and the host all use it.

It speaks MQTT 3.1.1, which every MQTT 5 broker also serves. paho's thread only fills a queue, so
no fault in our code can kill it, and all our logic runs on the caller's thread.
"""

import contextlib
import queue
import socket
import ssl
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo, topic_matches_sub
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.errors import MacegateError
from edge.link.broker import BrokerSettings

MAX_PAYLOAD = 65_536
_INBOX = 1000
_KEEPALIVE_SECONDS = 10


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    retained: bool
    received: float
    """On the monotonic clock."""


def client_id(role: str, door: str, door_public_key: str) -> str:
    """Steady across restarts, but unknown to other doors, which could take it over."""
    return f"macegate-{role}-{door}-{door_public_key[:12]}"


class Link:
    def __init__(
        self,
        broker: BrokerSettings,
        client_id: str,
        topics: Iterable[str],
        will: tuple[str, bytes] | None = None,
    ) -> None:
        """``will`` is a topic and the payload that it retains once we are gone, for any cause."""
        self._broker, self._topics, self._will = broker, set(topics), will
        self._inbox: queue.Queue[Message] = queue.Queue(_INBOX)
        self._answered = threading.Event()
        self._last_sent: MQTTMessageInfo | None = None
        self.connections = 0
        """Rises with each connection. The broker may have lost what it retained in between."""
        self.problem: str | None = self._describe("has not answered")
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id)
        client.username_pw_set(broker.username, broker.password)
        client.reconnect_delay_set(1, 4)
        client.suppress_exceptions = True  # or one in a callback would end paho's thread
        if broker.tls:
            try:
                client.tls_set_context(ssl.create_default_context(cadata=broker.ca))
            except (ssl.SSLError, ValueError, TypeError) as error:
                raise MacegateError(
                    "The broker's CA is not a PEM certificate; copy it again."
                ) from error
        if will:
            client.will_set(*will, qos=1, retain=True)
        client.on_socket_open = self._on_socket_open
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message

    def __enter__(self) -> Self:
        self._client.connect_async(self._broker.host, self._broker.port, _KEEPALIVE_SECONDS)
        self._client.loop_start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._will:  # a broker drops the will of a client that says goodbye
            self.publish(*self._will, qos=1, retain=True)
        self.flush(2)
        self._client.disconnect()
        stopping = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(1)  # it may be stuck in a connection attempt

    def wait_connected(self, timeout: float) -> bool:
        """Wait for the first attempt to succeed or fail. If it failed, ``problem`` says why."""
        self._answered.wait(timeout)
        return self.problem is None

    def publish(self, topic: str, payload: bytes, *, qos: int = 0, retain: bool = False) -> bool:
        """Send now or never: paho would keep a QoS 1 message through an outage."""
        if self.problem is not None:
            return False
        self._last_sent = self._client.publish(topic, payload, qos, retain)
        return not self._last_sent.rc

    def flush(self, timeout: float) -> bool:
        """Whether all that was published has reached the broker."""
        try:
            if self._last_sent is not None:
                self._last_sent.wait_for_publish(timeout)
                return self._last_sent.is_published()
        except (RuntimeError, ValueError):
            return False
        return True

    def subscribe(self, topic: str) -> None:
        self._topics.add(topic)
        self._client.subscribe(topic, qos=1)

    def unsubscribe(self, topic: str) -> None:
        self._topics.discard(topic)
        self._client.unsubscribe(topic)

    def receive(self, timeout: float = 0) -> Iterator[Message]:
        """The messages that are waiting, after at most ``timeout`` seconds for a first one."""
        with contextlib.suppress(queue.Empty):
            yield self._inbox.get(timeout=timeout)
            for _ in range(self._inbox.qsize()):
                yield self._inbox.get_nowait()

    def _describe(self, fault: str, remedy: str = "check its address, and that it runs") -> str:
        return f"The broker at {self._broker.url} {fault}; {remedy}."

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self._answered.set()

    def _on_socket_open(self, _client: Client, _data: None, sock: Any) -> None:  # noqa: ANN401
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(
        self, client: Client, _data: None, _flags: object, reason: ReasonCode, _properties: object
    ) -> None:
        if reason.is_failure:
            self._fail(self._describe(f"refused us ({reason})", "check the account and password"))
            return
        if topics := list(self._topics):
            client.subscribe([(topic, 1) for topic in sorted(topics)])
        self.problem = None
        self.connections += 1
        self._answered.set()

    def _on_connect_fail(self, *_: object) -> None:
        error = sys.exception()  # paho calls this while it handles the error, and passes nothing
        if isinstance(error, ssl.SSLCertVerificationError):
            fault = f"is not trusted ({error.verify_message.rstrip('.')})"
            self._fail(
                self._describe(fault, "check the CA, the name in the address, and the clock")
            )
        else:
            self._fail(
                self._describe(f"cannot be reached ({getattr(error, 'strerror', None) or error})")
            )

    def _on_disconnect(self, *_: object) -> None:
        if self.problem is None or not self._answered.is_set():
            self._fail(self._describe("closed the connection"))

    def _on_message(self, _client: Client, _data: None, message: MQTTMessage) -> None:
        # amqtt hands a new client the retained messages of other clients' topics.
        asked_for = any(topic_matches_sub(topic, message.topic) for topic in list(self._topics))
        if asked_for and 0 < len(message.payload) <= MAX_PAYLOAD:
            with contextlib.suppress(queue.Full):
                payload, retained = bytes(message.payload), bool(message.retain)
                self._inbox.put_nowait(Message(message.topic, payload, retained, time.monotonic()))
