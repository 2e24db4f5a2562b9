"""Addresses as people paste them: finding the login in one, and showing one without its secrets."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase

_HOST = re.compile(r"(?:\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::\d{1,5})?(?=[/?]|$)")
_PART_OF_A_QUERY = re.compile(r"/.*[?&]\w+=")
_PLAIN_PATH = re.compile(r"(/([A-Za-z]?[a-z]{0,11}\d{0,3}(\.[a-z]\w{1,3})?))*")
_SECRET_PARAMETER = re.compile(r"(?i)\b([\w-]*(?:pass(?:word|wd)?|pwd|token|key|secret|auth|sig\w*))=[^&\s'\"]+")
_LOGIN = re.compile(r"://[^\s'\"]*@")


class AmbiguousAddressError(HubError):
    pass


class Address(NamedTuple):
    scheme: str
    host: str
    """With its port."""
    rest: str
    username: str = ""
    password: str = ""

    @property
    def url(self) -> str:
        login = f"{quote(self.username, safe='')}:{quote(self.password, safe='')}@"
        return f"{self.scheme}://{login if self.username or self.password else ''}{self.host}{self.rest}"


def is_network_address(text: str) -> bool:
    return re.match(r"\w+://", text) is not None


def parse(text: str) -> Address:
    """A password may hold `#`, `@`, `/` or `?` as it was typed, as long as the address can be read in only one way."""
    scheme, _, rest = text.strip().partition("://")
    readings = []
    for start in (0, *(at.end() for at in re.finditer("@", rest))):
        username, _, password = rest[: max(0, start - 1)].partition(":")
        host = _HOST.match(rest, start)
        if host and not re.search("[/?]", username):
            readings.append(Address(scheme.lower(), host[0], rest[host.end() :], unquote(username), unquote(password)))
    likely = [reading for reading in readings if not _PART_OF_A_QUERY.search(reading.password)] or readings
    if len(likely) > 1:
        raise AmbiguousAddressError(
            phrase(
                "It is not clear where the password ends, as the address has `@` after `/` or `?`. "
                "Give `username` and `password` as keys of their own, or write an `@` in the path as %40"
            )
        )
    if not likely:
        raise AmbiguousAddressError(phrase("The address has no host. Write it like rtsp://192.168.1.20:554/stream"))
    return likely[0]


def host_only(text: str) -> str:
    """Cameras take secrets before the host, in the query and even in the path, so only the host may be shown."""
    scheme, separator, rest = text.partition("://")
    if not separator:
        return re.split("[/?#]", text.rpartition("@")[2])[0] if re.search("[@=]", text) else text
    try:
        return f"{scheme}://{parse(text).host}"
    except AmbiguousAddressError:
        return f"{scheme}://" + re.split(r"[/?#]|:(?!\d+(?:[/?]|$))", rest.rpartition("@")[2])[0]


def without_keys(source: str) -> str:
    """A camera's address with no login, and with its path only if that is too plain to be a key."""
    try:
        rest = parse(source).rest if is_network_address(source) else ""
    except AmbiguousAddressError:
        rest = ""
    return host_only(source) + (rest if _PLAIN_PATH.fullmatch(rest) else "")


def without_logins(text: str) -> str:
    """Any text, less the logins and keys of the addresses in it."""
    return _SECRET_PARAMETER.sub(r"\1=", _LOGIN.sub("://", text))


def redacted(value: Any, secrets: frozenset[str] = frozenset()) -> Any:
    """Data that may be shown to others: no text from `secrets`, and no login or key in an address."""
    if isinstance(value, dict):
        return {key: redacted(each, secrets) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(each, secrets) for each in value]
    if not isinstance(value, str):
        return value
    if value in secrets:
        return host_only(value) if is_network_address(value) else "secret"
    return without_logins(value)
