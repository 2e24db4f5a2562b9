"""The logins that managers have made on the page. Only a hash of each password is kept."""

import hashlib
import secrets
from pathlib import Path

from msgspec import DecodeError, Struct, json

from insension_hub.rules import folder

FILE = "logins.json"


class MadeLogin(Struct, frozen=True):
    salt: str
    hashed: str
    manager: bool

    @classmethod
    def of(cls, password: str, *, manager: bool) -> "MadeLogin":
        salt = secrets.token_hex(16)
        return cls(salt, hashed(password, salt), manager)


def hashed(password: str, salt: str) -> str:
    return hashlib.scrypt(password.encode(errors="replace"), salt=salt.encode(), n=2**14, r=8, p=1).hex()


def load(data: Path) -> dict[str, MadeLogin]:
    """A damaged file locks these logins out, and stops nobody's care."""
    try:
        return json.decode((data / FILE).read_bytes(), type=dict[str, MadeLogin])
    except (OSError, DecodeError):
        return {}


def save(data: Path, logins: dict[str, MadeLogin]) -> None:
    folder.save(data / FILE, json.encode(logins).decode())
