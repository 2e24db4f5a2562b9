"""The questionnaire: for each part of the rules, what is asked, and how the answers become YAML values."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import is_spelled, number, word
from insension_hub.rules.days import DAYS, days
from insension_hub.rules.values import listed

Kind = Literal["text", "number", "date", "signs", "choice", "tick", "condition", "hours", "zone", "secret", "action"]


@dataclass(frozen=True)
class Question:
    key: str
    text: Phrase
    kind: Kind = "text"
    help: Phrase | None = None
    options: tuple[tuple[str, Phrase], ...] = ()
    picker: str = ""
    """The list of suggestions that goes with it."""
    default: str = ""
    required: bool = False
    more: bool = False
    """Folded away unless it has an answer."""


@dataclass(frozen=True)
class Section:
    title: Phrase
    shape: Literal["list", "named", "single", "top"]
    questions: tuple[Question, ...]


NAME = "_name"
ITSELF = "_itself"
"""The key of a question whose answer is the item, and not one of its keys."""
ACTIONS = {
    # action: what carers call it, and the key of `data` that its setting goes to
    "light.turn_on": (phrase("Set a light (brightness in %)"), "brightness_pct"),
    "light.turn_off": (phrase("Switch a light off"), ""),
    "media_player.play_media": (phrase("Play a song (its address)"), "media_content_id"),
    "media_player.media_pause": (phrase("Pause the music"), ""),
    "climate.set_temperature": (phrase("Set the heating (degrees)"), "temperature"),
    "fan.set_percentage": (phrase("Run a fan (speed in %)"), "percentage"),
    "cover.close_cover": (phrase("Close a blind"), ""),
    "cover.open_cover": (phrase("Open a blind"), ""),
    "switch.turn_on": (phrase("Switch something on"), ""),
    "scene.turn_on": (phrase("Start a scene"), ""),
    "script.turn_on": (phrase("Run a script"), ""),
}
MEANINGS = (
    ("displeasure", phrase("Discomfort")),
    ("pleasure", phrase("Enjoyment")),
    ("neutral", phrase("Calm")),
    ("protest", phrase("No, stop")),
    ("demand", phrase("I want something")),
    ("comment", phrase("Look at this")),
    ("nothing", phrase("Nothing")),
)
AUTONOMY = (
    ("observe", phrase("Observe: record, and call only when it is urgent")),
    ("suggest", phrase("Suggest: call a carer and offer a response")),
    ("act", phrase("Act: try a response, and call if it does not help")),
)
_ONLY_WHEN = Question("only_when", phrase("Only when"), "condition", more=True)
_SOURCE = Question(
    "source", phrase("Its address, or a camera in Home Assistant"), "secret", picker="cameras", required=True
)

_WHERE_FROM = (
    Question("entity", phrase("Which one in Home Assistant?"), picker="sensors"),
    Question("topic", phrase("Or its MQTT topic"), more=True),
    Question("field", phrase("The field that holds the value"), more=True),
)
_LOGIN = (
    Question("username", phrase("Its user name"), more=True),
    Question("password", phrase("Its password"), "secret", more=True),
)

SECTIONS = {
    "about": Section(
        phrase("About"),
        "top",
        (
            Question("name", phrase("Name"), required=True),
            Question("autonomy", phrase("What may the hub do?"), "choice", options=AUTONOMY, default="suggest"),
            Question("walks", phrase("Can walk, so someone seen walking may be this person"), "tick"),
            Question(
                "readers",
                phrase("Who may read and change nothing?"),
                "signs",
                phrase("The user names of family or inspectors."),
                picker="users",
                more=True,
            ),
            Question(
                "lives_in",
                phrase("The room's name, if it is shared"),
                help=phrase("Residents with the same name here share microphones, sensors and devices."),
                more=True,
            ),
            Question(
                "learn_from",
                phrase("Learn only from this day on"),
                "date",
                phrase("For when health or medication has changed. Nothing is deleted."),
                more=True,
            ),
        ),
    ),
    "passport": Section(
        phrase("Sign"),
        "list",
        (
            Question(
                "when",
                phrase("What do you see or hear?"),
                "signs",
                phrase("Fill in both if they come together."),
                picker="signs",
                required=True,
            ),
            Question("means", phrase("What does it mean?"), "choice", options=MEANINGS, required=True),
            Question(
                "certainty",
                phrase("How often does it mean that?"),
                "choice",
                options=(
                    ("always", phrase("Always")),
                    ("usually", phrase("Usually")),
                    ("sometimes", phrase("Sometimes")),
                ),
                default="usually",
            ),
            Question("urgent", phrase("It is urgent: call at once, and try nothing first"), "tick"),
            Question("do", phrase("What should a carer do?")),
            Question("without", phrase("But not together with"), "signs", picker="signs", more=True),
            Question("for", phrase("Only if it lasts"), help=phrase("Like 30s or 3m."), more=True),
            Question("times", phrase("Only if it comes this many times"), "number", more=True),
            Question("within", phrase("Within"), help=phrase("Like 30s or 3m."), more=True),
            Question("wants", phrase("What is being asked for?"), picker="responses", more=True),
            _ONLY_WHEN,
        ),
    ),
    "responses": Section(
        phrase("Response"),
        "named",
        (
            Question(NAME, phrase("What do you call it?"), required=True),
            Question("action", phrase("What should happen?"), "action"),
            Question("entity", phrase("With which device?"), picker="devices"),
            Question("ask_carer", phrase("Or ask a carer to")),
            Question("likely_when", phrase("It probably helps when"), "condition"),
            _ONLY_WHEN,
            Question("lasts", phrase("Put it back after"), help=phrase("Like 30s or 3m."), more=True),
        ),
    ),
    "room": Section(
        phrase("Sensor"),
        "named",
        (
            Question(
                NAME,
                phrase("What does it measure?"),
                help=phrase("Heating needs one named temperature."),
                required=True,
            ),
            *_WHERE_FROM,
        ),
    ),
    "body": Section(
        phrase("Body sensor"),
        "named",
        (
            Question(
                NAME,
                phrase("What does it measure?"),
                help=phrase("Keep the device's own alarm on. The hub does not replace it."),
                required=True,
            ),
            *_WHERE_FROM,
        ),
    ),
    "signs": Section(
        phrase("Sign from a sensor"),
        "named",
        (
            Question(
                NAME,
                phrase("What do you call it?"),
                help=phrase("Then add it to the passport, to say what it means."),
                required=True,
            ),
            Question(ITSELF, phrase("It shows when"), "condition"),
            Question("for", phrase("Only if it lasts"), help=phrase("Like 30s or 3m.")),
        ),
    ),
    "cameras": Section(
        phrase("Camera"),
        "named",
        (
            Question(NAME, phrase("What do you call it?"), default="camera", required=True),
            _SOURCE,
            *_LOGIN,
            Question("zone", phrase("Which part of the picture holds the bed or chair?"), "zone"),
            Question("sound", phrase("Listen with it too"), "tick"),
            Question(
                "there_when", phrase("Known to be there when"), "condition", phrase("Such as a bed sensor."), more=True
            ),
            _ONLY_WHEN,
        ),
    ),
    "microphones": Section(
        phrase("Microphone"),
        "named",
        (
            Question(NAME, phrase("What do you call it?"), default="microphone", required=True),
            Question("source", phrase("Its address"), "secret", required=True),
            *_LOGIN,
            _ONLY_WHEN,
        ),
    ),
    "carers": Section(
        phrase("Carer"),
        "list",
        (
            Question("name", phrase("Name"), required=True),
            Question("notify", phrase("Phone"), help=phrase("It needs the Home Assistant app."), picker="phones"),
            Question("user", phrase("Their user name, to open this page"), picker="users"),
            Question("only_when", phrase("On duty"), "hours", phrase("Leave empty for always.")),
        ),
    ),
    "consent": Section(
        phrase("Consent"),
        "single",
        (
            Question("given_by", phrase("Who agreed, and in what role?"), required=True),
            Question("given_on", phrase("When?"), "date", required=True),
            Question("review_by", phrase("Review it by"), "date", required=True),
            Question("note", phrase("How were the person's own wishes taken into account?")),
        ),
    ),
}


def shown(question: Question, item: Mapping[str, Any]) -> dict[str, str] | None:
    """The form's fields for what is written. None if it is more than the form can show."""
    key, value = question.key, item.get(question.key)
    if key == ITSELF:
        value = {subject: test for subject, test in item.items() if subject != "for"}
    match question.kind:
        case "signs":
            signs = [] if value is None else [str(sign) for sign in listed(value)]
            return dict(zip((key, f"{key}_2"), signs, strict=False)) if len(signs) <= 2 else None
        case "condition" | "hours":
            return _shown_condition(question, value)
        case "zone":
            edges = [number(edge) for edge in value or (0, 0, 1, 1)]
            return (
                None if None in edges else {f"{key}_{n}": str(round(100 * (edge or 0))) for n, edge in enumerate(edges)}
            )
        case "action":
            setting = (item.get("data") or {}).get(ACTIONS.get(value or "", (None, ""))[1], "")
            return (
                {key: value or "", "setting": str(setting)}
                if value in (None, *ACTIONS) and "topic" not in item
                else None
            )
        case "tick":
            return {key: "on" if str(value).lower() in ("true", "yes", "on") else ""}
        case "secret":
            return {key: ""}
    return {key: question.default if value is None else word(str(value)) if question.kind == "choice" else str(value)}


