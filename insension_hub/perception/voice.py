"""Sounds to signs, with YAMNet. The last second of sound is all that is ever held."""

from typing import Any

import numpy as np

from insension_hub.perception import model_files
from insension_hub.perception.decoding import RATE
from insension_hub.perception.networks import Network
from insension_hub.perception.pictures import Image

WINDOW = 15_600
MUTED_AFTER_HOPS = 240
SILENCE_DB = -60.0
SOUNDS = {
    # sign: YAMNet's classes for it, and the score at which it counts as present
    "cry": (("Crying, sobbing", "Baby cry, infant cry", "Whimper", "Wail, moan"), 0.25),
    "laugh": (("Laughter", "Baby laughter", "Giggle", "Snicker", "Belly laugh", "Chuckle, chortle"), 0.15),
    "scream": (("Screaming", "Yell", "Shout"), 0.2),
    "groan": (("Groan", "Grunt", "Wail, moan"), 0.25),
    "cough": (("Cough", "Throat clearing"), 0.3),
    "sneeze": (("Sneeze",), 0.3),
    "vocalising": (("Speech", "Child speech, kid speaking", "Babbling", "Humming", "Child singing"), 0.5),
}
_NOT_HERS = ("Music", "Animal", "Dog", "Cat", "Bird", "Domestic animals, pets", "Television", "Alarm")
_CALLS = ("cry", "scream", "groan")
_BANDS = np.geomspace(80, 7900, 9)


class Ear:
    def __init__(self) -> None:
        self.playing = False
        """The hub is playing something in her room."""
        self._network = Network(model_files.SOUND)
        names = self._network.beside("yamnet_label_list.txt").decode().splitlines()
        self._classes = {sign: [names.index(name) for name in classes] for sign, (classes, _) in SOUNDS.items()}
        self._not_hers = [names.index(name) for name in _NOT_HERS]
        self._cried = 0.0
        self._silent_hops = 0
        self._window = np.zeros(WINDOW, np.float32)

    @property
    def muted(self) -> bool:
        return self._silent_hops >= MUTED_AFTER_HOPS

    def hear(self, hop: Image) -> dict[str, Any]:
        """The `signals` and `features` of a message, given the next quarter of a second."""
        self._window = window = np.concatenate([self._window[len(hop) :], np.nan_to_num(hop)])
        self._silent_hops = 0 if window.any() else self._silent_hops + 1
        if self._silent_hops:
            return {}  # No real room is this silent: the microphone is muted or dead.
        loudness = _decibels(window)
        signs, features = dict.fromkeys(SOUNDS, 0.0), {"loudness": max(_decibels(hop), -90)}
        if loudness < SILENCE_DB:
            return {"signals": signs, "features": features}
        [scores] = self._network.run(np.clip(window * min(10, max(1, 0.3 / np.abs(window).max())), -1, 1))
        own = {sign: float(scores[classes].max()) for sign, classes in self._classes.items()}
        other, music = float(scores[self._not_hers].max()), float(scores[self._not_hers[0]])
        # Parts of a cry sound like laughter, and taking a cry for a laugh is the worse mistake.
        self._cried = max(own["cry"], 0.93 * self._cried)
        for sign, (_, level) in SOUNDS.items():
            # A sound must also stand out against what else it could be.
            level = max(level, 0.7 * other, 2 * self._cried * (sign == "laugh"), 0.5 * self.playing)
            signs[sign] = own[sign] ** 2 / (own[sign] ** 2 + level**2)
        signs["vocalising"] = max(signs[sign] for sign in ("vocalising", "laugh", *_CALLS))
        if self.playing or music >= 0.5:
            # Singing and laughter may be the music's. A call for help must still get through.
            return {"signals": {sign: round(signs[sign], 3) for sign in _CALLS}}
        return {
            "signals": {sign: round(value, 3) for sign, value in signs.items()},
            "features": features | _timbre(window[-2048:]),
        }


def _decibels(samples: Image) -> float:
    return round(10 * float(np.log10(samples @ samples / len(samples) + 1e-12)), 1)


def _timbre(samples: Image) -> dict[str, float]:
    """The share of the sound in each of eight bands, and its pitch in hertz if it has one."""
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 2 * len(samples))) ** 2 + 1e-12
    bands = np.add.reduceat(power, (_BANDS * 2 * len(samples) / RATE).astype(int))[:-1]
    found = {f"sound_band_{n}": round(share, 3) for n, share in enumerate((bands / bands.sum()).tolist(), 1)}
    echo = np.fft.irfft(power)[: RATE // 70]
    first = max(RATE // 1200, int(np.argmax(echo < 0)))
    lag = first + int(echo[first:].argmax())
    return found | ({"pitch": round(RATE / lag, 1)} if echo[lag] > 0.5 * echo[0] and lag > first else {})
