"""Stretches of signals, whether they come live, from a table or from an annotated file."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from insension_hub.messages.effects import Effect
from insension_hub.signals.current import HOLD_S

STEP_S = 0.1
WINDOW_S = 3.0
"""The INSENSION paper's window."""
LONGEST_WHOLE_S = 2.5 * WINDOW_S
ANNOTATED = "annotations"
"""The source of the signs that people have marked in a file."""
MOST_WINDOWS, LONGEST_KEPT_S = 8, 120.0

Floats = NDArray[np.float64]


class Track(Struct, frozen=True):
    """One source's frames: a row for each time and a column for each name. NaN is unobserved."""

    source: str
    names: tuple[str, ...]
    times: Floats
    values: NDArray[np.float32]

    def sampled(self, start: float, end: float) -> Floats:
        """Ten rows a second whatever the source's own rate, each frame holding until the next."""
        grid = start + (np.arange(max(1, round((end - start) / STEP_S))) + 0.5) * STEP_S
        rows = self.times.searchsorted(grid, "right") - 1
        values = self.values[rows].astype(float)
        values[(rows < 0) | (grid - self.times[rows] > HOLD_S)] = np.nan
        return values


class Clip(Struct, frozen=True):
    start: float
    end: float
    tracks: tuple[Track, ...]

    @property
    def empty(self) -> bool:
        return all(np.isnan(track.values).all() for track in self.tracks)

    def as_sensed(self) -> "Clip":
        """Without annotated signs, if it has anything else. A model will never be given those live."""
        sensed = tuple(track for track in self.tracks if track.source != ANNOTATED)
        return Clip(self.start, self.end, sensed) if sensed else self

    def cut(self, start: float, end: float) -> "Clip":
        tracks = []
        for track in self.tracks:
            first = max(0, int(track.times.searchsorted(start, "right")) - 1)
            rows = slice(first, int(track.times.searchsorted(end)))
            if len(times := track.times[rows]) and times[-1] > start - HOLD_S:
                tracks.append(Track(track.source, track.names, times, track.values[rows]))
        return Clip(start, end, tuple(tracks))

    def thinned(self) -> "Clip":
        """A long clip as the stretches around its windows, end to end. The rest is never learned from."""
        if self.end - self.start <= LONGEST_KEPT_S:
            return self
        pieces = []
        for number, window in enumerate(self.windows(MOST_WINDOWS)):
            start, moved_to = window.start - WINDOW_S / 2, self.start + 2 * WINDOW_S * number
            for track in self.cut(start, start + 2 * WINDOW_S).tracks:
                times = np.maximum(track.times, start) - start + moved_to
                pieces.append(Track(track.source, track.names, times, track.values.copy()))
        return merged(self.start, self.start + 2 * WINDOW_S * MOST_WINDOWS, pieces)

    def windows(self, most: int) -> list["Clip"]:
        """Up to `most` windows spread evenly over a long clip. A short one is its own window."""
        length = self.end - self.start
        if length <= LONGEST_WHOLE_S:
            return [self]
        count = min(most, int(length / WINDOW_S))
        middles = self.start + (np.arange(count) + 0.5) * length / count
        return [self.cut(middle - WINDOW_S / 2, middle + WINDOW_S / 2) for middle in middles.tolist()]


class Chunk(Effect, frozen=True):
    """Up to a minute of signals for the history, in wall time."""

    clip: Clip


def join(pieces: Sequence[Track]) -> Track:
    """One source's pieces as one track, with every name that any of them has."""
    if len(pieces) == 1:
        return pieces[0]
    columns = {name: place for place, name in enumerate(dict.fromkeys(n for piece in pieces for n in piece.names))}
    times = np.concatenate([piece.times for piece in pieces])
    values, row = np.full((len(times), len(columns)), np.nan, np.float32), 0
    for piece in pieces:
        values[row : row + len(piece.times), [columns[name] for name in piece.names]] = piece.values
        row += len(piece.times)
    order = times.argsort(kind="stable")
    return Track(pieces[0].source, tuple(columns), times[order], values[order])


def merged(start: float, end: float, pieces: Iterable[Track]) -> Clip:
    sources: dict[str, list[Track]] = {}
    for piece in pieces:
        sources.setdefault(piece.source, []).append(piece)
    return Clip(start, end, tuple(map(join, sources.values())))
