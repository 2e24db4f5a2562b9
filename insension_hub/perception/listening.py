"""Picking out what stands out from the room, and asking YAMNet what it is."""

import math
from collections import deque

import numpy as np

from insension_hub.perception import calls
from insension_hub.perception.background import Background, decibels
from insension_hub.perception.decoding import HOP
from insension_hub.perception.pictures import Image
from insension_hub.perception.tone import Tone, tone_of
from insension_hub.perception.yamnet import WINDOW, Yamnet

HOPS_A_WINDOW = 4
FAINTEST_DB, STANDS_OUT_DB, OVER_MUSIC_DB = -75.0, 4.0, 3.0
MUSIC = -1.5
"""The logit from which music may be hiding her."""
_SLICES = 40


class Listener:
    def __init__(self) -> None:
        self._yamnet, self._background = Yamnet(), Background()
        self._cleaned, self._foreground = np.zeros((2, HOPS_A_WINDOW * HOP), np.float32)
        self._hops: deque[tuple[float, Tone | None]] = deque([(0, None)] * HOPS_A_WINDOW, HOPS_A_WINDOW)
        """The power of each hop in the window, and the tone of those that stood out."""

    def listen(self, hop: Image) -> calls.Moment | None:
        """None while nothing stands out from the background, which spares the network too."""
        (cleaned, foreground), hop_loudness = self._background.remove_from(hop), decibels(hop)
        self._cleaned = np.concatenate([self._cleaned[HOP:], cleaned])
        self._foreground = np.concatenate([self._foreground[HOP:], foreground])
        stands_out = hop_loudness > max(FAINTEST_DB, self._background.loudness + STANDS_OUT_DB)
        self._hops.append((10 ** (hop_loudness / 10), tone_of(cleaned) if stands_out else None))
        sounding = [(power, tone) for power, tone in self._hops if tone]
        if not sounding:
            return None
        powers, tones = zip(*sounding, strict=True)
        tone = Tone(*np.average(tones, axis=0, weights=powers).tolist())
        loudness = 10 * math.log10(sum(power for power, _ in self._hops) / HOPS_A_WINDOW)
        heard = self._yamnet.hear(self._cleaned[-WINDOW:])
        if heard.logits["music"] > MUSIC and loudness > self._background.usual_loudness + OVER_MUSIC_DB:
            # YAMNet hears little beside music, even when it is faint.
            heard, tone = self._yamnet.hear(self._foreground[-WINDOW:]), self._foreground_tone()
        loudest = tones[int(np.argmax(powers))]
        scream = self._scream() if loudest.octave > calls.CRY_OCTAVE + 0.5 and loudest.voiced > 0.6 else -math.inf
        scream -= calls.plainly_spoken(heard.logits)
        return calls.Moment(heard.logits, heard.timbre, tone, loudness, hop_loudness, scream)

    def _scream(self) -> float:
        """A short scream fills little of the window, so it is also heard with its loud part repeated."""
        power = np.square(self._foreground.reshape(_SLICES, -1)).mean(axis=1)
        loud = self._cleaned.reshape(_SLICES, -1)[power >= power.max() / 10]
        alone, repeated = (self._yamnet.hear(w).logits for w in (self._foreground[-WINDOW:], np.resize(loud, WINDOW)))
        return calls.scream_score({kind: (alone[kind] + repeated[kind]) / 2 for kind in alone}, self._foreground_tone())

    def _foreground_tone(self) -> Tone:
        loudest = int(np.argmax([power for power, _ in self._hops]))
        return tone_of(self._foreground[loudest * HOP :][:HOP])
