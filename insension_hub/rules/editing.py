"""Changing one part of a rules file and leaving every other character, comments included, as it was written."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.rules import document

Key = str | int


def rewritten(file: Path, text: str, wanted: dict[str, Any]) -> str:
    """The text that reads as `wanted`, by the fewest changes. What does not change keeps its `!secret`."""
    return _checked(file, text, wanted, lambda text: _change(text, (), _values(file, text), wanted))


def moved_up(file: Path, text: str, section: str, place: int) -> str:
    """The text with one entry of a section before its neighbour. Each takes its comments along."""
    wanted = _values(file, text)
    if isinstance(entries := wanted[section], list):
        entries.insert(place - 1, entries.pop(place))

    def swap(text: str) -> str:
        parent = _find(text, (section,))[1]
        (start, middle), (resumes, end) = (_extent(text, parent, each) for each in (place - 1, place))
        return text[:start] + text[resumes:end] + text[middle:resumes] + text[start:middle] + text[end:]

    return _checked(file, text, wanted, swap)


def _values(file: Path, text: str) -> dict[str, Any]:
    return dict(document.parse(file, text.encode()).plain())


def _checked(file: Path, text: str, wanted: dict[str, Any], edit: Callable[[str], str]) -> str:
    with suppress(HubError, LookupError, yaml.YAMLError):
        if _values(file, edited := edit(text.replace("\r\n", "\n"))) == wanted:
            return edited.replace("\n", "\r\n") if "\r\n" in text else edited
    raise HubError(
        phrase(
            "{file}: this part is shared through an alias or laid out unusually. Change it in the file itself",
            file=file,
        )
    )


def _change(text: str, path: tuple[Key, ...], old: Any, new: Any) -> str:
    if old == new:
        return text
    if isinstance(old, dict) and isinstance(new, dict) and ((old and new) or not path):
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
        if first == len(old):
            return _change(_add(text, path, None, new[first]), path, new[: first + 1], new)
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
        return _spliced(text, text.index(":", _end(name)) + 1, _end(node), " " + _flow(new))
    return _spliced(text, node.start_mark.index, _end(node), _flow(new))


def _spliced(text: str, start: int, end: int, new: str = "") -> str:
    """Comments in what is replaced go on lines of their own above it."""
    tokens: list[Any] = list(yaml.scan(text, yaml.BaseLoader))
    gaps = ((one.end_mark.index, other.start_mark.index) for one, other in pairwise(tokens))
    comments = [each for left, right in gaps for each in re.findall("#.*", text[max(left, start) : min(right, end)])]
    line = _line_start(text, start)
    indent = re.split("[^ ]", text[line:], maxsplit=1)[0]
    return text[:line] + "".join(f"{indent}{comment}\n" for comment in comments) + text[line:start] + new + text[end:]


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
    parent: Any = _find(text, path)[1]
    item = _flow(value) if key is None else f"{_flow(key)}: {_flow(value)}"
    if _is_flow(parent):
        at = _end(_last(parent)) if parent.value else parent.start_mark.index + 1
        return f"{text[:at]}{', ' * bool(parent.value)}{item}{text[at:]}"
    if not path and key and value and isinstance(value, list | dict):
        lines = (
            [f"- {_flow(v)}" for v in value]
            if isinstance(value, list)
            else [f"{_flow(k)}: {_flow(v)}" for k, v in value.items()]
        )
        item = f"\n{key}:" + "".join(f"\n  {line}" for line in lines)
    if parent is None:
        return f"{text}\n{item}\n".lstrip("\n")
    last = parent.value[-1]
    column = (
        last[0].start_mark.column
        if key
        else text.rindex("-", 0, last.start_mark.index) - _line_start(text, text.rindex("-", 0, last.start_mark.index))
    )
    at = _line_end(text, _end(parent))
    return f"{text[:at]}\n{' ' * column}{'- ' * (key is None)}{item}{text[at:]}"


def _remove(text: str, path: tuple[Key, ...], key: Key) -> str:
    """A whole entry takes its own comments with it, since they would mislead above the next. Others stay."""
    parent, (name, node) = _find(text, path)[1], _find(text, (*path, key))
    starts = [(item[0] if name else item).start_mark.index for item in parent.value]
    start, end = (name or node).start_mark.index, _end(node)
    place = starts.index(start)
    if _is_flow(parent) and place:
        return _spliced(text, _extent(text, parent, place - 1)[1], end)
    if _is_flow(parent) or (name and text[_line_start(text, start) : start].strip()):
        return _spliced(text, start, (*starts, end)[1])
    if name is None or (len(path) < 2 and isinstance(node, yaml.CollectionNode) and (path or place)):
        start, end = _extent(text, parent, place)
        return text[:start] + text[end + 1 :]
    return _spliced(text, _line_start(text, start), _line_end(text, end) + 1)


def _extent(text: str, parent: yaml.Node, place: int) -> tuple[int, int]:
    """Of one entry. In a block, that is its whole lines and the comments directly above, less any old entry."""
    entry = parent.value[place]
    name, node = entry if isinstance(parent, yaml.MappingNode) else (None, entry)
    start = (name or node).start_mark.index
    if _is_flow(parent):
        return start, _end(node)
    start = _line_start(text, start if name else text.rindex("-", 0, start))
    indent = len(text[start:]) - len(text[start:].lstrip(" "))
    while start and re.match(f" {{0,{indent}}}#(?! *- )", text[(above := _line_start(text, start - 1)) : start]):
        start = above
    return start, _line_end(text, _end(node))


def _is_flow(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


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
    if isinstance(node, yaml.ScalarNode) and node.style in ("|", ">"):
        return len(str(node.end_mark.buffer)[: node.end_mark.index].rstrip())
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
