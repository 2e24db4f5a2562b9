"""Running MediaPipe's networks on LiteRT."""

import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from insension_hub.perception import model_files
from insension_hub.perception.model_files import MissingModelError
from insension_hub.perception.pictures import Image, Picture, Points, Region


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


class Network:
    """The file is checked at once. The interpreter is built on first use, since many are never needed."""

    def __init__(self, file: str, member: str | None = None, outputs: Sequence[int] = ()) -> None:
        """`outputs` are tensors to give in place of the network's own."""
        self._file, self._member, self._outputs = file, member, outputs
        model_files.read(file)

    @cached_property
    def _loaded(self) -> tuple[Interpreter, int, list[int], int]:
        content = self.beside(self._member) if self._member else model_files.read(self._file)
        if self._outputs:
            content = model_files.with_outputs(content, self._outputs)
        try:
            with _quiet():
                interpreter = Interpreter(model_content=content, num_threads=1)
                interpreter.allocate_tensors()
        except (ValueError, RuntimeError):
            raise MissingModelError(self._file) from None
        given = interpreter.get_input_details()[0]
        return (
            interpreter,
            given["index"],
            [out["index"] for out in interpreter.get_output_details()],
            int(given["shape"][:2][-1]),
        )

    @property
    def side(self) -> int:
        return self._loaded[3]

    def beside(self, member: str) -> bytes:
        """Another file in the same archive. A model with metadata is a zip too."""
        return zipfile.ZipFile(io.BytesIO(model_files.read(self._file))).read(member)

    def run(self, values: Image) -> list[Image]:
        interpreter, given, wanted, _ = self._loaded
        interpreter.tensor(given)()[...] = values
        interpreter.invoke()
        return [np.atleast_1d(interpreter.get_tensor(index).squeeze()) for index in wanted]

    def look(self, picture: Picture, region: Region, *, signed: bool = False) -> list[Image]:
        """Run on a region, scaled to 0-1 or, if `signed`, to -1-1."""
        pixels = region.cut(picture.rgb, self.side)
        if picture.gain > 1:
            pixels = cv2.convertScaleAbs(pixels, alpha=picture.gain)
        values = pixels.astype(np.float32)
        values *= np.float32((1 + signed) / 255)
        if signed:
            values -= 1
        return self.run(values)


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
