"""The one featuriser: any clip becomes named numbers, by time and with NaN for what was unobserved."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from insension_hub.messages import vocabulary
from insension_hub.messages.words import PRESENT, spoken
from insension_hub.signals import posture
from insension_hub.signals.clips import Clip, Floats, Track

SPEED, ROOM = "speed:", "room:"
SOUND = "sound"
"""What a model goes by when it knows a sound by its timbre."""
TIMBRE = frozenset(vocabulary.TIMBRE)
_UNOBSERVED = np.array([np.nan])
_Columns = list[int] | None
SPEED_OVER_STEPS = 3
"""A speed is the mean change in a tenth of a second, times this, which puts it on the scale of the signs."""


class Window(Struct, frozen=True):
    """An input's mean stands under its own name. Other features have a prefix, like `speed:` or `form:`.

    `room:` alone says that the room is known, so that a word which is not listed did not hold.
    """

    names: tuple[str, ...]
    values: Floats

    def observes(self, name: str) -> bool:
        if name == SOUND:  # To hear silence is to observe that a sound is absent.
            return self.observes("loudness")
        return name in self.names and not np.isnan(self.values[self.names.index(name)])

    def shows(self, name: str) -> bool:
        return name in self.names and PRESENT <= self.values[self.names.index(name)] <= 1

    def signs(self) -> dict[str, bool]:
        """As the passport would see it."""
        return {
            name: value >= PRESENT
            for name, value in zip(self.names, self.values.tolist(), strict=True)
            if value == value
        }


def describe(clip: Clip, room: Mapping[str, float | str] | None = None) -> Window:
    parts = [_describe_track(track, clip.start, clip.end) for track in clip.tracks if track.names]
    if room:
        cells = {
            f"{ROOM}{name}={value}" if isinstance(value, str) else ROOM + name: value for name, value in room.items()
        }
        values = np.array([1.0, *(1.0 if isinstance(value, str) else value for value in cells.values())])
        parts.append(Window((ROOM, *cells), values))
    if len(parts) == 1:
        return parts[0]
    names, places = _union(tuple(part.names for part in parts))
    values = np.full(len(names), np.nan)
    for part, place in zip(parts, places, strict=True):
        # As for the passport, a sign is as strong as its strongest source has it.
        values[place] = np.fmax(values[place], part.values)
    return Window(names, values)


def liveliness(window: Window) -> float:
    """How much her signs and joints are changing. Its rank among her own windows is her arousal."""
    moving = window.values[_moving(window.names)]
    return float(np.minimum(moving[moving == moving], 1).sum())


@lru_cache(maxsize=256)
def _moving(names: tuple[str, ...]) -> np.ndarray:
    return np.flatnonzero([name.startswith((SPEED, posture.MOTION)) for name in names])


def matrix(windows: Sequence[Window], names: tuple[str, ...]) -> Floats:
    """A row for each window and a column for each name."""
    rows = [np.concatenate((each.values, _UNOBSERVED))[_places(each.names, names)] for each in windows]
    return np.array(rows).reshape(len(windows), len(names))


def observed_names(windows: Sequence[Window]) -> tuple[str, ...]:
    """Every name that has a value somewhere, in an order that does not depend on the sources'."""
    names = tuple(sorted({name for layout in {window.names for window in windows} for name in layout}))
    return tuple(names[place] for place in np.flatnonzero(~np.isnan(matrix(windows, names)).all(axis=0)))


def is_input(name: str) -> bool:
    """Whether a feature is the plain mean of a sign or another input."""
    return not (name in TIMBRE or name.startswith((SPEED, ROOM, posture.FORM, posture.MOTION, posture.BODY)))


def inputs_behind(name: str) -> str:
    """The input that must be observed for a feature to be."""
    return name.removeprefix(SPEED)


def in_words(name: str) -> str:
    """A feature as a carer would name it."""
    if name.startswith((posture.FORM, posture.MOTION, posture.BODY)):
        part = name.partition(":")[2].split()[0].replace("wrist", "hand").replace("_front", "").replace("_back", "")
        moves = name.startswith(posture.MOTION) or " movement " in name
        return f"{spoken(part)} {'movement' if moves else 'position'}"
    return name.removeprefix(SPEED).removeprefix(ROOM)


def _describe_track(track: Track, start: float, end: float) -> Window:
    rows = track.sampled(start, end)
    names, plain, moving, joints = _plan(track.names)
    inputs = rows if plain is None else rows[:, plain]
    movers = inputs if moving is None else inputs[:, moving]
    parts = [posture.mean(inputs), SPEED_OVER_STEPS * posture.mean(np.abs(movers[1:] - movers[:-1]))]
    if joints is not None:
        body = posture.features(np.column_stack([rows, np.full(len(rows), np.nan)])[:, joints])
        parts.append(np.full(len(posture.NAMES), np.nan) if body is None else body)
    return Window(names, np.concatenate(parts))


@lru_cache(maxsize=256)
def _plan(names: tuple[str, ...]) -> tuple[tuple[str, ...], _Columns, _Columns, _Columns]:
    """The features' names, and the columns of the plain inputs, of those among them with a speed, and of joints."""
    joints = posture.columns(names)
    known = set(names)

    def is_joint(name: str) -> bool:
        return joints is not None and name[-2:] in ("_x", "_y", "_z") and all(name[:-1] + a in known for a in "xyz")

    plain = [place for place, name in enumerate(names) if not is_joint(name)]
    inputs = [names[place] for place in plain]
    moving = [place for place, name in enumerate(inputs) if name not in TIMBRE]
    described = (*inputs, *(SPEED + inputs[place] for place in moving), *(posture.NAMES if joints else ()))
    return described, plain if joints else None, moving if len(moving) < len(inputs) else None, joints


@lru_cache(maxsize=256)
def _union(layouts: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], list[np.ndarray]]:
    names = tuple(dict.fromkeys(name for layout in layouts for name in layout))
    return names, [_places(names, layout) for layout in layouts]


@lru_cache(maxsize=1024)
def _places(given: tuple[str, ...], wanted: tuple[str, ...]) -> np.ndarray:
    places = {name: place for place, name in enumerate(given)}
    return np.array([places.get(name, -1) for name in wanted], np.intp)
