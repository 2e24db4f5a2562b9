"""Which lines of the passport hold now."""

from collections.abc import Callable
from dataclasses import dataclass, field
from zlib import crc32

from insension_hub.messages.turn import Turn
from insension_hub.messages.vocabulary import VOICE
from insension_hub.rules.parts import Entry

FLICKER_S = 0.75
"""A shorter absence is the recogniser's doing: the sign has not ended, nor does its return count as another time."""
LONGEST_LAPSE_S = 2.0
LONGEST_BREATH_S = 5.0
"""The longest lapse for a sound. Nobody cries without pause."""
LONGEST_BLIND_S = 10.0


@dataclass(slots=True)
class Progress:
    """How far one entry has come towards its `for` and its `times`."""

    showing: bool = False
    began: float = 0.0
    ended: float = 0.0
    denied: float = 0.0
    """For how long the signs have been seen absent since they ended."""
    denied_since: float | None = None
    counted: bool = False
    onsets: list[float] = field(default_factory=list)


class Passport:
    def __init__(self, progress: dict[str, Progress]) -> None:
        self.progress = progress
        self._lines: list[tuple[Entry, Progress | None]] = []

    def adopt(self, entries: tuple[Entry, ...]) -> None:
        """Take new rules. An unchanged entry keeps its count and its clock."""
        keys = [f"{crc32(repr(entry).encode()):08x}" if entry.lasting or entry.within else "" for entry in entries]
        self.progress = {key: self.progress.get(key) or Progress() for key in keys if key}
        self._lines = [(entry, self.progress.get(key)) for entry, key in zip(entries, keys, strict=True)]

    def lose_sight(self, at: float) -> None:
        for line in self.progress.values():
            _follow(line, None, 0, 0, at)

    def read(self, signs: dict[str, bool], is_armed: Callable[[Entry], bool], dwell: float, turn: Turn) -> list[Entry]:
        """Move every entry on, and return those that hold."""
        found = []
        for entry, line in self._lines:
            holds = shows(entry.signs, entry.without, signs)
            if line is not None:
                lapse = LONGEST_BREATH_S if set(entry.signs) <= {*VOICE} else LONGEST_LAPSE_S
                _follow(line, holds, entry.lasting, min(lapse, entry.lasting / 4), turn.now)
                holds = _long_and_often_enough(entry, line, dwell, turn)
            if holds and (not entry.only_when or is_armed(entry)):
                found.append(entry)
        return found


def shows(together: tuple[str, ...], without: tuple[str, ...], signs: dict[str, bool]) -> bool | None:
    """True if the signs show together, False if they are seen not to, and None if that cannot be seen."""
    answer: bool | None = True
    for sign in together:
        present = signs.get(sign)
        if present is False:
            return False
        if present is None:
            answer = None
    return False if answer and without and any(signs.get(sign) for sign in without) else answer


def _follow(line: Progress, showing: bool | None, lasting: float, lapse: float, now: float) -> None:
    if line.denied_since is not None:
        line.denied += now - line.denied_since
    line.denied_since = now if showing is False else None
    if showing and not line.showing:
        gap = now - line.ended
        if line.denied > lapse or gap > min(LONGEST_BLIND_S, lasting):
            line.began = now
        if line.denied >= FLICKER_S or gap > LONGEST_LAPSE_S:
            line.counted = False
    elif line.showing and not showing:
        line.ended, line.denied = now, 0.0
    line.showing = bool(showing)


def _long_and_often_enough(entry: Entry, line: Progress, dwell: float, turn: Turn) -> bool:
    long_enough = line.showing and turn.wait_until(line.began + entry.lasting)
    if entry.within is None:
        return long_enough
    if long_enough and not line.counted:
        line.counted = True
        line.onsets = [*line.onsets, turn.now][-entry.times :]
    if len(line.onsets) < entry.times or line.onsets[-1] - line.onsets[0] > entry.within:
        return False
    # Five twitches may together last less than `dwell`, so the last one holds long enough to open an episode.
    return long_enough or not turn.wait_until(line.onsets[-1] + dwell + LONGEST_LAPSE_S)
