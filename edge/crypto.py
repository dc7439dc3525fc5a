"""Signing (Ed25519) and sealing (ChaCha20-Poly1305). Every key is 32 bytes, written in hex."""

import secrets
from typing import Annotated

from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from pydantic import Field

from edge.errors import MacegateError

Key = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$", repr=False)]

_NONCE = 12
_OPEN, _CLOSE = b',"signature":"', b'"}'
_TRAILER = len(_OPEN) + 128 + len(_CLOSE)


def new_key() -> str:
    return secrets.token_hex(32)


def public_key(private: str) -> str:
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(private))
    return key.public_key().public_bytes_raw().hex()


def sign(json_object: bytes, private: str) -> bytes:
    """Add a last member, ``signature``, which covers the object's bytes as they were before."""
    signature = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(private)).sign(json_object)
    return json_object[:-1] + _trailer(signature)


def _trailer(signature: bytes) -> bytes:
    return _OPEN + signature.hex().encode() + _CLOSE


def verified(signed: bytes, public: str, what: str) -> bytes:
    """The JSON object that was signed."""
    json_object, trailer = signed[:-_TRAILER] + b"}", signed[-_TRAILER:]
    try:
        signature = bytes.fromhex(trailer[len(_OPEN) : -len(_CLOSE)].decode())
        if trailer != _trailer(signature):  # one spelling only, so that no copy looks new
            raise InvalidSignature
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public)).verify(signature, json_object)
    except (InvalidSignature, ValueError):
        raise MacegateError(f"{what} is damaged, or was signed with another key.") from None
    return json_object


def seal(plain: bytes, key: str, topic: str) -> bytes:
    """Encrypt for one topic: on any other, the result does not open."""
    nonce = secrets.token_bytes(_NONCE)
    return nonce + ChaCha20Poly1305(bytes.fromhex(key)).encrypt(nonce, plain, topic.encode())


def unseal(sealed: bytes, key: str, topic: str) -> bytes:
    cipher = ChaCha20Poly1305(bytes.fromhex(key))
    try:
        return cipher.decrypt(sealed[:_NONCE], sealed[_NONCE:], topic.encode())
    except (InvalidTag, ValueError):
        raise MacegateError(
            f"The message on {topic} is damaged, or was sealed with another key; push again, "
            "or give the door the folder from the latest `macegate door add`."
        ) from None
