"""Print "unlock" for each genuine, fresh accept: python check_decisions.py lock.toml"""

import json
import secrets
import ssl
import sys
import time
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTMessage

config = tomllib.loads(Path(sys.argv[1]).read_text())
door, broker, address = config["door"], config["broker"], urlsplit(config["broker"]["url"])
key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(config["door_public_key"]))
issued: dict[str, float] = {}


def on_message(_client: Client, _data: None, message: MQTTMessage) -> None:
    body, _, tail = message.payload.rpartition(b',"signature":"')
    try:
        key.verify(bytes.fromhex(tail[:-2].decode()), body + b"}")
    except (InvalidSignature, ValueError):
        return
    said = json.loads(body + b"}")
    if not message.retain and said.get("decision") == "accept" and said["door"] == door:
        since = issued.pop(said["nonce"], None)  # taken out, so that it counts once
        if since is not None and time.monotonic() - since < 2:
            print("unlock", said["id"], flush=True)


client = Client(CallbackAPIVersion.VERSION2)
client.username_pw_set(broker.get("username"), broker.get("password"))
if address.scheme == "mqtts":
    client.tls_set_context(ssl.create_default_context(cadata=broker.get("ca")))
client.on_connect = lambda *_: client.subscribe(f"macegate/{door}/decision")
client.on_message = on_message
client.connect_async(
    address.hostname, address.port or (8883 if address.scheme == "mqtts" else 1883)
)
client.loop_start()
while True:
    nonce = secrets.token_hex(16)
    issued[nonce] = time.monotonic()
    client.publish(f"macegate/{door}/challenge", json.dumps({"nonce": nonce}))
    for old in list(issued)[:-2]:
        issued.pop(old, None)
    time.sleep(1)
