"""Changing one part of a rules file and leaving every other character, comments included, as it was written."""

import json
import math
from pathlib import Path
from typing import Any

import yaml

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.rules import document

Key = str | int


def rewritten(file: Path, text: str, wanted: dict[str, Any]) -> str:
    """The text that reads as `wanted`, by the fewest changes. What does not change keeps its `!secret`."""
    crlf, text = "\r\n" in text, text.replace("\r\n", "\n")
    try:
        text = _change(text, (), document.parse(file, text.encode()).plain(), wanted)
        if document.parse(file, text.encode()).plain() == wanted:
            return text.replace("\n", "\r\n") if crlf else text
    except (HubError, LookupError, yaml.YAMLError):
        pass
    raise HubError(
        phrase(
            "{file}: this part is shared through an alias or laid out unusually. Change it in the file itself",
            file=file,
        )
    )


def _change(text: str, path: tuple[Key, ...], old: Any, new: Any) -> str:
    if old == new:
        return text
    if isinstance(old, dict) and isinstance(new, dict) and (old or not path) and new:
        text, old = _renamed(text, path, old, new)
        for key, value in new.items():
            text = _change(text, (*path, key), old[key], value) if key in old else _add(text, path, key, value)
        for key in old.keys() - new.keys():
            text = _remove(text, path, key)
        return text
    if isinstance(old, list) and isinstance(new, list) and old and new:
        first = next(
            (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), min(len(old), len(new))
        )
        if new[:-1] == old:
            return _add(text, path, None, new[-1])
        if old[:first] + old[first + 1 :] == new:
            return _remove(text, path, first)
        if len(old) == len(new):
            for place, (one, other) in enumerate(zip(old, new, strict=True)):
                text = _change(text, (*path, place), one, other)
            return text
    name, node = _find(text, path)
    if node.tag == "!secret" and isinstance(new, dict) and new.get("source") == old:
        start, end = node.start_mark.index, _end(node)
        return _change(f"{text[:start]}{{source: {text[start:end]}}}{text[end:]}", path, {"source": old}, new)
    if name and (node.start_mark.line > name.start_mark.line or node.start_mark.index == _end(node)):
        return text[: text.index(":", _end(name)) + 1] + " " + _flow(new) + text[_end(node) :]
    return text[: node.start_mark.index] + _flow(new) + text[_end(node) :]


def _renamed(text: str, path: tuple[Key, ...], old: dict[str, Any], new: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """One key that stands in the place of another is a rename, which keeps the value as it was written."""
    differing = [(one, other) for one, other in zip(old, new, strict=False) if one != other]
    if len(old) != len(new) or len(differing) != 1:
        return text, old
    [(before, after)] = differing
    name = _find(text, (*path, before))[0]
    assert name is not None
    return text[: name.start_mark.index] + _flow(after) + text[_end(name) :], dict(zip(new, old.values(), strict=True))


def _add(text: str, path: tuple[Key, ...], key: str | None, value: Any) -> str:
    parent = _find(text, path)[1]
    item = _flow(value) if key is None else f"{_flow(key)}: {_flow(value)}"
    if isinstance(parent, yaml.CollectionNode) and parent.flow_style:
        at = _end(_last(parent)) if parent.value else parent.start_mark.index + 1
        return f"{text[:at]}{', ' * bool(parent.value)}{item}{text[at:]}"
    if not path and key and value and isinstance(value, list | dict):
        lines = (
            [f"- {_flow(v)}" for v in value]
            if isinstance(value, list)
            else [f"{_flow(k)}: {_flow(v)}" for k, v in value.items()]
        )
        item = f"\n{key}:" + "".join(f"\n  {line}" for line in lines)
    last = parent.value[-1]
    column = (
        last[0].start_mark.column
        if key
        else text.rindex("-", 0, last.start_mark.index) - _line_start(text, text.rindex("-", 0, last.start_mark.index))
    )
    at = _line_end(text, _end(parent))
    return f"{text[:at]}\n{' ' * column}{'- ' * (key is None)}{item}{text[at:]}"


def _remove(text: str, path: tuple[Key, ...], key: Key) -> str:
    parent, (name, node) = _find(text, path)[1], _find(text, (*path, key))
    starts = [(item[0] if name else item).start_mark.index for item in parent.value]
    start, end = (name or node).start_mark.index, _end(node)
    place = starts.index(start)
    flow = isinstance(parent, yaml.CollectionNode) and parent.flow_style
    if flow and place:
        return text[: _end(parent.value[place - 1][1] if name else parent.value[place - 1])] + text[end:]
    if flow or (name and text[_line_start(text, start) : start].strip()):
        return text[:start] + text[starts[1] :]
    first = start if name else text.rindex("-", 0, start)
    return text[: _line_start(text, first)] + text[_line_end(text, end) + 1 :]


def _find(text: str, path: tuple[Key, ...]) -> tuple[yaml.Node | None, yaml.Node]:
    """The key, if it has one, and the value."""
    name = None
    node: Any = yaml.compose(text, yaml.BaseLoader)
    for step in path:
        name, node = (
            (None, node.value[step]) if isinstance(step, int) else {k.value: (k, v) for k, v in node.value}[step]
        )
    return name, node


def _last(parent: yaml.Node) -> yaml.Node:
    last = parent.value[-1]
    return last[1] if isinstance(parent, yaml.MappingNode) else last  # type: ignore[no-any-return]


def _end(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    block = isinstance(node, yaml.CollectionNode) and not node.flow_style
    return _end(_last(node)) if block else int(node.end_mark.index)


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    return at - 1 if text[at - 1] == "\n" else len(text) if "\n" not in text[at:] else text.index("\n", at)


def _flow(value: Any) -> str:
    if isinstance(value, str) and not value.isprintable():
        return json.dumps(value)
    listed = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
    return listed.strip()[1:-1]
