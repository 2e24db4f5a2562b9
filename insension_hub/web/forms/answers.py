"""From what is written to a form's fields, and from the fields back to YAML values."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from insension_hub.errors import HubError
from insension_hub.messages.phrases import joined, phrase, phrase_of
from insension_hub.messages.words import is_spelled, number, word
from insension_hub.rules.conditions import plain_value
from insension_hub.rules.values import fraction, listed
from insension_hub.web.forms import conditions
from insension_hub.web.forms.conditions import Fields, plain
from insension_hub.web.forms.questions import ACTIONS, DIM, NAME, Question, Section

Item = Mapping[str, Any]


def fields_of(section: Section, item: Item) -> dict[str, str]:
    return {name: value for each in section.questions for name, value in (shown(each, item) or {}).items()}


def shown(question: Question, item: Item) -> dict[str, str] | None:
    """None if what is written is more than the form can show."""
    try:
        return _shown(question, item, _written(item, question.key))
    except (ValueError, TypeError, AttributeError):
        return None


def answered(section: Section, item: Item, form: Fields) -> dict[str, Any]:
    """The item with the form's answers in it. What was not asked, or not changed, stays as it was written."""
    result, fields = dict(item), {name: value.strip() for name, value in form.items()}
    before = fields_of(section, item)
    for question in section.questions:
        if question.key == NAME or shown(question, item) is None:
            continue
        try:
            values, old = _values(question, item, fields), _values(question, item, before)
        except HubError as error:
            raise HubError(joined([question.text, phrase_of(error)], ": ")) from None
        for key, value in values.items():
            result = result if value == old[key] else _with(result, key, value)
    return _without_an_old_login(result, item, fields)


def _without_an_old_login(result: dict[str, Any], item: Item, fields: Fields) -> dict[str, Any]:
    """A password is never shown, so it cannot be cleared. It goes with its user name, or for a login in the address."""
    has_its_own = "@" in fields.get("source", "")
    if not fields.get("password") and (has_its_own or (_written(item, "username") and not fields.get("username"))):
        result = _with(result, "password", None)
        return _with(result, "username", None) if fields.get("username") == _written(item, "username") else result
    return result


def is_answered(question: Question, fields: Fields) -> bool:
    with suppress(HubError):
        blank = _values(question, {}, shown(question, {}) or {})
        return _values(question, {}, fields)[question.key] != blank[question.key] and question.key != "data"
    return True


def _written(item: Item, key: str) -> Any:
    first, _, rest = key.partition(".")
    value = next((value for name, value in item.items() if word(name) == word(first)), None)
    return _written(value or {}, rest) if rest else value


def _with(item: Item, key: str, value: Any) -> dict[str, Any]:
    first, _, rest = key.partition(".")
    value = _with(_written(item, first) or {}, rest, value) if rest else value
    name = next((name for name in item if word(name) == word(first)), first)
    return {
        each: kept for each, kept in {**item, name: value}.items() if each != name or value not in ("", None, [], {})
    }


def _shown(question: Question, item: Item, value: Any) -> dict[str, str] | None:
    key, kind = question.key, question.kind
    if kind in ("condition", "hours"):
        return conditions.shown(key, value)
    if kind == "duration":
        return conditions.shown_duration(key, value, question.default[-1])
    if kind == "action":
        is_dimming = plain_value(_written(item, "only_dims")) == "on"
        setting = (_written(item, "data") or {}).get(_dial(value), "")
        return {key: DIM if is_dimming else value or "", "setting": str(setting)}
    if kind == "pairs":
        dial = _dial(_written(item, "action"))
        return {key: "\n".join(f"{name}: {_spelled(each)}" for name, each in (value or {}).items() if name != dial)}
    if kind == "ticks":
        return {f"{key}_{word(each)}": "on" for each in (listed(value) if value else question.default.split())}
    if kind == "zone":
        return {f"{key}_{n}": f"{100 * fraction(edge):.0f}" for n, edge in enumerate(value or (0, 0, 1, 1))}
    if value is None or kind == "secret":
        return {key: question.default if kind in ("choice", "tick") or key == NAME else ""}
    return _shown_as_written(question, value)


