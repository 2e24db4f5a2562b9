"""The default model: a Gaussian process over windows that are first set against her own ordinary range.

1. Features are scaled, and those whose link with the labels is beyond doubt are amplified.
2. Directions in which neighbouring windows differ are her everyday variation, and are shrunk.
3. Each window is drawn towards its nearest neighbours, labelled or not, so one label speaks for its whole cluster.
4. Kernel regression gives each word a score. Leaving out one session at a time sets how sure a score may be.

Steps 2 and 3 use unlabelled windows for their positions alone. The model never labels them for itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from insension_hub.recognition.protocol import RESTING, Lessons, Opinion, strongest
from insension_hub.recognition.scaling import Cloud, Known, Scale, nearest, squared_distances
from insension_hub.signals import features
from insension_hub.signals.clips import Floats
from insension_hub.signals.features import Window

NEIGHBOURS = 3
PULL = 1.0
"""How much its neighbours weigh against a window itself."""
EVERYDAY_SHRINK = 0.4
MOST_DIRECTIONS = 32
KERNEL_WIDTH = 3.0
BEYOND_DOUBT = 2.0
NOISE = 0.03
USUAL_SHARPNESS = 2.3
MEASURES_A_WINDOW = 25
"""With this many, it is half as sure. Measures drift from day to day, and a few examples do not show how far."""
LEAST_SEEN = 0.15
"""With less than this share of the telling features observed, the model has no opinion."""
UNMISTAKABLE = 0.8


@dataclass(frozen=True)
class Space:
    """Steps 1 and 2. Lengths are then halved in the logarithm, so a faint sign lies near a strong one of its kind."""

    gain: Floats
    directions: Floats
    shrink: Floats

    def __call__(self, scaled: Floats) -> Floats:
        points = scaled * self.gain
        points = points - (points @ self.directions.T * self.shrink) @ self.directions
        return np.asarray(points / ((points * points).sum(axis=1, keepdims=True) + 1e-9) ** 0.25)


@dataclass(frozen=True)
class Auto:
    words: tuple[str, ...]
    names: tuple[str, ...]
    scale: Scale
    known: Known
    space: Space
    points: Cloud
    spread: float
    coefficients: Floats
    scores: Floats
    """Of the known windows."""
    prior: Floats
    sharpness: float
    contrasts: Floats
    """How each word's windows differ from the others, feature by feature."""
    telling: Floats
    """Each feature's share in telling the words apart."""
    checked: dict[str, tuple[int, int]]
    """For each word: how many of its episodes were recognised with their session left out, and of how many."""

    def judge(self, windows: Sequence[Window]) -> list[Opinion]:
        scaled = self.scale(features.matrix(windows, self.names))
        observed = ~np.isnan(scaled)
        filled, familiar = self.known.meet(scaled)
        distances = self.points.squared_distances(self.space(filled)) / self.spread
        closest = nearest(distances, NEIGHBOURS)
        ties = np.exp(-2 * distances[np.arange(len(closest))[:, None], closest]) + 1e-12
        around = (ties[:, None] @ self.scores[closest])[:, 0] / ties.sum(axis=1, keepdims=True)
        pull = _pull(len(self.scores))
        scores = self.prior + (_kernel(distances) @ self.coefficients + pull * around) / (1 + pull)
        seen = observed @ self.telling
        odds = softmax(scores * (self.sharpness * np.sqrt(seen))[:, None])
        opinions = []
        for row, best in enumerate(odds.argmax(axis=1).tolist()):
            blind = bool(seen[row] < LEAST_SEEN)
            alike = bool(familiar[row] or (scores[row, best] > UNMISTAKABLE > self.prior[best]))
            grounds = () if self.words[best] in RESTING else self._grounds(filled[row] * observed[row], best)
            opinions.append(Opinion(odds[row], alike and not blind, grounds, blind=blind))
        return opinions

    def _grounds(self, point: Floats, word: int) -> tuple[str, ...]:
        """Carers name what she shows. A sign's absence is a ground only when nothing shown speaks for the word."""
        support = self.contrasts[word] * point
        shown = support * ((point > 0) | ~self.scale.rooted)
        return strongest(self.names, shown if shown.max() > 0.2 * support.max() else support)


def fit(lessons: Lessons) -> Auto:
    names, labelled = lessons.names, len(lessons.windows)
    rows = features.matrix([*lessons.windows, *lessons.ordinary], names)
    scale = Scale.of(names, rows)
    episodes = np.concatenate([lessons.episodes, len(lessons.examples) + np.arange(len(lessons.ordinary))])
    known = Known.of(names, scale(rows), episodes)
    means = lessons.means(known.points[:labelled])
    gain = _gain(lessons, known.points[:labelled], means)
    space = _space(known.points, gain)
    points = space(known.points)
    distances = squared_distances(points, points)
    spread = max(float(distances.mean()), 0.05)
    distances /= spread

    # Each window stands for a blend of the known ones, found by a short random walk between neighbours.
    blend = np.linalg.inv(np.eye(len(points)) * (1 + _pull(len(points))) - _pull(len(points)) * _walk(distances))
    reach = _kernel(distances) @ blend[:labelled].T
    inverse = np.linalg.inv(blend[:labelled] @ reach + np.diag(NOISE / lessons.weights))
    stand_ins = lessons.weighted[~lessons.taught].sum(axis=0)
    prior = stand_ins / stand_ins.sum() if stand_ins.any() else np.full(len(lessons.words), 1 / len(lessons.words))
    duals = inverse @ (lessons.targets - prior)
    contrasts = (means - means.mean(axis=0)) * gain**2
    telling = ((means - means.mean(axis=0)) ** 2).sum(axis=0) * gain**2 + 1e-12
    held_out = held_out_scores(lessons, inverse, duals)
    return Auto(
        lessons.words,
        names,
        scale,
        known,
        space,
        Cloud.of(points),
        spread,
        coefficients=blend[:labelled].T @ duals,
        scores=blend @ (reach @ duals),
        prior=prior,
        sharpness=fitted_sharpness(lessons, *held_out) / (1 + (~scale.rooted).sum() / labelled / MEASURES_A_WINDOW),
        checked=checked_episodes(lessons, *held_out),
        contrasts=contrasts,
        telling=telling / telling.sum(),
    )


