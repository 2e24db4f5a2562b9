"""What each source says of the resident right now."""

import math
from dataclasses import dataclass

from insension_hub.messages.events import Signals
from insension_hub.messages.turn import Turn
from insension_hub.messages.words import PRESENT

HOLD_S = 3.0


@dataclass(slots=True)
class Held:
    """A message that still holds, as it is kept across a restart."""

    source: str
    signs: tuple[str, ...]
    strengths: list[float]
    listed: bool
    until: float


@dataclass(slots=True)
class _View:
    message: Signals
    until: float
    places: dict[str, int]
    """Where the watched signs stand in the message."""
    marks: list[bool]


class CurrentSignals:
    """A message holds until its source's next one, for three seconds at most."""

    def __init__(self) -> None:
        self._watched: frozenset[str] = frozenset()
        self._views: dict[str, _View] = {}

    def watch(self, signs: tuple[str, ...]) -> None:
        """Name the signs whose coming and going matters at once."""
        self._watched = frozenset(signs)
        self._views = {name: self._view(view.message, view.until) for name, view in self._views.items()}

    def hold(self, message: Signals, until: float) -> bool:
        """Hold a message, and say whether it changes what is watched or seen."""
        view = self._views.get(message.source)
        if view is not None:
            last = view.message
            if last.signs == message.signs and last.listed == message.listed and last.inputs == message.inputs:
                strengths = message.strengths
                marks = [strengths[place] >= PRESENT for place in view.places.values()]
                changed = marks != view.marks
                view.message, view.until, view.marks = message, until, marks
                return changed
        self._views[message.source] = self._view(message, until)
        return True

    def expire(self, turn: Turn) -> None:
        for name, view in list(self._views.items()):
            if turn.wait_until(view.until):
                del self._views[name]

    def held(self) -> list[Held]:
        messages = ((view.message, view.until) for view in self._views.values() if view.until < math.inf)
        return [Held(each.source, each.signs, each.strengths, each.listed, until) for each, until in messages]

    def restore(self, held: list[Held]) -> None:
        for each in held:
            self.hold(Signals(each.source, each.signs, each.strengths, listed=each.listed), each.until)

    @property
    def silent(self) -> bool:
        """Whether no stream of frames is coming in."""
        return all(view.until == math.inf for view in self._views.values())

    @property
    def lists(self) -> bool:
        """Whether a source that names only what is present, or only what changes, is reporting."""
        return any(view.message.listed or view.until == math.inf for view in self._views.values())

    def drop_endless(self) -> None:
        """Forget what a source that reports only changes last said."""
        for name in [name for name, view in self._views.items() if view.until == math.inf]:
            del self._views[name]

    def sees(self, needs: tuple[str, ...], known: int, other_than: str | None = None) -> bool:
        """Whether a needed source, or any if none is named, observes something.

        A source that reports only changes proves little by its silence, so it counts when named, or when it is
        the only one `known`.
        """
        return any(
            (view.message.signs or view.message.inputs or view.message.listed)
            and (name in needs if needs else view.until < math.inf or known == 1)
            and name != other_than
            for name, view in self._views.items()
        )

    def watched(self) -> dict[str, bool]:
        """Each watched sign that is observed, and whether any source has it present."""
        signs: dict[str, bool] = {}
        for view in self._views.values():
            for sign, present in zip(view.places, view.marks, strict=True):
                signs[sign] = present or signs.get(sign, False)
        return signs

    def strengths(self) -> dict[str, float]:
        """Every observed sign at its strongest."""
        signs: dict[str, float] = {}
        for view in self._views.values():
            for sign, strength in zip(view.message.signs, view.message.strengths, strict=True):
                signs[sign] = max(strength, signs.get(sign, 0.0))
        return signs

    def inputs(self) -> dict[str, float]:
        """Every observed feature and joint coordinate."""
        messages = (view.message for view in self._views.values())
        return {name: value for each in messages for name, value in zip(each.inputs, each.values, strict=True)}

    def reporters(self, sign: str) -> list[str]:
        """The sources that have a watched sign present."""
        return [name for name, view in self._views.items() if dict(zip(view.places, view.marks, strict=True)).get(sign)]

    def is_reporting(self, source: str) -> bool:
        return source in self._views

    def _view(self, message: Signals, until: float) -> _View:
        places = {sign: place for place, sign in enumerate(message.signs) if sign in self._watched}
        return _View(message, until, places, [message.strengths[place] >= PRESENT for place in places.values()])
