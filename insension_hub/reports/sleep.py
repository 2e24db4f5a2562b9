"""How long she seemed asleep, and how often she woke."""

from collections.abc import Sequence
from typing import NamedTuple

from insension_hub.messages.effects import Minute
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.messages.words import MINUTE


class Slept(NamedTuple):
    seconds: float
    wakings: int


def of(minutes: Sequence[Minute]) -> Slept:
    return Slept(MINUTE * sum(SEEMS_ASLEEP in each.signs for each in minutes), sum(each.woke for each in minutes))
