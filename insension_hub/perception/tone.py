"""Pitch and spectrum, straight from the samples."""

from typing import NamedTuple

import numpy as np

from insension_hub.perception.decoding import RATE
from insension_hub.perception.pictures import Image

_BANDS = np.geomspace(80, 7900, 9)
_FRAME, _PADDED, _SHORTEST_LAG, _LONGEST_LAG = 1000, 2048, 12, 230
_TAPER = np.hanning(_FRAME).astype(np.float32)
_LAGS = np.arange(_LONGEST_LAG)
_CLEAR, _STEADY_OCTAVES = 0.7, 0.08


class Tone(NamedTuple):
    voiced: float
    """How nearly the sound repeats itself, from 0 to 1."""
    octave: float
    """The base 2 logarithm of its pitch in hertz."""
    held: float
    """1 for a clear note that hardly moves, as in a wail and seldom in a laugh or a cough."""


def _echoes(frames: Image) -> Image:
    return np.asarray(np.fft.irfft(np.abs(np.fft.rfft(frames, _PADDED)) ** 2)[..., :_LONGEST_LAG])


_TAPER_ECHO = _echoes(_TAPER) / _echoes(_TAPER)[0]


def tone_of(hop: Image) -> Tone:
    echoes = _echoes(hop.reshape(-1, _FRAME) * _TAPER)
    energy = echoes[:, 0] + 1e-12
    echoes /= energy[:, None] * _TAPER_ECHO
    echoes[((echoes < 0).cumsum(axis=1) == 0) | (_LAGS < _SHORTEST_LAG)] = 0
    # A note repeats at every multiple of its period, so shorter lags are favoured a little.
    lags = (echoes * (1 - _LAGS / 1500)).argmax(axis=1)
    voiced = float(echoes[np.arange(len(lags)), lags] @ energy / energy.sum())
    octaves = np.log2(RATE / np.maximum(lags, _SHORTEST_LAG))
    steady = np.median(np.abs(np.diff(octaves))) < _STEADY_OCTAVES
    return Tone(voiced, float(np.median(octaves)), float(voiced > _CLEAR and steady))


def bands_and_pitch(samples: Image) -> dict[str, float]:
    """The share of the sound in each of eight bands, and its pitch in hertz if it has one. Labels hold these."""
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 2 * len(samples))) ** 2 + 1e-12
    bands = np.add.reduceat(power, (_BANDS * 2 * len(samples) / RATE).astype(int))[:-1]
    found = {f"sound_band_{n}": round(share, 3) for n, share in enumerate((bands / bands.sum()).tolist(), 1)}
    echo = np.fft.irfft(power)[: RATE // 70]
    first = max(RATE // 1200, int(np.argmax(echo < 0)))
    lag = first + int(echo[first:].argmax())
    return found | ({"pitch": round(RATE / lag, 1)} if echo[lag] > 0.5 * echo[0] and lag > first else {})
