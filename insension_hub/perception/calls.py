"""Calls for help. A cry or a groan is judged over its bout, and a scream at once. Scores are in YAMNet's logits."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from insension_hub.perception.decoding import HOP, RATE
from insension_hub.perception.pictures import Image
from insension_hub.perception.tone import Tone

HOP_S = HOP / RATE
KIN = ("cry", "cry", "hum", "child", "mew", "low")
"""What YAMNet takes a wordless voice for. In an echo it is sure of none of them, and all of them rise together."""
RIVALS = {"laugh": 0.1, "cough": 0.2, "bird": 0.05, "things": 0.05}
EVEN = -3.87
"""The score at which a moment speaks neither for a call nor against one."""
MOST_A_SECOND, ENOUGH, MOST, LEAK = 3.0, 1.5, 3.75, 0.02
NEAR_DB, PEAK_FALLS_DB = 4.0, 0.05
"""What is well below her call is the room between her breaths, and says nothing about the call."""
MASKED_WEIGHT = 0.25
PLAYING_DOUBT = 0.5
"""While the hub plays something, a hummed lullaby must not count as a groan."""
LONGEST_GASP_S = 2.5
SCREAM, FAINT_SCREAM, SPEECH_OVER_A_SCREAM = 4.85, -4.0, 5.0
SCREAM_OCTAVE, CRY_OCTAVE = 9.2, 8.1
"""About 590 and 275 hertz."""


@dataclass(frozen=True)
class Moment:
    """The last second, in which something stood out."""

    logits: Mapping[str, float]
    timbre: Image
    tone: Tone
    loudness: float
    hop_loudness: float
    scream: float = -math.inf


def strength(margin: float) -> float:
    return 0.5 + 0.5 * math.tanh(margin)


def call_score(moment: Moment) -> float:
    logits = moment.logits
    kin = sum(logits[kind] for kind in KIN) / len(KIN)
    rivals = sum(weight * logits[kind] for kind, weight in RIVALS.items())
    music_or_pet = max(logits["music"], logits["pet"])
    clearly_other = (
        min(music_or_pet + 1, music_or_pet - logits["cry"] - 3),
        (logits["bird"] - logits["cry"] + 1) / 4,
        (logits["laugh"] + 3.5) / 2,
        (logits["speech"] - 1) / 2,
        2 * (0.6 - moment.tone.voiced),
    )
    return kin - rivals + moment.tone.held - sum(max(0, each) for each in clearly_other) - EVEN


def scream_score(logits: Mapping[str, float], tone: Tone) -> float:
    """A scream is high and voiced, and is neither another sound of the mouth nor an animal's or a thing's."""
    mouth = max(logits[kind] for kind in ("laugh", "cough", "sneeze", "gasping"))
    other = max(logits[kind] for kind in ("bird", "pet", "things"))
    unlike = min(1, max(0, SCREAM_OCTAVE - tone.octave)) + 2 * max(0, 0.85 - tone.voiced)
    milder = max(0, logits["cry"] - logits["scream"]) / 2 + max(0, logits["music"] + 2) + max(0, logits["speech"] - 1)
    faint = 2 * max(0, FAINT_SCREAM - logits["scream"])
    return logits["scream"] - mouth - other - 1.5 * unlike - milder - faint - SCREAM


def plainly_spoken(logits: Mapping[str, float]) -> float:
    """A high syllable, cut out and repeated, can pass for a scream. Heard in its sentence, it does not."""
    return max(0.0, logits["speech"] - logits["scream"] - SPEECH_OVER_A_SCREAM)


class Bout:
    """The evidence that she is calling, which her gasps do not undo."""

    def __init__(self) -> None:
        self._evidence = 0.0
        self._peak = -math.inf
        self._gasp_s = math.inf
        self._shrillness = 0.0
        """Above zero for a cry, and below it for a groan."""

    @property
    def is_on(self) -> bool:
        return self._strength() > 0.5

    def follow(self, moment: Moment | None, *, playing: bool) -> dict[str, float]:
        self._peak -= PEAK_FALLS_DB
        self._gasp_s += HOP_S
        self._evidence -= LEAK * HOP_S
        if moment:
            self._weigh(moment, call_score(moment) - PLAYING_DOUBT * playing)
        self._evidence = min(MOST, max(0.0, self._evidence))
        calling, shrillness = self._strength(), self._shrillness
        # Between the two it is both, so that a passport which names only one of them does not miss her.
        return {"cry": min(calling, strength(shrillness + 1)), "groan": min(calling, strength(0.5 - shrillness))}

    def _weigh(self, moment: Moment, score: float) -> None:
        logits = moment.logits
        if score > 0:
            self._peak = max(self._peak, moment.loudness)
        weight = min(1.0, max(0.0, 2 + (moment.loudness - self._peak) / NEAR_DB))
        if score < 0 and max(logits["speech"] - 2, logits["music"]) > max(0, logits["laugh"] + 3):
            weight *= MASKED_WEIGHT  # A television or music covers her. It does not show that she has stopped.
        step = weight * min(MOST_A_SECOND, max(-MOST_A_SECOND, score)) * HOP_S
        self._evidence += step
        if step > 0:
            shrill = 2 * (moment.tone.octave - CRY_OCTAVE) + (logits["cry"] - max(logits["groan"], logits["low"])) / 2
            self._shrillness += (shrill - self._shrillness) * min(1, step / min(ENOUGH, max(step, self._evidence)))
            if weight > 0.5 and moment.hop_loudness > self._peak - 15:
                self._gasp_s = 0.0

    def _strength(self) -> float:
        """The more evidence there is, the longer the gasp that it bridges."""
        beyond = self._evidence - ENOUGH
        if self._gasp_s > max(0, min(LONGEST_GASP_S, 4 * beyond)):
            return 0.0
        return strength(beyond)
