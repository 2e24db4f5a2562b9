"""Her own sounds, known by their timbre.

Timbre is there only while something stands out, and has more numbers than all her other signs together. So it has a
model of its own, beside the one for everything else: a television cannot hide a grimace, and labels without timbre
count as they always did.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from insension_hub.messages import vocabulary
from insension_hub.recognition import auto
from insension_hub.recognition.protocol import RESTING, Example, Lessons, Opinion
from insension_hub.recognition.scaling import squared_distances
from insension_hub.signals import features
from insension_hub.signals.clips import Floats
from insension_hub.signals.features import Window

NOISE = 0.2
SAME_SOUND, FURTHEST = 9.0, 11.5
"""A timbre within the first of an example is always of its kind, and one beyond the second never is."""
REACH_TIMES_USUAL = 1.15
FAINTER_DB = 6.0
_HEARD = frozenset((*vocabulary.VOICE, features.SOUND, "loudness", "pitch"))


def is_heard(names: Iterable[str]) -> bool:
    """Whether these signs or features all come from sound. The room, which only tips a balance, is left aside."""
    inputs = [features.inputs_behind(name) for name in names if not name.startswith(features.ROOM)]
    return bool(inputs) and all(name in _HEARD or name.startswith("sound_band_") for name in inputs)


def has_timbre(window: Window) -> bool:
    return window.observes(vocabulary.TIMBRE[0])


def timbres(windows: Sequence[Window]) -> Floats:
    return np.nan_to_num(features.matrix(windows, vocabulary.TIMBRE))


@dataclass(frozen=True)
class SoundModel:
    """Kernel regression on the direction in which a sound differs from her usual one."""

    words: tuple[str, ...]
    known: Floats
    known_words: np.ndarray
    reach: Floats
    """For each word, how far a sound may be from its nearest example."""
    centre: Floats
    directions: Floats
    duals: Floats
    prior: Floats
    sharpness: float
    checked: dict[str, tuple[int, int]]

    def judge(self, windows: Sequence[Window]) -> list[Opinion]:
        heard = timbres(windows)
        scores = self.prior + _kernel(_directions(heard, self.centre), self.directions) @ self.duals
        near = squared_distances(heard, self.known) <= self.reach[self.known_words] ** 2
        opinions = []
        for odds, within in zip(auto.softmax(self.sharpness * scores), near, strict=True):
            best = int(odds.argmax())
            alike = within & (self.known_words == best)
            resting = self.words[best] in RESTING
            grounds = () if resting else (features.SOUND,)
            opinions.append(Opinion(odds, bool(resting or alike.any()), grounds))
        return opinions


@dataclass(frozen=True)
class WithSounds:
    """The default model."""

    general: auto.Auto
    sounds: SoundModel | None
    unheard: frozenset[str]
    """Words with examples that the sound model has not met."""

    @property
    def words(self) -> tuple[str, ...]:
        return self.general.words

    @property
    def checked(self) -> dict[str, tuple[int, int]]:
        heard = self.sounds.checked if self.sounds else {}
        return {word: max(found, heard.get(word, found)) for word, found in self.general.checked.items()}

    def judge(self, windows: Sequence[Window]) -> list[Opinion]:
        opinions = self.general.judge(windows)
        if self.sounds is None:
            return opinions
        sounding = [place for place, window in enumerate(windows) if has_timbre(window)]
        heard = dict(zip(sounding, self.sounds.judge([windows[place] for place in sounding]), strict=True))
        return [self._join(seen, heard.get(place)) for place, seen in enumerate(opinions)]

    def _join(self, general: Opinion, heard: Opinion | None) -> Opinion:
        word = self.words[general.odds.argmax()]
        finds = general.familiar and word not in RESTING
        by_ear = finds and is_heard(general.grounds)
        if heard is None:
            # A label on a bout covers its pauses too, and a pause alone means nothing.
            pause = by_ear and word not in self.unheard
            return replace(general, odds=self._at_rest(general.odds), grounds=()) if pause else general
        hears = heard.familiar and bool(heard.grounds)
        if finds and (not by_ear or (word in self.unheard and not hears)):
            return general
        return heard

    def _at_rest(self, odds: Floats) -> Floats:
        resting = np.isin(self.words, RESTING)
        return np.asarray(resting / resting.sum()) if resting.any() else odds


def fit_with_sounds(lessons: Lessons) -> WithSounds:
    sounding = [replace(each, windows=_sounding(each)) for each in lessons.examples]
    unheard = frozenset(each.word for each in sounding if each.taught and not each.windows)
    heard = Lessons([each for each in sounding if each.windows], lexicon=lessons.lexicon)
    learnable = any(each.taught for each in heard.examples) and features.SOUND not in lessons.ignored
    return WithSounds(auto.fit(lessons), _fit(heard, lessons.words) if learnable else None, unheard)


def _sounding(example: Example) -> list[Window]:
    """What is much fainter than the sound that a carer marked is the room in its pauses, such as a television."""
    windows = list(filter(has_timbre, example.windows))
    loudness = np.nan_to_num(features.matrix(windows, ("loudness",))[:, 0])
    least = -np.inf if example.word in RESTING else loudness.max(initial=-np.inf) - FAINTER_DB
    return [window for window, level in zip(windows, loudness, strict=True) if level >= least]


def _fit(lessons: Lessons, words: tuple[str, ...]) -> SoundModel:
    """`words` may be more than were ever heard. A sound unlike any known one then leans to the resting word."""
    places = [words.index(word) for word in lessons.words]
    known, resting = timbres(lessons.windows), np.isin(words, RESTING)
    known_words = np.array(places)[lessons.targets.argmax(axis=1)]
    centre = np.mean([known[known_words == place].mean(axis=0) for place in np.unique(known_words)], axis=0)
    directions = _directions(known, centre)
    inverse = np.linalg.inv(_kernel(directions, directions) + np.diag(NOISE / lessons.weights)).astype(float)
    even = np.full(len(places), 1 / len(places))
    duals = inverse @ (lessons.targets - even)
    held_out = auto.held_out_scores(lessons, inverse, duals)
    widen = np.eye(len(words))[places]
    return SoundModel(
        words,
        known,
        known_words,
        np.array([_reach(known[own := known_words == place], lessons.episodes[own]) for place in range(len(words))]),
        centre,
        directions,
        duals @ widen,
        even @ widen - ~(widen.any(axis=0) | resting),
        auto.fitted_sharpness(lessons, *held_out),
        auto.checked_episodes(lessons, *held_out),
    )


def _reach(known: Floats, episodes: np.ndarray) -> float:
    apart = np.where(episodes[:, None] == episodes, np.inf, squared_distances(known, known))
    gaps = np.sqrt(apart.min(axis=1, initial=np.inf))
    gaps = gaps[np.isfinite(gaps)]
    return float(np.clip(REACH_TIMES_USUAL * np.quantile(gaps, 0.8) if len(gaps) else 0, SAME_SOUND, FURTHEST))


def _directions(heard: Floats, centre: Floats) -> Floats:
    return np.asarray((heard - centre) / (np.linalg.norm(heard - centre, axis=1, keepdims=True) + 1e-9))


def _kernel(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.exp(one @ other.T - 1))
