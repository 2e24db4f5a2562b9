"""YAMNet, with its logits and two inner layers as outputs. Its own output is too coarse for a cry in an echo."""

import hashlib
from dataclasses import dataclass

import numpy as np

from insension_hub.messages.vocabulary import TIMBRE
from insension_hub.perception import model_files
from insension_hub.perception.networks import Network
from insension_hub.perception.pictures import Image

WINDOW = 15_600
_INNER, _CHANNELS, _LOGITS = (65, 86), 256 + 512, 118
_LOGIT_ZERO, _LOGIT_STEP, _INNER_ZERO = 100, 0.3472, -128
_PEAK, _MOST_GAIN = 0.3, 100
KINDS = {
    "cry": ("Crying, sobbing", "Baby cry, infant cry", "Whimper", "Wail, moan"),
    "scream": ("Screaming", "Yell", "Shout"),
    "groan": ("Groan", "Grunt"),
    "hum": ("Humming", "Singing", "Chant", "Mantra", "Child singing"),
    "child": ("Child speech, kid speaking", "Babbling"),
    "mew": ("Cat", "Meow", "Caterwaul"),
    "low": ("Growling", "Roar", "Moo", "Cattle, bovinae"),
    "laugh": ("Laughter", "Baby laughter", "Giggle", "Snicker", "Belly laugh", "Chuckle, chortle"),
    "cough": ("Cough", "Throat clearing"),
    "sneeze": ("Sneeze",),
    "gasping": ("Gasp", "Pant"),
    "speech": ("Speech",),
    "music": ("Music",),
    "bird": ("Bird", "Fowl", "Chicken, rooster", "Crowing, cock-a-doodle-doo"),
    "pet": ("Bark", "Bow-wow", "Meow"),
    "other": ("Music", "Animal", "Dog", "Cat", "Bird", "Domestic animals, pets", "Television", "Alarm"),
}
_THINGS = range(277, 500)
"""The classes from wind and water, through engines and tools, to knocks and beeps."""


@dataclass(frozen=True)
class Hearing:
    logits: dict[str, float]
    """For each of `KINDS` and for `things`, that of its likeliest class."""
    timbre: Image


class Yamnet:
    def __init__(self) -> None:
        self._network = Network(model_files.SOUND, outputs=(*_INNER, _LOGITS))
        names = self._network.beside("yamnet_label_list.txt").decode().splitlines()
        groups = [[names.index(name) for name in classes] for classes in KINDS.values()] + [list(_THINGS)]
        self._classes = np.concatenate(groups)
        self._starts = np.cumsum([0, *map(len, groups[:-1])])
        # Labels hold what this projection gave, so it never changes, as a random generator's numbers might.
        bits = np.unpackbits(np.frombuffer(hashlib.shake_128(b"timbre").digest(_CHANNELS * len(TIMBRE) // 8), np.uint8))
        self._projection = (2 * bits.reshape(_CHANNELS, -1).astype(np.float32) - 1) / np.float32(_CHANNELS**0.5)

    def hear(self, window: Image) -> Hearing:
        *inner, steps = self._network.run(window * min(_MOST_GAIN, _PEAK / (float(np.abs(window).max()) + 1e-9)))
        logits = (np.maximum.reduceat(steps[self._classes], self._starts).astype(float) - _LOGIT_ZERO) * _LOGIT_STEP
        channels = np.concatenate([each.reshape(-1, each.shape[-1]).mean(axis=0, dtype=np.float32) for each in inner])
        return Hearing(
            dict(zip((*KINDS, "things"), logits.tolist(), strict=True)),
            np.sqrt(channels - _INNER_ZERO) @ self._projection,
        )
