"""A resident's rules as they may leave the hub: with no camera login, no key in an address, and no secret."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from insension_hub.messages import addresses
from insension_hub.messages.words import word
from insension_hub.rules.folder import Written

_SOURCES = ("cameras", "microphones")
_LOGIN = ("username", "password")
_SENT = ("data", "payload", "undo_payload")
_COMMENTED = re.compile(r"(?<!\S)#.*")
_ADDRESS = re.compile(r"""\w+://[^\s'",}]+""")
Path = tuple[str, ...]


def values(written: Written) -> Any:
    return _cleaned(written.values, (), frozenset(written.secrets))


def text(own: str) -> str:
    """The file as it was written. A `!secret` holds no secret, so it stays. Comments may hold old addresses."""
    changes = {
        (node.start_mark.index, node.end_mark.index): _spelled(cleaned, node.style)
        for node, path in _scalars(yaml.compose(own, yaml.BaseLoader), ())
        if node.tag != "!secret" and (cleaned := _cleaned(node.value, path, frozenset())) != node.value
    }
    for (start, end), spelled in sorted(changes.items(), reverse=True):
        own = own[:start] + spelled + own[end:]
    return _COMMENTED.sub(_without_keys, addresses.without_logins(own))


def _without_keys(comment: re.Match[str]) -> str:
    return _ADDRESS.sub(lambda address: addresses.without_keys(address[0]), comment[0])


def _cleaned(value: Any, path: Path, secrets: frozenset[str]) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(each, (*path, word(key)), secrets) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each, path, secrets) for each in value]
    if path[:1] and path[0] in _SOURCES and path[-1] in _LOGIN and len(path) == 3:
        return None
    if path[:1] and path[0] in _SOURCES and path[2:] in ((), ("source",)) and isinstance(value, str):
        is_address = addresses.is_network_address(value)
        return addresses.host_only(value) if is_address and value in secrets else addresses.without_keys(value)
    return addresses.redacted(value, secrets if len(path) > 2 and path[2] in _SENT else frozenset())


def _scalars(node: yaml.Node | None, path: Path) -> Iterator[tuple[yaml.ScalarNode, Path]]:
    if isinstance(node, yaml.ScalarNode):
        yield node, path
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _scalars(value, (*path, word(str(key.value))))
    elif node is not None:
        for item in node.value:
            yield from _scalars(item, path)


def _spelled(value: str | None, style: str | None) -> str:
    return "'" + value.replace("'", "''") + "'" if value and style == "'" else json.dumps(value, ensure_ascii=False)