def _shown_condition(question: Question, written: Any) -> dict[str, str] | None:
    key = question.key
    if not written:
        return {}
    if question.kind == "hours" and "days" in written:
        rest = _shown_condition(question, {subject: test for subject, test in written.items() if subject != "days"})
        ticked = None if isinstance(written["days"], dict) else {f"{key}_{day}": "on" for day in days(written["days"])}
        return None if rest is None or ticked is None else rest | ticked
    (subject, test), *more = written.items()
    (how, value), *further = test.items() if isinstance(test, dict) else [("is", test)]
    if more or further or isinstance(value, list) or how not in ("is", "not", "below", "above"):
        return None
    if question.kind == "condition":
        return {key: subject, f"{key}_how": how, f"{key}_value": str(value)}
    ends = [end.strip().zfill(5) for end in str(value).split("-")]
    plain = subject == "time" and len(ends) == 2 and all(len(end) == 5 and end[2] == ":" for end in ends)
    return {key: ends[0], f"{key}_2": ends[1]} if plain else None


def answered(section: Section, item: Mapping[str, Any], form: Mapping[str, str]) -> dict[str, Any]:
    """The item with the form's answers in it. What was not asked, or not changed, stays as it was written."""
    result, fields = dict(item), {name: value.strip() for name, value in form.items()}
    for question in section.questions:
        before = shown(question, item)
        if question.key == NAME or before is None:
            continue
        if (values := _values(question, item, fields)) == _values(question, item, before):
            continue
        if question.key == ITSELF:
            result, values = {key: value for key, value in result.items() if key == "for"}, values[ITSELF] or {}
        for key, value in values.items():
            if value is False or value in ("", None, [], {}):
                result.pop(key, None)
            else:
                result[key] = value
    return result


