"""Ready starting points: a form's fields, filled in for a manager to adjust."""

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.rules.days import DAYS
from insension_hub.web.forms.questions import NAME

STARTS: dict[str, dict[str, tuple[Phrase, dict[str, Phrase | str]]]] = {
    "situations": {
        "night": (phrase("Night"), {"when_from": "20:00", "when_to": "07:00"}),
        "school": (
            phrase("School"),
            {"when_from": "08:00", "when_to": "15:30", "watch": "", **{f"when_{day}": "on" for day in DAYS[:5]}},
        ),
        "out": (phrase("Out"), {"watch": ""}),
    },
    "responses": {
        "comment": (
            phrase("Tell a carer about a comment"),
            {
                "action": "media_player.play_media",
                "say": phrase("{name} may want to show you something."),
                "helps_with_displeasure": "",
                "helps_with_comment": "on",
                "only_when_0": "people",
                "only_when_0_value": "anyone",
                "lasts": "15",
                "lasts_unit": "s",
            },
        ),
    },
}


def start(section: str, name: str) -> dict[str, Phrase | str]:
    title, fields = STARTS.get(section, {}).get(name, (None, {}))
    return {NAME: title, **fields} if title else {}
