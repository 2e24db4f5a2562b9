"""The words of a push. It says who and how urgently, and never the signs: it passes through Google."""

from insension_hub.messages.phrases import Phrase, phrase, verbatim
from insension_hub.messages.words import AlertAnswer, AlertKind

BUTTONS: dict[AlertAnswer, Phrase] = {
    "on_my_way": phrase("On my way"),
    "resolved": phrase("Resolved"),
    "false_alarm": phrase("False alarm"),
    "approve": phrase("Try it"),
    "away": phrase("She is out"),
}


def title(kind: AlertKind, name: Phrase | str) -> Phrase:
    if kind == "fault":
        return phrase("INSENSION Hub needs a look")
    if kind == "urgent":
        return phrase("Urgent: {name}", name=name)
    return name if isinstance(name, Phrase) else verbatim(name)


def opening(kind: AlertKind, name: Phrase | str) -> Phrase | None:
    """The first sentence. A fault has only its own."""
    return {
        "urgent": phrase("{name} may need help now. Please go at once.", name=name),
        "displeasure": phrase("{name} may be uncomfortable. Please check.", name=name),
        "suggestion": phrase("{name} may be uncomfortable.", name=name),
        "request": phrase("{name} may be asking for something.", name=name),
        "not_seen": phrase("The hub cannot see or hear {name}. Please check.", name=name),
    }.get(kind)
