"""How long she seemed asleep, and how often she woke."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from insension_hub.messages.effects import Minute
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.messages.words import MINUTE

_SEEN = ("neutral", "pleasure", "displeasure", "unsure")


class Slept(NamedTuple):
    seconds: float
    wakings: int


def of(minutes: Sequence[Minute]) -> Slept:
    """To go out of sight is not to wake."""
    wakings = sum(
        SEEMS_ASLEEP in before.signs
        and SEEMS_ASLEEP not in after.signs
        and after.start - before.start == MINUTE
        and sum(after.seconds.get(state, 0) for state in _SEEN) > MINUTE / 2
        for before, after in pairwise(minutes)
    )
    return Slept(MINUTE * sum(SEEMS_ASLEEP in minute.signs for minute in minutes), wakings)
