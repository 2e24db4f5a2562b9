"""YAML as people mean it, with the file and line of every value kept for error messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from insension_hub.errors import HubError
from insension_hub.messages.phrases import Phrase, joined, phrase, phrase_of, verbatim
from insension_hub.messages.words import word

MAX_BYTES = 512 * 1024
MAX_DEPTH = 20
MAX_VALUES = 50_000
SECRETS = "secrets.yaml"

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14})(\.\d+)?|\.\d+")
_FIXES = {
    "missing": phrase("is missing. Add it"),
    "model_type": phrase("should be a set of `key: value` lines"),
    "dict_type": phrase("should be a set of `key: value` lines"),
    "tuple_type": phrase("should be a list, with a `-` before each item"),
    "string_type": phrase("should be text. Put it in quotes"),
    "bool_parsing": phrase("should be true or false"),
}

ModelT = TypeVar("ModelT", bound=BaseModel)


@dataclass(frozen=True)
class Mistake:
    file: Path
    line: int
    path: tuple[str | int, ...]
    what: Phrase
    follows_the_key: bool = False
    """It reads as the rest of a sentence that starts with the key."""

    @property
    def said(self) -> Phrase:
        key = ".".join(step for step in self.path if isinstance(step, str)) or phrase("the file")
        return joined([key, self.what], " " if self.follows_the_key else ": ")


class InvalidError(HubError):
    def __init__(self, mistakes: list[Mistake]) -> None:
        super().__init__(joined((joined([f"{each.file}:{each.line}:", each.said]) for each in mistakes), "\n"))
        self.mistakes = mistakes


@dataclass(frozen=True)
class Node:
    """A mapping of nodes, a list of nodes or a plain value, and where it was written."""

    value: Any
    file: Path
    line: int
    is_secret: bool = False

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def secrets(self) -> Iterator[str]:
        """The texts that came from `!secret`."""
        children = self.value.values() if isinstance(self.value, dict) else self.value
        if not isinstance(self.value, dict | list):
            yield from [self.value] if self.is_secret and isinstance(self.value, str) else ()
            return
        for child in children:
            yield from replace(child, is_secret=child.is_secret or self.is_secret).secrets()

    def find(self, path: Iterable[str | int]) -> "Node":
        """The deepest node along a path."""
        node = self
        for step in path:
            if isinstance(node.value, dict):
                node = next((child for key, child in node.value.items() if word(key) == word(str(step))), node)
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
        return node

    def validate(self, model: type[ModelT]) -> ModelT:
        try:
            return model.model_validate(self.plain())
        except ValidationError as error:
            raise InvalidError([self._explain(each) for each in error.errors()[:10]]) from None

    def _explain(self, error: ErrorDetails) -> Mistake:
        cause = error.get("ctx", {}).get("error")
        path = (*error["loc"], *getattr(cause, "path", ()))
        node = self.find(path)
        fix = _FIXES.get(error["type"]) or verbatim(error["msg"].removeprefix("Input "))
        return Mistake(node.file, node.line, path, phrase_of(cause) if cause else fix, follows_the_key=not cause)


def read(path: Path) -> Node:
    try:
        with path.open("rb") as file:
            return parse(path, file.read(MAX_BYTES + 1))
    except OSError as error:
        raise HubError(f"{path}: {error.strerror}. Check the path and its permissions") from None


def parse(path: Path, raw: bytes) -> Node:
    """Unquoted `on`, `no` and `22:30` stay text, and a repeated key is an error."""
    try:
        if len(raw) > MAX_BYTES:
            raise HubError(f"{path}:1: the file is larger than {MAX_BYTES // 1024} KB. Is it the right one?")
        root = yaml.compose(raw, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise HubError(_syntax_error(path, error, raw)) from None
    except yaml.reader.ReaderError as error:
        line = raw.count(b"\n", 0, error.position) + 1
        raise HubError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8") from None
    except RecursionError:
        raise HubError(f"{path}:1: nested more than {MAX_DEPTH} levels deep. Check the brackets") from None
    node = Node(None, path, 1) if root is None else _Builder(path).build(root, 0)
    return replace(node, value={}) if node.value is None else node


def _syntax_error(path: Path, error: yaml.MarkedYAMLError, raw: bytes) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    begun = error.context_mark.line + 1 if error.context_mark else line
    where = f" in what begins on line {begun}" if begun != line else ""
    tab = "\\t" in str(error.problem)
    fix = "Indent with spaces, not tabs" if tab else "Check the indentation, and that brackets and quotes are closed"
    if (pasted := raw.find("\N{NO-BREAK SPACE}".encode())) >= 0:
        pasted_line = raw.count(b"\n", 0, pasted) + 1
        fix += f". Line {pasted_line} has a no-break space, as pasted text often does: type a space in its place"
    return f"{path}:{line}: {error.problem}{where}. {fix}"


class _Builder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._count = 0

    def build(self, source: yaml.Node, depth: int) -> Node:
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_VALUES:
            raise self._error(source, f"more than {MAX_DEPTH} levels or {MAX_VALUES} values. Check the aliases")
        value: Any
        if source.tag == "!secret":
            value = self._secret(source)
        elif not source.tag.startswith("tag:yaml.org,2002:") or "python" in source.tag:
            raise self._error(source, f"{source.tag} is not supported. The only tag is !secret")
        elif isinstance(source, yaml.MappingNode):
            value = self._mapping(source, depth + 1)
        elif isinstance(source, yaml.ScalarNode):
            value = source.value if source.style else _scalar(source.value)
        else:
            value = [self.build(item, depth + 1) for item in source.value]
        return Node(value, self._path, source.start_mark.line + 1, source.tag == "!secret")

    def _mapping(self, source: yaml.MappingNode, depth: int) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        lines: dict[str, int] = {}
        for key, value in source.value:
            node = replace(self.build(value, depth), line=key.start_mark.line + 1)
            if not isinstance(key.value, str):
                raise self._error(key, "a key must be a single word. Put text with brackets in quotes")
            if key.value == "<<" and isinstance(node.value, dict):
                merged |= node.value
            elif word(key.value) in lines:
                raise self._error(key, f"`{key.value}` is already set on line {lines[word(key.value)]}. Remove one")
            else:
                own[key.value], lines[word(key.value)] = node, node.line
        return merged | own

    def _secret(self, source: yaml.Node) -> Any:
        folder = self._path.absolute().parent
        for file in (folder / SECRETS, folder.parent / SECRETS):
            if self._path.name != SECRETS and file.is_file():
                secrets = read(file).value
                if isinstance(secrets, dict) and str(source.value) in secrets:
                    return secrets[source.value].value
        raise self._error(source, f"there is no secret `{source.value}`. Add it to {folder / SECRETS}")

    def _error(self, source: yaml.Node, text: str) -> HubError:
        return HubError(f"{self._path}:{source.start_mark.line + 1}: {text}")


def _scalar(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return text