def _shown_as_written(question: Question, value: Any) -> dict[str, str]:
    key = question.key
    match question.kind:
        case "signs" | "degrees":
            return {f"{key}_{n + 1}" if n else key: str(each) for n, each in enumerate(listed(value))}
        case "words":
            return {key: ", ".join(map(str, listed(value)))}
        case "long":
            return {key: "\n".join(map(str, listed(value)))}
        case "percent":
            return {key: f"{100 * fraction(value):g}"}
        case "stretch":
            return conditions.shown_stretch(key, value) if plain_value(value) not in ("off", "none") else {key: "none"}
        case "tick":
            return {key: "on" if plain_value(value) == "on" else ""}
    return {key: word(str(value)) if question.kind == "choice" else _spelled(value)}


def _values(question: Question, item: Item, fields: Fields) -> dict[str, Any]:
    key, text = question.key, fields.get(question.key, "")
    if question.kind == "action":
        if text in ACTIONS and fields.get("entity") == "" and not _written(item, "action"):
            raise HubError(phrase("Choose the device too."))
        return {key: "light.turn_on" if text == DIM else text, "only_dims": text == DIM or None}
    if question.kind == "pairs":
        pairs = _pairs(text) | (_setting(fields) if key == "data" else {})
        return {
            key: {name: each for name, each in pairs.items() if name != "brightness" or "brightness_pct" not in pairs}
        }
    if question.kind in ("condition", "hours"):
        return {key: conditions.answered(key, fields)}
    if question.kind in ("signs", "degrees", "words", "ticks", "zone"):
        return {key: _several(question, item, fields)}
    return {key: _one(question, text, fields)}


def _one(question: Question, text: str, fields: Fields) -> Any:
    match question.kind:
        case "duration":
            return conditions.duration(question.key, fields)
        case "stretch":
            return text or conditions.stretch(question.key, fields)
        case "tick":
            return None if bool(text) == bool(question.default) else bool(text)
        case "percent":
            return text and f"{text.removesuffix('%')}%"
        case "number":
            return plain(text)
        case "value":
            return _read(text)
    return text.replace("\r\n", "\n")


def _several(question: Question, item: Item, fields: Fields) -> Any:
    key, prefix = question.key, f"{question.key}_"
    if question.kind == "zone":
        edges = [plain(f"{(number(fields.get(f'{prefix}{n}')) or 0) / 100}") for n in range(4)]
        return None if edges == [0, 0, 1, 1] else edges
    if question.kind == "ticks":
        if not (ticked := [name.removeprefix(prefix) for name, on in fields.items() if on and name.startswith(prefix)]):
            raise HubError(phrase("Tick at least one."))
        return sorted(ticked)
    if question.kind == "words":
        return [each.strip() for each in fields.get(key, "").split(",") if each.strip()]
    given = [text for name, text in fields.items() if text and (name == key or name.removeprefix(prefix).isdigit())]
    if question.kind == "degrees":
        if len(given) == 1:
            raise HubError(phrase("Give both."))
        return list(map(plain, given))
    signs = [sign if is_spelled(sign) else word(sign) for sign in given]
    return signs[0] if len(signs) == 1 and not isinstance(_written(item, key), list) else signs


def _dial(action: str | None) -> str:
    return ACTIONS.get(action or "", (None, ""))[1]


def _setting(fields: Fields) -> dict[str, Any]:
    dial, setting = _dial(fields.get("action")), fields.get("setting")
    kind = {"media_content_type": "music"} if "media_content_type" not in _pairs(fields.get("data", "")) else {}
    return {dial: plain(setting)} | (kind if dial == "media_content_id" else {}) if dial and setting else {}


def _pairs(text: str) -> dict[str, Any]:
    lines = [line.partition(":") for line in text.splitlines() if line.strip()]
    if not all(name.strip() and value.strip() for name, _, value in lines):
        raise HubError(phrase("Write a name, a colon and a value on each line."))
    return {name.strip(): _read(value.strip()) for name, _, value in lines}


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _read(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
