"""The last minute of frames, packed as they come so that a message costs little."""

import struct
from bisect import bisect_left
from functools import lru_cache

import numpy as np

from insension_hub.messages.events import Signals
from insension_hub.signals.clips import WINDOW_S, Clip, Track, merged
from insension_hub.signals.current import HOLD_S

CHUNK_S = 60.0
CLOSEST_FRAMES_S = 0.06
"""Windows are read at ten frames a second, so a faster source is thinned. The passport still sees every message."""

MOST_NAMES = 8000
"""In a minute, from all her sources. A frame that brings more is not kept, and the passport still sees it."""

_Layout = tuple[str, tuple[str, ...], tuple[str, ...]]


@lru_cache(maxsize=64)
def _packer(count: int) -> struct.Struct:
    return struct.Struct(f"{count}f")


class _Frames:
    __slots__ = ("layout", "rows", "times")

    def __init__(self, layout: _Layout) -> None:
        self.layout = layout
        self.times: list[float] = []
        self.rows: list[bytes] = []

    def since(self, start: float, offset: float) -> Track | None:
        first = bisect_left(self.times, start)
        if first == len(self.times):
            return None
        source, signs, inputs = self.layout
        values = np.frombuffer(b"".join(self.rows[first:]), np.float32).reshape(
            len(self.times) - first, len(signs) + len(inputs)
        )
        return Track(source, signs + inputs if inputs else signs, np.array(self.times[first:]) + offset, values)


class FrameBuffer:
    def __init__(self) -> None:
        self.unsaved_since: float | None = None
        self._frames: dict[_Layout, _Frames] = {}
        self._latest: dict[str, _Frames] = {}
        self._names: set[str] = set()

    def add(self, message: Signals, now: float) -> None:
        frames = self._latest.get(message.source)
        if frames is not None and now - frames.times[-1] < CLOSEST_FRAMES_S:
            return
        layout = (message.source, message.signs, message.inputs)
        if frames is None or frames.layout != layout:
            names = {*message.signs, *message.inputs} - self._names if layout not in self._frames else set()
            if len(self._names) + len(names) > MOST_NAMES:
                return
            self._names |= names
            frames = self._latest[message.source] = self._frames.setdefault(layout, _Frames(layout))
        frames.times.append(now)
        frames.rows.append(_packer(len(message.signs) + len(message.inputs)).pack(*message.strengths, *message.values))
        if self.unsaved_since is None:
            self.unsaved_since = now

    def window(self, now: float) -> Clip:
        return self._clip(now - WINDOW_S, now, now - WINDOW_S - HOLD_S, 0)

    def whole(self, end: float) -> Clip:
        return self._clip(0, end, -HOLD_S, 0)

    def cut_chunk(self, now: float, offset: float) -> Clip | None:
        """The frames not yet saved, in wall time. Only what a window needs is kept."""
        since, self.unsaved_since = self.unsaved_since, None
        if since is None:
            return None
        chunk = self._clip(since, now, since, offset)
        for frames in self._frames.values():
            old = bisect_left(frames.times, now - WINDOW_S - HOLD_S)
            del frames.times[:old], frames.rows[:old]
        self._frames = {layout: frames for layout, frames in self._frames.items() if frames.times}
        self._names = {name for _, signs, inputs in self._frames for name in (*signs, *inputs)}
        self._latest = {source: frames for source, frames in self._latest.items() if frames.times}
        return chunk

    def _clip(self, start: float, end: float, since: float, offset: float) -> Clip:
        pieces = (frames.since(since, offset) for frames in self._frames.values())
        return merged(start + offset, end + offset, (piece for piece in pieces if piece is not None))
