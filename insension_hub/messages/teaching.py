"""Labels and hints, on their way from a carer to storage."""

from insension_hub.messages.effects import Effect
from insension_hub.messages.events import Event
from insension_hub.messages.words import MINUTE, Feeling

LONGEST_SPAN_S = 30 * MINUTE
LATEST = "last"


class Teach(Event, frozen=True):
    """What a carer says of a span, in wall time. With `sign`, the one word names a sign and not a state."""

    odds: dict[str, float]
    start: float
    end: float
    means: Feeling | None = None
    sign: bool = False
    id: str = ""
    by: str = ""
    written: str = ""


class Retract(Event, frozen=True):
    id: str
    by: str = ""


class Place(Event, frozen=True):
    """A carer says which state a word stands under, without giving another example of it."""

    word: str
    means: Feeling


class Placing(Effect, frozen=True):
    word: str
    means: Feeling


class Label(Effect, frozen=True):
    """Keep this span's frames for good, with what is known of them."""

    id: str
    start: float
    end: float
    odds: dict[str, float]
    means: Feeling | None = None
    sign: bool = False
    by: str = ""
    origin: str = "carer"
    """`carer`, `false_alarm`, `context`, or the name of the file that was taught."""
    session: str = ""
    given_at: float = 0.0
    """For a file, whose spans count from the start of its recording."""
    room: dict[str, float | str] = {}
    recognisers: dict[str, str] = {}
    """The version that each source gave."""
    written: str = ""
    """The word as the carer spelled it."""

    @property
    def word(self) -> str:
        return max(self.odds, key=lambda word: self.odds[word])

    @property
    def certain(self) -> bool:
        return self.odds[self.word] >= 1


class Retraction(Effect, frozen=True):
    """Forget the label with this id, all from this file, or the latest that a carer gave."""

    id: str
    by: str = ""


class Refit(Effect, frozen=True):
    pass
