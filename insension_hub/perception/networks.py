"""Running MediaPipe's networks on LiteRT."""

import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from insension_hub.perception import model_files
from insension_hub.perception.model_files import MissingModelError
from insension_hub.perception.pictures import Image, Picture, Points, Region
from insension_hub.perception.serving import Client, ServerLostError


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT's C++ announces itself on standard error."""
    saved, nothing = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nothing, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nothing)


Key = tuple[str, str | None, tuple[int, ...]]
"""A model file, the member of it if it is an archive, and the tensors to give in place of its own outputs."""


@cache
def _loaded(key: Key) -> tuple[Interpreter, int, list[int]]:
    file, member, outputs = key
    content = _beside(file, member) if member else model_files.read(file)
    try:
        with _quiet():
            content = model_files.with_outputs(content, outputs) if outputs else content
            interpreter = Interpreter(model_content=content, num_threads=1)
            interpreter.allocate_tensors()
    except (ValueError, RuntimeError):
        raise MissingModelError(file) from None
    wanted = [out["index"] for out in interpreter.get_output_details()]
    return interpreter, interpreter.get_input_details()[0]["index"], wanted


def _beside(file: str, member: str) -> bytes:
    return zipfile.ZipFile(io.BytesIO(model_files.read(file))).read(member)


def run_here(key: Key, values: Image | None, scale: float = 1, shift: float = 0) -> list[Image]:
    """With no values, it gives the shape of the input."""
    interpreter, given, wanted = _loaded(key)
    if values is None:
        return [np.array(interpreter.tensor(given)().shape)]
    interpreter.tensor(given)()[...] = values if scale == 1 else values * np.float32(scale) + np.float32(shift)
    interpreter.invoke()
    return [np.atleast_1d(interpreter.get_tensor(index).squeeze()) for index in wanted]


class Network:
    """The file is checked at once. The interpreter is built on first use, since many are never needed."""

    server: ClassVar[Client | None] = None

    def __init__(self, file: str, member: str | None = None, outputs: Sequence[int] = ()) -> None:
        self._key: Key = (file, member, tuple(outputs))
        model_files.check(file)

    @cached_property
    def side(self) -> int:
        return int(self.run(None)[0][:2][-1])

    def beside(self, member: str) -> bytes:
        """Another file in the same archive. A model with metadata is a zip too."""
        with zipfile.ZipFile(model_files.folder() / self._key[0]) as archive:
            return archive.read(member)

    def run(self, values: Image | None, scale: float = 1, shift: float = 0) -> list[Image]:
        if Network.server:
            try:
                return list(Network.server.ask(self._key, values, scale, shift))
            except ServerLostError:
                Network.server = None
        return run_here(self._key, values, scale, shift)

    def look(self, picture: Picture, region: Region, *, signed: bool = False) -> list[Image]:
        """Run on a region, scaled to 0-1 or, if `signed`, to -1-1."""
        pixels = region.cut(picture.rgb, self.side)
        if picture.gain > 1:
            pixels = cv2.convertScaleAbs(pixels, alpha=picture.gain)
        return self.run(pixels, (1 + signed) / 255, -signed)


@dataclass(frozen=True)
class Detection:
    score: float
    centre: Points
    size: float
    keypoints: Points


class Detector:
    """A single-shot detector. `grids` gives the cells across, and the anchors in each cell, of each of its layers."""

    def __init__(self, file: str, grids: Sequence[tuple[int, int]], *, signed: bool = True) -> None:
        self._network, self._signed = Network(file), signed
        cells = [np.repeat((np.mgrid[:n, :n].reshape(2, -1)[::-1].T + 0.5) / n, each, axis=0) for n, each in grids]
        self._anchors = np.concatenate(cells)

    def find(self, picture: Picture, region: Region, least: float = 0.5) -> list[Detection]:
        """The best first. Overlapping boxes are averaged into one."""
        offsets, logits = self._network.look(picture, region, signed=self._signed)
        hits = np.flatnonzero(logits > np.log(least / (1 - least)))
        scores = sigmoid(logits[hits])
        points = offsets[hits].reshape(len(hits), offsets.shape[1] // 2, 2) / self._network.side
        sizes = points[:, 1].max(axis=1)
        points = np.delete(points, 1, axis=1) + self._anchors[hits, None]
        found, left = [], np.ones(len(hits), bool)
        while left.any():
            best = int(np.argmax(scores * left))
            same = left & (np.abs(points[:, 0] - points[best, 0]).max(axis=1) <= 0.7 * abs(sizes[best]))
            weights = scores[same] / scores[same].sum()
            mean = region.to_picture(np.tensordot(weights, points[same], 1))
            found.append(Detection(float(scores[best]), mean[0], float(weights @ sizes[same]) * region.size, mean[1:]))
            left &= ~same
        return found


def sigmoid(logits: Image) -> Image:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
