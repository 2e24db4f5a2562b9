"""How the resident seems at one moment, and on what grounds."""

from collections.abc import Sequence

from msgspec import Struct

from insension_hub.messages.words import Communication, State
from insension_hub.recognition.passport import shows
from insension_hub.recognition.trust import Trust
from insension_hub.rules.parts import Entry
from insension_hub.signals.features import Window

ASKING: tuple[Communication, ...] = ("protest", "demand", "comment")
_NO_SIGN = 0.6


class Cause(Struct, frozen=True):
    """Signs that together showed distress. Relief needs them to be seen absent."""

    signs: tuple[str, ...]
    without: tuple[str, ...] = ()
    urgent: bool = False
    learned: bool = False
    """A model found it, and `signs` are the features that it went by."""


class Assessment(Struct):
    state: State
    confidence: float = 0.0
    valence: float | None = None
    arousal: float | None = None
    communication: Communication | None = None
    label: str | None = None
    because: tuple[str, ...] = ()
    unobserved: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()
    """Not empty exactly when she shows distress."""
    instruction: str | None = None
    wants: str | None = None
    seen: bool = False
    signs: dict[str, bool] = {}
    doubted: tuple[Cause, ...] = ()
    """Distress by the passport that the carers' own labels speak against. They may delay a call, never mute it."""
    grounds: tuple[str, ...] = ()
    """The part of `because` that only a model went by."""
    window: Window | None = None
    """What the model judged, if it had an opinion."""

    def shows(self, name: str) -> bool:
        """Whether something that the model went by is a sign that was present, and not one that was missing."""
        return self.window is not None and self.window.shows(name)

    def relieves(self, cause: Cause) -> bool:
        if cause.learned:
            return self.window is not None and self.state != "unsure" and all(map(self.window.observes, cause.signs))
        return cause in self.doubted or shows(cause.signs, cause.without, self.signs) is False


def assess(
    entries: Sequence[Entry], signs: dict[str, bool], known: tuple[str, ...], trust: Trust, *, seen: bool
) -> Assessment:
    """Read the entries that hold. Displeasure outranks pleasure, and counts even if the needed source is blind."""
    unobserved = tuple(sign for sign in known if sign not in signs)
    result = Assessment("not_seen", unobserved=unobserved, seen=seen, signs=signs)
    distress = [entry for entry in entries if entry.is_distress]
    grounds = distress or ([entry for entry in entries if entry.means == "pleasure"] if seen else [])
    if grounds:
        result.state = "displeasure" if distress else "pleasure"
        result.confidence = _together(grounds, trust)
        result.valence = -result.confidence if distress else result.confidence
        result.causes = causes_of(distress)
    elif seen:
        result.state, result.valence = "neutral", 0.0
        result.confidence = _NO_SIGN + 0.2 * (1 - len(unobserved) / len(known)) if known else _NO_SIGN
    for kind in ASKING:
        if asking := [entry for entry in entries if entry.means == kind]:
            result.communication = kind
            result.wants = next((entry.wants for entry in asking if entry.wants), None)
            grounds = grounds + asking
            break
    if result.valence is not None:
        result.arousal = 1.0 if any(entry.urgent for entry in grounds) else 0.75 * _together(grounds, trust)
    result.because = tuple(dict.fromkeys(sign for entry in grounds for sign in entry.when))
    result.instruction = next((entry.do for entry in sorted(grounds, key=lambda e: not e.urgent) if entry.do), None)
    return result


def causes_of(entries: Sequence[Entry]) -> tuple[Cause, ...]:
    return tuple(Cause(entry.signs, entry.without, entry.urgent) for entry in entries if entry.is_distress)


def _together(entries: Sequence[Entry], trust: Trust) -> float:
    doubt = 1.0
    for entry in entries:
        doubt *= 1 - trust.of(entry)
    return min(1 - doubt, 0.99)
