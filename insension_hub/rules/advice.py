"""What rules allow, but their writer probably does not want. Each piece names the part in which it is mended."""

from collections.abc import Iterator
from typing import NamedTuple

from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import spoken
from insension_hub.rules.resident import MUST_REACH_SOMEONE, Rules


class Advice(NamedTuple):
    text: Phrase
    section: str
    key: str | int | None = None


def on(rules: Rules) -> list[Advice]:
    return [*_passport(rules), *_carers(rules), *_sources(rules), *_responses(rules), *_consent(rules)]


def _passport(rules: Rules) -> Iterator[Advice]:
    if not rules.passport:
        yield Advice(phrase("the passport is empty, so no sign means anything yet"), "passport")
    shown = [({*e.signs}, {*e.without}, e.lasting, e.times, e.only_when) for e in rules.passport]
    calling = [signs for signs, entry in zip(shown, rules.passport, strict=True) if entry.is_distress]
    for place, entry in enumerate(rules.passport):
        if entry.means in ("pleasure", "neutral", "nothing") and shown[place] in calling:
            text = phrase(
                "“{signs}” also calls for help, which always wins. Remove one of the two entries",
                signs=" + ".join(map(spoken, entry.when)),
            )
            yield Advice(text, "passport", place)


def _carers(rules: Rules) -> Iterator[Advice]:
    people = [carer for carer in rules.carers if carer.is_a_person]
    if not rules.carers:
        yield Advice(
            phrase("no carers are listed, so alerts appear only among Home Assistant's notifications"), "carers"
        )
    elif not people:
        yield Advice(phrase("every carer is a script, so no phone is called"), "carers")
    elif all(last_days := [carer.until for carer in people]):
        yield Advice(
            phrase("no phone is called after {day}, the last working day", day=max(map(str, last_days))), "carers"
        )
    for kind in MUST_REACH_SOMEONE if people else ():
        if not any(kind in carer.kinds for carer in people):
            yield Advice(phrase("no carer's `kinds` includes `{kind}`, so every phone takes it", kind=kind), "carers")


def _sources(rules: Rules) -> Iterator[Advice]:
    if rules.frigate and not rules.frigate.sounds and not rules.microphones:
        for label in (label for label, sign in rules.frigate.signs.items() if sign in {*rules.signs} - {"scream"}):
            text = phrase(
                "Frigate does not listen for `{label}` by default. Set it to, and list it under `frigate.sounds`",
                label=label,
            )
            yield Advice(text, "frigate")


def _responses(rules: Rules) -> Iterator[Advice]:
    for name, response in rules.responses.items():
        if response.kind == "heat" and "temperature" not in rules.room:
            text = phrase("`{name}` will never run: heat needs a room sensor named `temperature`", name=name)
            yield Advice(text, "room", next((each for each in rules.room if "temp" in each or "therm" in each), None))
        if response.topic and response.undo_payload is None:
            yield Advice(
                phrase("`{name}` has no `undo_payload`, so it must stop by itself", name=name), "responses", name
            )


def _consent(rules: Rules) -> Iterator[Advice]:
    if rules.consent and rules.consent.review_by < rules.consent.given_on:
        yield Advice(phrase("the consent's review is due before it was given. Check the two dates"), "consent")
