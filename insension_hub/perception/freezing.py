"""Telling a hung camera from someone who lies still.

A hung camera encodes one picture again and again. Its decoded frames differ a little, but each block of a key frame
soon repeats an earlier one exactly. A real sensor's noise makes nearly every detailed block of every key frame new.
JPEG rounds most of that noise away, but there a hung camera repeats whole pictures, and a sensor never does.
"""

from collections import deque

import numpy as np

from insension_hub.perception.pictures import Image, Picture

FROZEN_AFTER_S = 60.0
NEW_BLOCKS = 0.75
"""The share of detailed blocks that must be new. A sensor gives 0.96 or more, and a hung encoder 0.6 or less."""
FLICKERING_BLOCKS = 0.02
"""Where every picture is a key frame, the share of blocks in which it must differ from each earlier one."""
MOVEMENT, NOISE, LEAST_DETAIL = 10.0, 0.5, 1.5
"""In grey levels: the change of a block's mean, the mean change of its pixels, and their spread."""
_BLOCK, _ROWS, _COLUMNS = 8, 20, 32
_KEY_FRAMES_KEPT, _REPEATS_NEEDED = 30, 3
_MARGIN = 0.12
"""Cameras write their clock along the top or the bottom."""


class FreezeWatch:
    def __init__(self) -> None:
        self._alive_at: float | None = None
        self._keys: deque[Image] = deque(maxlen=_KEY_FRAMES_KEPT)
        self._latest: deque[Picture] = deque(maxlen=2)
        self._key_at = self._looked_at = -np.inf
        self._looked = np.zeros(0, np.int16)
        self._repeats = 0
        self._unchanged = True

    def frozen_for(self, t: float) -> float:
        """For how long the picture is known to have been frozen."""
        proven = self._alive_at is not None and (self._unchanged or self._repeats >= _REPEATS_NEEDED)
        return max(0.0, t - (self._alive_at or 0) - FROZEN_AFTER_S) if proven else 0.0

    def watch(self, picture: Picture) -> None:
        if self._alive_at is None or self._moves(picture) or self._has_noise(picture):
            self._alive_at, self._repeats, self._unchanged = picture.t, 0, True
        self._latest.append(picture)

    def _moves(self, picture: Picture) -> bool:
        if picture.t - self._looked_at < 1:
            return False
        before, self._looked, self._looked_at = self._looked, _blocks(picture), picture.t
        if before.shape != self._looked.shape:
            return True
        change = self._looked - before
        self._unchanged &= not change.any()
        # A picture with no detail is too dark to judge, and is reported as that.
        blank = np.quantile(self._looked.std(axis=1), 0.9) < LEAST_DETAIL
        return bool(blank or np.abs(change.mean(axis=1)).max() > MOVEMENT)

    def _has_noise(self, picture: Picture) -> bool:
        if not picture.key or picture.t - self._key_at < 0.9:
            return False
        blocks, self._key_at = _blocks(picture), picture.t
        detail = blocks.std(axis=1)
        detailed = detail >= np.quantile(detail, 0.75)
        differs = np.array([(each != blocks).any(axis=1) for each in self._keys if each.shape == blocks.shape])
        self._keys.append(blocks)
        self._repeats += 1
        if not len(differs):
            return True
        if all(each.key for each in self._latest):
            return bool(differs.mean(axis=1).min() >= FLICKERING_BLOCKS)
        new = differs[:, detailed].all(axis=0)
        return bool(np.mean(new) >= NEW_BLOCKS) or self._restless_between_key_frames()

    def _restless_between_key_frames(self) -> bool:
        """An encoder that only refines one picture has finished by the next key frame."""
        if len(self._latest) < 2 or any(each.key for each in self._latest):
            return False
        one, other = map(_blocks, self._latest)
        return one.shape == other.shape and bool(np.abs(one - other).mean() > NOISE)


def _blocks(picture: Picture) -> Image:
    """A spread of the encoder's own blocks, one a row."""
    down, across = picture.height // _BLOCK, picture.width // _BLOCK
    grid = picture.grey[: down * _BLOCK, : across * _BLOCK].reshape(down, _BLOCK, across, _BLOCK)
    rows = np.linspace(_MARGIN * down, (1 - _MARGIN) * down - 1, _ROWS).astype(int)
    columns = np.linspace(0, across - 1, _COLUMNS).astype(int)
    return np.asarray(grid[rows[:, None], :, columns].reshape(-1, _BLOCK * _BLOCK), np.int16)
