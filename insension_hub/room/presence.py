"""People and objects as fluents of a probabilistic event calculus (Skarlatidis et al., cited by the INSENSION paper).

Evidence starts a fluent and adds up while it lasts. Inertia carries it through a missed detection, and it fades
with time. Evidence under an even chance never starts one, however often it is repeated.
"""

import math
from typing import NamedTuple

from insension_hub.messages.words import PRESENT
from insension_hub.room.facts import Fact

MAX_PRESENT = 200
MISSED_HALF_LIFE_S = 15.0
DENIED_HALF_LIFE_S = 4.0


class Sighted(NamedTuple):
    name: str
    fact: Fact


class Presence:
    """Who, or what, is in the room."""

    def __init__(self, half_life: float) -> None:
        self._half_life = half_life
        self._facts: dict[tuple[str, str], Fact] = {}

    def observe(self, source: str, found: dict[str, float], now: float) -> None:
        """Take all that one look of a source found."""
        for seer, name in list(self._facts):
            if seer == source and name not in found:
                self.doubt(source, name, now, MISSED_HALF_LIFE_S)
        for name, probability in found.items():
            if probability >= PRESENT:
                self.confirm(source, name, probability, now, self._half_life)
            else:
                self.doubt(source, name, now, DENIED_HALF_LIFE_S)

    def confirm(self, source: str, name: str, probability: float, now: float, half_life: float) -> None:
        self._facts = {key: fact for key, fact in self._facts.items() if fact.ends > now}
        old = self._facts.get((source, name))
        if old or len(self._facts) < MAX_PRESENT:
            # Even a bare majority starts the fluent for a while, so evidence is counted from a prior of one half.
            before = max(old.probability_at(now), 0.5) if old else 0.5
            self._facts[source, name] = Fact("on", source, now, half_life, before + (1 - before) * probability)

    def doubt(self, source: str, name: str, now: float, half_life: float = DENIED_HALF_LIFE_S) -> None:
        if (fact := self._facts.get((source, name))) and half_life < (fact.half_life or math.inf):
            self._facts[source, name] = Fact("on", source, now, half_life, fact.probability_at(now))

    def present(self, now: float) -> dict[str, Fact]:
        """Each name that holds, with the evidence that will last longest."""
        lasting = sorted(self.sighted(), key=lambda each: each.fact.ends)
        return {name: fact for name, fact in lasting if fact.ends > now + 1e-3}

    def sighted(self) -> list[Sighted]:
        return [Sighted(name, fact) for (_, name), fact in self._facts.items()]

    def restore(self, sighted: list[Sighted]) -> None:
        self._facts = {(fact.source, name): fact for name, fact in sighted} | self._facts
