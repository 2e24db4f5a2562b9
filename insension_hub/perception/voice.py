"""Sounds to signs. The last second of sound is all that is ever held."""

from typing import Any

import numpy as np

from insension_hub.messages import vocabulary
from insension_hub.perception import calls
from insension_hub.perception.background import decibels
from insension_hub.perception.listening import HOPS_A_WINDOW, Listener
from insension_hub.perception.pictures import Image
from insension_hub.perception.tone import bands_and_pitch

MUTED_AFTER_HOPS = 240
SILENCE_DB = -60.0
LEVELS = {"laugh": 0.15, "cough": 0.3, "sneeze": 0.3, "gasping": 0.3, "speech": 0.5, "hum": 0.5}
"""The score from which each of the short sounds counts as present."""
_CALLS = ("cry", "scream", "groan")


class Ear:
    def __init__(self) -> None:
        self.playing = False
        """The hub is playing something in her room."""
        self._listener, self._bout = Listener(), calls.Bout()
        self._sent_timbre = False
        self._cried = 0.0
        self._silent_hops = HOPS_A_WINDOW

    @property
    def muted(self) -> bool:
        return self._silent_hops >= MUTED_AFTER_HOPS

    def hear(self, hop: Image) -> dict[str, Any]:
        """The `signals` and `features` of a message, given the next quarter of a second."""
        hop = hop if np.isfinite(hop.sum()) else np.nan_to_num(hop)
        self._silent_hops = 0 if hop.any() else self._silent_hops + 1
        moment = self._listener.listen(hop)
        signs = dict.fromkeys(vocabulary.VOICE, 0.0) | self._bout.follow(moment, playing=self.playing)
        if self._silent_hops >= HOPS_A_WINDOW and not self._bout.is_on:
            return {}  # No real room is this silent: the microphone is muted or dead.
        features = {"loudness": max(decibels(hop), -90)}
        if features["loudness"] >= SILENCE_DB:
            features |= bands_and_pitch(hop[-2048:])
        self._cried *= 0.93
        self._sent_timbre = moment is not None and not self._sent_timbre  # Windows overlap, so every other will do.
        if moment:
            signs |= self._short_sounds(moment)
        if moment and self._sent_timbre:
            features |= zip(vocabulary.TIMBRE, moment.timbre.astype(float).round(2).tolist(), strict=True)
        signs["vocalising"] = max(signs[sign] for sign in ("vocalising", "laugh", *_CALLS))
        if self.playing or (moment and moment.logits["music"] >= 0 and not self._bout.is_on):
            # Singing and laughter may be the music's. A call for help must still get through.
            return {"signals": {sign: round(signs[sign], 3) for sign in _CALLS}}
        return {"signals": {sign: round(value, 3) for sign, value in signs.items()}, "features": features}

    def _short_sounds(self, moment: calls.Moment) -> dict[str, float]:
        scores = {kind: calls.strength(moment.logits[kind] / 2) for kind in (*LEVELS, "cry", "other")}
        # Parts of a cry sound like laughter, and taking a cry for a laugh is the worse mistake.
        self._cried = max(self._cried, scores["cry"], 0.5 * self._bout.is_on)
        signs = {}
        for kind, level in LEVELS.items():
            against = max(level, 0.7 * scores["other"], 2 * self._cried * (kind == "laugh"))
            signs[kind] = scores[kind] ** 2 / (scores[kind] ** 2 + against**2)
        signs["vocalising"] = max(signs.pop("speech"), signs.pop("hum"))
        return signs | {"scream": calls.strength(moment.scream / 2)}
