"""The passport as a model's prior: how far labels bear each entry out, and how the two are weighed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from insension_hub.messages.words import COMMUNICATIONS, FEELINGS
from insension_hub.recognition.passport import shows
from insension_hub.recognition.protocol import Example
from insension_hub.rules.parts import Entry
from insension_hub.signals.features import Window

CERTAINTY = {"always": 0.95, "usually": 0.8, "sometimes": 0.55}
"""The carers' words as probabilities."""
WORTH_IN_LABELS = {"usually": 4.0, "sometimes": 3.0}
FIRM, OVERRULED = 0.5, 1 / 3
_DOUBT = 0.05


def is_plain(entry: Entry) -> bool:
    """Whether one window shows if the entry holds. Only then can a label speak against it."""
    return not (entry.lasting or entry.within or entry.only_when)


def is_fixed(entry: Entry) -> bool:
    """Care rule 2: no label weakens these."""
    return entry.urgent or entry.certainty == "always"


def holding(entries: Sequence[Entry], window: Window) -> list[Entry]:
    signs = window.signs() if entries else {}
    return [entry for entry in entries if is_plain(entry) and shows(entry.signs, entry.without, signs)]


def _key(entry: Entry) -> tuple[object, ...]:
    return entry.signs, entry.without, entry.means


@dataclass(frozen=True)
class Trust:
    evidence: Mapping[tuple[object, ...], tuple[float, float]] = field(default_factory=dict)
    """For each entry: of the labelled episodes in which it held, how many agree with it, and how many there are."""
    silence: float = 1.0
    """How much more likely neutral is when no entry holds."""

    def counts(self, entry: Entry) -> tuple[float, float]:
        return self.evidence.get(_key(entry), (0.0, 0.0)) if is_plain(entry) else (0.0, 0.0)

    def of(self, entry: Entry) -> float:
        if is_fixed(entry):
            return CERTAINTY[entry.certainty]
        (agree, total), worth = self.counts(entry), WORTH_IN_LABELS[entry.certainty]
        return min(0.95, (worth * CERTAINTY[entry.certainty] + agree) / (worth + total))

    def reading(self, entries: Sequence[Entry], window: Window) -> str:
        meanings = {entry.means for entry in holding(entries, window) if self.of(entry) >= FIRM}
        return next((state for state in ("displeasure", "pleasure") if state in meanings), "neutral")

    def weigh(
        self, odds: Mapping[str, float], entries: Sequence[Entry], among: Sequence[str], resting: str
    ) -> dict[str, float]:
        """Join a model's odds with the entries that hold. `among` lists the answers, the one that outranks first.

        The model may add to a firm entry by finding something that outranks it, but never talk it down.
        """
        entries = [entry for entry in entries if entry.means in among and self.of(entry) > OVERRULED]
        joined = {word: odds.get(word, 0.0) + _DOUBT for word in (*among, resting)}
        for entry in entries:
            joined[entry.means] *= 2 * self.of(entry) / (1 - self.of(entry))
        if not entries and resting == "neutral":
            joined[resting] *= self.silence
        total = sum(joined.values())
        joined = {word: value / total for word, value in joined.items()}
        firm = [entry for entry in entries if self.of(entry) >= FIRM and entry.means != resting]
        if not firm:
            return joined
        first = min(firm, key=lambda entry: among.index(entry.means))
        best = max(joined, key=lambda word: joined[word])
        if best == first.means or (best in among[: among.index(first.means)] and not is_fixed(first)):
            return joined
        left = (1 - self.of(first)) / (1 - joined[first.means])
        return {word: self.of(first) if word == first.means else value * left for word, value in joined.items()}


def measure(entries: Sequence[Entry], examples: Sequence[Example], lexicon: Mapping[str, str]) -> Trust:
    evidence: dict[tuple[object, ...], tuple[float, float]] = {}
    quiet = neutral = 0.0
    for example in examples:
        state, share = lexicon.get(example.word, example.word), example.weight / len(example.windows)
        for window in example.windows:
            held = [
                e
                for e in holding(entries, window)
                if e.means in (COMMUNICATIONS if state in COMMUNICATIONS else FEELINGS)
            ]
            # An entry that another outranks was not the passport's answer, so the label is not against it.
            outranking = [entry for entry in held if entry.means == "displeasure"]
            for key, means in {_key(entry): entry.means for entry in outranking or held}.items():
                agree, total = evidence.get(key, (0.0, 0.0))
                evidence[key] = (agree + share * (means == state), total + share)
            if not held and state in FEELINGS:
                quiet, neutral = quiet + share, neutral + share * (state == "neutral")
    rate = (1.2 + neutral) / (2 + quiet)
    speaks = any(entry.means in ("pleasure", "displeasure") and _key(entry) in evidence for entry in entries)
    return Trust(evidence, min(3.0, max(1.0, 2 * rate / (1 - rate))) if speaks else 1.0)
