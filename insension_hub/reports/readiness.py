"""Whether she is known well enough for the hub to do more.

It goes only by what the hub made of her live sources at the time, before a carer said how she was.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from insension_hub.messages.words import DAY, MINUTE
from insension_hub.reports.happenings import Happening
from insension_hub.reports.period import Period, seen

FEWEST_MARKED, FEWEST_TRIED = 5, 5
NOTICED, MOST_MISTAKEN = 0.8, 1 / 3
NEAR_S = 2 * MINUTE


class Readiness(NamedTuple):
    observed: float
    marked: int
    """The times that a carer marked discomfort."""
    noticed: int
    """Of those, the ones for which the hub had opened an episode."""
    mistaken: int
    """Its episodes that a carer called a false alarm, calm or enjoyment."""
    tried: int
    followed_by_calm: int
    can_protest: bool

    @property
    def is_observed_enough(self) -> bool:
        return self.observed >= DAY

    @property
    def notices_enough(self) -> bool:
        return self.marked >= FEWEST_MARKED and self.noticed >= NOTICED * self.marked

    @property
    def errs_seldom(self) -> bool:
        return self.mistaken <= MOST_MISTAKEN * (self.mistaken + self.noticed)

    @property
    def has_helped(self) -> bool:
        return self.tried >= FEWEST_TRIED and 2 * self.followed_by_calm >= self.tried

    @property
    def ready_for(self) -> str:
        if not (self.is_observed_enough and self.notices_enough and self.errs_seldom):
            return "observe"
        return "act" if self.has_helped and self.can_protest else "suggest"


def of(period: Period, lexicon: Mapping[str, str], *, can_protest: bool) -> Readiness:
    def marked_as(*states: str) -> list[Happening]:
        return [each for each in period.of_kind("label") if lexicon.get(each.name, each.name) in states]

    episodes, upset, calm = (
        period.of_kind("episode"),
        _apart(marked_as("displeasure")),
        marked_as("neutral", "pleasure"),
    )
    noticed = [label for label in upset if any(_overlap(label, each, NEAR_S) for each in episodes)]
    return Readiness(
        seen(period.totals),
        len(upset),
        len(noticed),
        sum(each.is_false_alarm or any(_overlap(label, each, 0) for label in calm) for each in episodes),
        sum(count for _, count in period.tried.values()),
        sum(helped for helped, _ in period.tried.values()),
        can_protest,
    )


def _apart(labels: Sequence[Happening]) -> list[Happening]:
    """Several taps during one spell mark it once."""
    return [each for place, each in enumerate(labels) if not (place and _overlap(labels[place - 1], each, NEAR_S))]


def _overlap(one: Happening, other: Happening, margin: float) -> bool:
    return one.at - margin <= (other.until or one.at) and other.at <= (one.until or one.at) + margin
