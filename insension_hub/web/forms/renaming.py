"""When a part of the rules gets a new name, whatever refers to it follows."""

from typing import Any

from insension_hub.messages.words import word
from insension_hub.rules.sources import sound_of

_CONDITIONS = ("only_when", "likely_when", "confirmed_by", "in_room_when", "there_when", "when")
_NAMED_UNDER = {
    "responses": ("wants", "during"),
    "situations": ("situation",),
    "signs": ("when", "without"),
    "words": ("means", "helps_with"),
    "cameras": ("needs",),
    "microphones": ("needs",),
}


def renamed(values: dict[str, Any], section: str, old: str, new: str) -> dict[str, Any]:
    names = {word(old): new} | ({sound_of(word(old)): sound_of(new)} if section == "cameras" else {})

    def follow(part: Any, path: tuple[str, ...]) -> Any:
        if isinstance(part, list):
            return [follow(each, path) for each in part]
        if isinstance(part, dict):
            is_condition = path[-1] in _CONDITIONS or (len(path) == 2 and path[0] == "signs")
            subjects = is_condition and section in ("room", "body")
            return {
                new if subjects and word(key) == word(old) else key: follow(each, (*path, word(key)))
                for key, each in part.items()
            }
        under = path[-2] if path[-1] in ("is", "not") and path[1:] else path[-1]
        return names.get(word(str(part)), part) if under in _NAMED_UNDER.get(section, ()) else part

    return {key: follow(part, (word(key),)) for key, part in values.items()}
