"""From decoded frames to ten upright pictures a second, and to sound a quarter of a second at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from insension_hub.perception.pictures import Image, Picture

FRAMES_A_SECOND = 10
WIDEST = 1280
RATE, HOP = 16_000, 4000
"""Samples of sound in a second, and in each `Sound`."""
SHORTEST_GAP_S = 0.25
_GREY_FIRST = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "nv12", "gray")


@dataclass(frozen=True)
class Sound:
    t: float
    """When its last sample was heard."""
    samples: Image


class PictureMaker:
    def __init__(self, *, every_key_frame: bool = False) -> None:
        """Key frames are what shows a frozen camera, so a live stream keeps those that thinning would drop."""
        self._every_key_frame = every_key_frame
        self._slot: int | None = None
        self._after_key = True
        self._grey, self._colour = VideoReformatter(), VideoReformatter()

    def pictures(self, frame: av.VideoFrame, t: float) -> Iterator[Picture]:
        slot = int(t * FRAMES_A_SECOND + 0.1)
        rare_key = self._every_key_frame and frame.key_frame and not self._after_key
        self._after_key = bool(frame.key_frame)
        if slot != self._slot or rare_key:
            self._slot = slot
            yield self._picture(frame, t)

    def _picture(self, frame: av.VideoFrame, t: float) -> Picture:
        shrink = -(-frame.width // WIDEST)
        size, turns = (frame.width // shrink, frame.height // shrink), round(frame.rotation / 90) % 4
        if shrink == 1 and frame.format.name in _GREY_FIRST:
            plane: Any = frame.planes[0]
            rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)
            grey = _turned(rows[: frame.height, : frame.width], turns)
        else:
            grey = _converted(self._grey, frame, "gray", size, turns)
        colour = partial(_converted, self._colour, frame, "rgb24", size, turns)
        return Picture(t, grey, colour, key=bool(frame.key_frame))


def _converted(
    reformatter: VideoReformatter, frame: av.VideoFrame, kind: str, size: tuple[int, int], turns: int
) -> Image:
    converted = reformatter.reformat(frame, size[0], size[1], kind, interpolation="FAST_BILINEAR", threads=1)
    return _turned(converted.to_ndarray(), turns)


def _turned(image: Image, turns: int) -> Image:
    return np.ascontiguousarray(np.rot90(image, turns)) if turns else image


class SoundMaker:
    """Follows the timestamps through gaps and late starts, and the format through its changes."""

    def __init__(self) -> None:
        self._format: tuple[object, ...] = ()
        self._resampler = av.AudioResampler("flt", "mono", RATE)
        self._waiting = np.zeros(0, np.float32)
        self._waiting_from = 0.0

    def sounds(self, frame: av.AudioFrame, t: float | None) -> Iterator[Sound]:
        if (given := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._format:
            self._format, self._resampler = given, av.AudioResampler("flt", "mono", RATE)
        if t is not None and t - (self._waiting_from + len(self._waiting) / RATE) > SHORTEST_GAP_S:
            yield from self.rest()
            self._waiting_from = t
        parts = (part.to_ndarray()[0] for part in self._resampler.resample(frame))
        self._waiting = np.concatenate([self._waiting, *parts])
        while len(self._waiting) >= HOP:
            self._waiting_from += HOP / RATE
            yield Sound(self._waiting_from, self._waiting[:HOP])
            self._waiting = self._waiting[HOP:]

    def rest(self) -> Iterator[Sound]:
        """What is left over at a gap or at the end."""
        left, self._waiting = self._waiting, self._waiting[:0]
        if len(left):
            self._waiting_from += len(left) / RATE
            yield Sound(self._waiting_from, np.pad(left, (0, HOP - len(left))))
