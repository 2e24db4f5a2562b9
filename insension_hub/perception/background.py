"""The room's own steady sound: how loud it is, and what is left of a hop without it."""

from collections import deque

import numpy as np

from insension_hub.perception.pictures import Image

REMEMBERED_HOPS = 60
"""A fan or a pump is background after 15 seconds. Nobody cries for that long without taking a breath."""
SETTLING_HOPS = 20
"""A recording may begin in the middle of a cry, so at first nothing is taken for background."""
_FRAME, _STEP = 500, 250
_TAPER = np.sqrt(np.hanning(_FRAME + 1)[:_FRAME]).astype(np.float32)
_SMOOTH = np.ones(5, np.float32) / 5
_LEAST_TO_NOISE = 2.1
"""The least power seen in a band is under its mean, and a little more than the mean is taken away."""
_LEAST_GAIN = 0.15
_USUAL_SHARE, _USUAL_TO_NOISE, _LEAST_GAIN_OVER_USUAL = 0.3, 8.0, 0.03


def decibels(samples: Image) -> float:
    return round(10 * float(np.log10(samples @ samples / len(samples) + 1e-12)), 1)


class Background:
    def __init__(self) -> None:
        self._levels: deque[float] = deque(maxlen=REMEMBERED_HOPS)
        self._spectra = np.full((REMEMBERED_HOPS, _STEP + 1), np.inf, np.float32)
        self._hops = 0
        self._samples, self._overlaps = np.zeros(_STEP, np.float32), np.zeros((2, _STEP), np.float32)
        self._power = np.zeros((1, _STEP + 1), np.float32)

    @property
    def loudness(self) -> float:
        return min(self._levels) if self._hops > SETTLING_HOPS else -np.inf

    @property
    def usual_loudness(self) -> float:
        """With whatever has been playing."""
        return sorted(self._levels)[int(_USUAL_SHARE * len(self._levels))]

    def remove_from(self, hop: Image) -> tuple[Image, Image]:
        """The hop less the steady sound, and less all that is usual, such as music or talk. Both are 16 ms late."""
        samples = np.concatenate([self._samples, hop])
        spectrum = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(samples, _FRAME)[::_STEP] * _TAPER)
        powers = np.concatenate([self._power, spectrum.real**2 + spectrum.imag**2])
        self._samples, self._power = samples[-_STEP:], powers[-1:]
        self._levels.append(decibels(hop))
        self._spectra[self._hops % REMEMBERED_HOPS] = np.convolve(powers[1:].mean(axis=0), _SMOOTH, "same")
        self._hops += 1
        is_settled = self._hops > SETTLING_HOPS
        power, spectra = (powers[1:] + powers[:-1]) / 2 + 1e-12, self._spectra[: self._hops]
        steady = _LEAST_TO_NOISE * spectra.min(axis=0) * is_settled
        cleaned = self._joined(spectrum * np.sqrt(np.maximum(1 - steady / power, _LEAST_GAIN**2)), 0)
        usual = _USUAL_TO_NOISE * np.sort(spectra, axis=0)[int(_USUAL_SHARE * len(spectra))] * is_settled
        return cleaned, self._joined(spectrum * np.maximum(1 - usual / power, _LEAST_GAIN_OVER_USUAL), 1)

    def _joined(self, spectrum: Image, output: int) -> Image:
        frames = np.fft.irfft(spectrum) * _TAPER
        tails = np.vstack([self._overlaps[output], frames[:-1, _STEP:]])
        self._overlaps[output] = frames[-1, _STEP:]
        return np.asarray((frames[:, :_STEP] + tails).ravel(), np.float32)