def _kernel(distances: Floats) -> Floats:
    return np.exp(-distances / KERNEL_WIDTH)


def _pull(known: int) -> float:
    """Among a few windows, the nearest are no neighbours."""
    return PULL * min(1, max(0, known - 2 * NEIGHBOURS) / (2 * NEIGHBOURS))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _gain(lessons: Lessons, points: Floats, means: Floats) -> Floats:
    """Amplify a feature whose spread between words is far beyond what chance gives any of this many."""
    weights = lessons.weights
    freedom = weights.sum() - len(lessons.words)
    if freedom < 1:
        return np.ones(points.shape[1])
    between = weights @ (lessons.targets @ means - weights @ points / weights.sum()) ** 2
    within = weights @ (points - lessons.targets @ means) ** 2
    evidence = freedom / 2 * np.log1p(between / (within + 1e-3 * between + 1e-9))
    sure = np.clip(evidence / (np.log(points.shape[1]) + len(lessons.words) + 2) - BEYOND_DOUBT, 0, 1)
    # Labels given on one day share that day's room, so the room may tip a balance but is never amplified.
    sure *= [not name.startswith(features.ROOM) for name in lessons.names]
    variance = (between + within) / weights.sum() + 1e-12
    wanted = variance.sum() / 2 / max(1, (sure > 0).sum())
    return np.asarray(np.sqrt(1 + sure * np.maximum(wanted / variance - 1, 0)))


def _space(scaled: Floats, gain: Floats) -> Space:
    points = scaled * gain
    if len(points) <= 4 * NEIGHBOURS:
        return Space(gain, np.zeros((0, len(gain))), np.zeros(0))
    distances = squared_distances(points, points)
    np.fill_diagonal(distances, np.inf)
    steps = (points - points[distances.argmin(axis=1)])[:: 1 + len(points) // 400]
    _, sizes, directions = np.linalg.svd(steps, full_matrices=False)
    # Where neighbours hardly differ, what little they do is not worth shrinking.
    usual = max(float((sizes**2).mean()), 0.01 * float(points.var(axis=0).mean()) * len(steps)) + 1e-12
    shrink = 1 - (1 + EVERYDAY_SHRINK * sizes**2 / usual) ** -0.5
    return Space(gain, directions[:MOST_DIRECTIONS], shrink[:MOST_DIRECTIONS])


def _walk(distances: Floats) -> Floats:
    """The chance of stepping from each window to each of its neighbours. Mutual neighbours count double."""
    links = np.zeros_like(distances)
    np.put_along_axis(links, nearest(distances + 1e9 * np.eye(len(distances)), NEIGHBOURS), 1, axis=1)
    links = (links + links.T) * (np.exp(-2 * distances) + 1e-12)
    return np.asarray(links / links.sum(axis=1, keepdims=True))


def held_out_scores(lessons: Lessons, inverse: Floats, duals: Floats) -> tuple[np.ndarray, Floats]:
    """The taught windows that can be predicted from other sessions, and their scores then."""
    sessions: dict[object, list[int]] = {}
    for row in np.flatnonzero(lessons.taught).tolist():
        episode = int(lessons.episodes[row])
        sessions.setdefault(lessons.examples[episode].session or episode, []).append(row)
    words = lessons.targets.argmax(axis=1)
    held_out, rows, counts = [], [], np.bincount(words, minlength=len(lessons.words))
    for own in map(np.array, sessions.values()):
        # A word that only this session shows cannot be predicted without it.
        fair = (counts > np.bincount(words[own], minlength=len(counts)))[words[own]]
        if fair.any():
            held_out.append((lessons.targets[own] - np.linalg.solve(inverse[np.ix_(own, own)], duals[own]))[fair])
            rows.append(own[fair])
    return np.concatenate([np.zeros(0, int), *rows]), np.concatenate([lessons.targets[:0], *held_out])


def checked_episodes(lessons: Lessons, rows: np.ndarray, scores: Floats) -> dict[str, tuple[int, int]]:
    totals = np.zeros((len(lessons.examples), len(lessons.words)))
    np.add.at(totals, lessons.episodes[rows], scores)
    found: dict[str, tuple[int, int]] = {}
    for episode in np.unique(lessons.episodes[rows]).tolist():
        word = lessons.examples[episode].word
        right, count = found.get(word, (0, 0))
        found[word] = (right + (lessons.words[totals[episode].argmax()] == word), count + 1)
    return found


def fitted_sharpness(lessons: Lessons, own: np.ndarray, scores: Floats) -> float:
    """The factor from scores to log odds that fits the held-out windows best."""
    tried = np.geomspace(0.5, 16, 31)
    odds = softmax(tried[:, None, None] * scores)
    likelihood = (lessons.targets[own] * np.log(odds + 1e-9)).sum(axis=-1) @ lessons.weights[own]
    return float(tried[np.argmax(likelihood - 2 * np.log(tried / USUAL_SHARPNESS) ** 2)])