def _values(question: Question, item: Mapping[str, Any], fields: Mapping[str, str]) -> dict[str, Any]:
    key = question.key
    first, second = fields.get(key, ""), fields.get(f"{key}_2", "")
    match question.kind:
        case "signs":
            signs = [sign if is_spelled(sign) else word(sign) for sign in (first, second) if sign]
            return {key: signs[0] if len(signs) == 1 else signs}
        case "condition":
            how, value = fields.get(f"{key}_how", "is"), _plain(fields.get(f"{key}_value", ""))
            return {key: first and {first: value if how == "is" else {how: value}}}
        case "hours":
            ticked = [day for day in DAYS if fields.get(f"{key}_{day}")]
            when = {"days": ticked, "time": (first or second) and f"{first}-{second}"}
            return {key: {subject: test for subject, test in when.items() if test}}
        case "zone":
            edges = [(number(fields.get(f"{key}_{n}")) or 0) / 100 for n in range(4)]
            return {key: None if edges == [0, 0, 1, 1] else edges}
        case "action":
            dial, setting = ACTIONS.get(first, (None, ""))[1], fields.get("setting", "")
            data = {k: v for k, v in (item.get("data") or {}).items() if k != dial} if first == item.get(key) else {}
            data |= {dial: _plain(setting)} if dial and setting else {}
            return {key: first, "data": {"media_content_type": "music"} | data if dial == "media_content_id" else data}
    return {key: bool(first) if question.kind == "tick" else _plain(first) if question.kind == "number" else first}


def _plain(text: str) -> str | float:
    amount = number(text)
    return text if amount is None else int(amount) if amount.is_integer() else amount
