"""A folder of rules: one file a resident, and `_shared.yaml` for what they have in common."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import Struct
from pydantic import ValidationError

from insension_hub.errors import HubError
from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.messages.words import word
from insension_hub.rules import document
from insension_hub.rules.document import Node
from insension_hub.rules.resident import Rules

SHARED = "_shared"
ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


class Written(Struct, frozen=True):
    """The plain data behind a resident's rules, from which they can be made again."""

    values: dict[str, Any]
    secrets: tuple[str, ...] = ()

    def rules(self) -> Rules:
        return Rules.with_secrets(Rules.model_validate(self.values), self.secrets)


@dataclass
class Folder:
    """Each resident's rules or, failing that, what is wrong with them."""

    rules: dict[str, Rules] = field(default_factory=dict)
    written: dict[str, Written] = field(default_factory=dict)
    errors: dict[str, Phrase] = field(default_factory=dict)

    @property
    def messages(self) -> list[str]:
        """A mistake in the shared file is told once, though it stops everyone's rules."""
        return list(dict.fromkeys(map(str, self.errors.values())))


def yaml_files(folder: Path) -> list[Path]:
    try:
        return sorted(p for p in folder.iterdir() if p.suffix.lower() in (".yaml", ".yml") and p.name[0] not in ".~#")
    except OSError as error:
        raise HubError(f"{folder}: {error.strerror}. Give the folder that holds one YAML file a resident") from None


def load(folder: Path) -> Folder:
    """Read every resident. One bad file leaves the others as they are."""
    result = Folder()
    files = yaml_files(folder)
    nodes: dict[str, Node] = {}
    for path in filter(_is_a_resident, files):
        resident = path.stem.lower()
        with _noting_mistakes(result, resident, path):
            if not ID.fullmatch(resident):
                raise HubError(f"{path}:1: the file's name is the resident's id. Use only a-z, 0-9, _ and -")
            if word(resident) in map(word, (*nodes, *result.errors)):
                raise HubError(f"{path}:1: another file already has the id `{resident}`. Remove or rename one")
            nodes[resident] = _with_shared(files, document.read(path))
    for resident, node in nodes.items():
        with _noting_mistakes(result, resident, node.file):
            result.rules[resident], result.written[resident] = _validated(node, nodes.values())
    return result


@contextmanager
def _noting_mistakes(result: Folder, resident: str, path: Path) -> Iterator[None]:
    try:
        yield
    except HubError as error:
        result.errors[resident] = phrase_of(error)
    except Exception as error:  # noqa: BLE001 - no value in one file may stop the others
        result.errors[resident] = phrase("{path}:1: a value cannot be used ({error})", path=path, error=repr(error))


def _is_a_resident(path: Path) -> bool:
    return not path.name.startswith("_") and path.name != document.SECRETS


def read_one(path: Path, text: str) -> tuple[Rules, Written]:
    """What a text would mean as this file."""
    files = yaml_files(path.parent)
    node, others = _with_shared(files, document.parse(path, text.encode())), []
    for other in filter(_is_a_resident, files) if _room_of(node) else ():
        with suppress(HubError):
            others += [document.read(other)] if other != path else []
    return _validated(node, others)


def read_with(path: Path, text: str, residents: Iterable[str]) -> dict[str, Rules]:
    """What these residents' rules would be with this text in one file: that of one of them, or the shared one."""
    changed, nodes = document.parse(path, text.encode()), {}
    for resident in residents:
        with suppress(HubError):
            file = file_of(path.parent, resident)
            nodes[resident] = changed if file == path else document.read(file)
    nodes, files = nodes or {"": document.parse(path, b"name: anyone")}, yaml_files(path.parent)
    is_shared = path.stem.lower() == SHARED
    joined = {name: _join(node, changed) if is_shared else _with_shared(files, node) for name, node in nodes.items()}
    return {resident: _validated(node, joined.values())[0] for resident, node in joined.items()}


def file_of(folder: Path, resident: str) -> Path:
    return next((path for path in yaml_files(folder) if path.stem.lower() == resident), folder / f"{resident}.yaml")


def removed_file(folder: Path, resident: str) -> Path:
    """Where her rules are kept once she is no longer watched."""
    return folder / f"_removed_{resident}.yaml"


def save(path: Path, text: str) -> None:
    """Whole or not at all, and with the permissions that the file had."""
    partial = path.with_name(f".{path.name}.new")
    try:
        with partial.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        partial.chmod(path.stat().st_mode if path.exists() else 0o640)
        partial.replace(path)
    except OSError as error:
        raise HubError(f"{path}: {error.strerror}. Check the folder's permissions and free space") from None


def _with_shared(files: list[Path], node: Node) -> Node:
    for common in (path for path in files if path.stem.lower() == SHARED):
        node = _join(node, document.read(common))
    return node


def _validated(node: Node, everyone: Iterable[Node]) -> tuple[Rules, Written]:
    """With her roommates' readings. A reading with a mistake is its own file's affair, and is left out."""
    room = _room_of(node)
    for other in (other for other in everyone if room and other is not node and _room_of(other) == room):
        theirs = other.find(["room"])
        if theirs is not other and isinstance(theirs.value, dict):
            good = {name: sensor for name, sensor in theirs.value.items() if _is_a_sensor(name, sensor)}
            node = _join(node, replace(other, value={"room": replace(theirs, value=good)}))
    written = Written(node.plain(), tuple(node.secrets()))
    return Rules.with_secrets(node.validate(Rules), written.secrets), written


def _is_a_sensor(name: str, sensor: Node) -> bool:
    try:
        return bool(Rules.model_validate({"name": name, "room": {name: sensor.plain()}}))
    except ValidationError:
        return False


def _room_of(node: Node) -> str | None:
    found = node.find(["lives_in"])
    return None if found is node or found.value is None else word(str(found.value))


def _join(own: Node, shared: Node) -> Node:
    """Her own entries come first, and replace shared ones of the same name."""
    if not isinstance(shared.value, dict) or "name" in map(word, shared.value):
        raise HubError(f"{shared.file}:{shared.line}: expected sections such as `carers:`, and no `name`")
    if not isinstance(own.value, dict):
        return own
    sections = {word(key): node for key, node in own.value.items() if node.value is not None}
    for key, common in shared.value.items():
        mine = sections.setdefault(word(key), common)
        if isinstance(mine.value, dict) and isinstance(common.value, dict):
            taken = set(map(word, mine.value))
            extra = {name: node for name, node in common.value.items() if word(name) not in taken}
            sections[word(key)] = replace(mine, value=mine.value | extra)
        elif mine is not common and isinstance(mine.value, list) and isinstance(common.value, list):
            taken = set(map(_identity, mine.value))
            others = [node for node in common.value if _identity(node) not in taken]
            sections[word(key)] = replace(mine, value=mine.value + others)
    return replace(own, value=sections)


def _identity(item: Node) -> str:
    return word(str(item.find(["name"]).plain()))
