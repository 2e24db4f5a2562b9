"""The separate sounds in a stretch of signals, and those that are alike, for a carer to name together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from insension_hub.messages import vocabulary
from insension_hub.messages.words import PRESENT
from insension_hub.recognition.sounds import SAME_SOUND
from insension_hub.signals.clips import LONGEST_WHOLE_S, Clip, Floats, Track

APART_S = 1.6
EDGE_S = 0.25
MOST_GROUPS = 200
MOST_EXAMPLES = 5


@dataclass(frozen=True)
class Sound:
    start: float
    end: float
    timbre: Floats
    loudness: float
    signs: frozenset[str]


@dataclass(frozen=True)
class Group:
    sounds: list[Sound]
    """In the order of time."""

    @property
    def seconds(self) -> float:
        return sum(sound.end - sound.start for sound in self.sounds)

    @property
    def signs(self) -> list[str]:
        """Those that a third of its sounds were taken for."""
        shown = (sign for sign in vocabulary.VOICE if sign != "vocalising")
        return [sign for sign in shown if 3 * sum(sign in each.signs for each in self.sounds) >= len(self.sounds)]

    @property
    def examples(self) -> list[Sound]:
        """A few, from its first to its last."""
        places = np.linspace(0, len(self.sounds) - 1, min(MOST_EXAMPLES, len(self.sounds)))
        return [self.sounds[round(place)] for place in places]


def sounds_in(clip: Clip) -> Iterator[Sound]:
    """A sound ends at a pause, or is cut when it has gone on for long."""
    for track in (each for each in clip.tracks if {*vocabulary.TIMBRE, "loudness"} <= {*each.names}):
        timbres = track.values[:, [track.names.index(name) for name in vocabulary.TIMBRE]]
        [rows] = np.nonzero(~np.isnan(timbres).any(axis=1))
        for run in np.split(rows, np.flatnonzero(np.diff(track.times[rows]) > APART_S) + 1) if len(rows) else ():
            pieces = 1 + int((track.times[run[-1]] - track.times[run[0]] + 2 * EDGE_S) / (LONGEST_WHOLE_S - 1))
            yield from (_sound(track, piece, timbres[piece]) for piece in np.array_split(run, pieces))


def grouped(sounds: Iterable[Sound]) -> list[Group]:
    """Each sound joins the group whose mean is nearest, if that is near enough. Those that lasted longest lead."""
    groups: list[Group] = []
    means = np.full((MOST_GROUPS, len(vocabulary.TIMBRE)), np.inf)
    for sound in sounds:
        distances = np.linalg.norm(means[: len(groups) + 1] - sound.timbre, axis=1)
        if distances[nearest := int(distances.argmin())] <= SAME_SOUND:
            groups[nearest].sounds.append(sound)
            means[nearest] += (sound.timbre - means[nearest]) / len(groups[nearest].sounds)
        elif len(groups) < MOST_GROUPS:
            means[len(groups)] = sound.timbre
            groups.append(Group([sound]))
    return sorted(groups, key=lambda group: -group.seconds)


def _sound(track: Track, rows: np.ndarray, timbres: np.ndarray) -> Sound:
    peaks = dict(zip(track.names, np.fmax.reduce(track.values[rows[0] : rows[-1] + 1]).tolist(), strict=True))
    return Sound(
        float(track.times[rows[0]]),
        float(track.times[rows[-1]]) + 2 * EDGE_S,
        timbres.mean(axis=0, dtype=float),
        peaks["loudness"],
        frozenset(sign for sign in vocabulary.VOICE if peaks.get(sign, 0) >= PRESENT),
    )
