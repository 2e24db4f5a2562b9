"""The posture paper's experiments (sections 4 and 6), on held-out episodes where the paper used its training set."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from insension_hub.evaluation.scores import balanced
from insension_hub.evaluation.splits import Sample, Split, judges
from insension_hub.recognition import calm
from insension_hub.recognition.models import LEARNERS, one_by_one
from insension_hub.recognition.protocol import Learner, Lessons, Opinion
from insension_hub.signals import features
from insension_hub.signals.features import Window

NOISE_LEVELS = (0.0, 0.05, 0.1, 0.15, 0.2)
"""The noise's variance, as a share of each feature's own."""
PRESENTATIONS = 150


@dataclass(frozen=True)
class BackPropagation:
    """The paper's baseline: one hidden layer, on the inputs that CALM gets."""

    words: tuple[str, ...]
    coding: calm.Coding
    network: MLPClassifier

    def judge(self, windows: Sequence[Window]) -> list[Opinion]:
        points, _ = self.coding.known.meet(self.coding.scale(features.matrix(windows, self.coding.names)))
        return [Opinion(odds) for odds in self.network.predict_proba(self.coding(points))]

    @classmethod
    def fit(cls, lessons: Lessons) -> "BackPropagation":
        coding, _ = calm.prepare(lessons, "layered")
        network = MLPClassifier((19,), solver="lbfgs", random_state=0)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            network.fit(coding(coding.known.points), lessons.targets.argmax(axis=1))
        return cls(lessons.words, coding, network)


SYSTEMS: dict[str, Learner] = {
    "CALM, two pathways": calm.fit,
    "CALM, one input module": partial(calm.fit, shape="one_input"),
    "CALM, form only": partial(calm.fit, shape="form_only"),
    "back-propagation": one_by_one(BackPropagation.fit),
    "auto": LEARNERS["auto"],
}


def under_noise(splits: Sequence[Split]) -> dict[str, list[float]]:
    """Each system's balanced accuracy at each level of noise, always giving its best label."""
    results = {}
    for name, learner in SYSTEMS.items():
        random = np.random.default_rng(0)
        confusions: list[Counter[tuple[str, str]]] = [Counter() for _ in NOISE_LEVELS]
        for split, judge in zip(splits, judges(learner, splits), strict=True):
            names = split.lessons.names
            spread = np.nanstd(features.matrix(split.lessons.windows, names), axis=0)
            clean = [features.matrix(sample.windows, names) for sample in split.asked]
            for level, confusion in zip(NOISE_LEVELS, confusions, strict=True):
                noisy = [
                    [Window(names, row) for row in rows + random.normal(size=rows.shape) * spread * level**0.5]
                    for rows in clean
                ]
                confusion.update(
                    (s.label, answer.label) for s, answer in zip(split.asked, judge.answers(noisy), strict=True)
                )
        results[name] = [balanced(confusion) for confusion in confusions]
    return results


def emergence(samples: Sequence[Sample]) -> dict[str, list[float]]:
    """Figure 5: a network that starts with no words meets episodes in random order, answers, and is then corrected.

    Each word's curve is its share of right answers so far, and NaN until it has first been given.
    """
    lessons, random = Split(samples, ()).lessons, np.random.default_rng(0)
    coding, _ = calm.prepare(lessons, "layered")
    inputs = coding(coding.known.points)
    network = calm.network_for("layered", len(coding.form), len(coding.motion), 2)
    named: list[str] = []
    right: Counter[str] = Counter()
    met: Counter[str] = Counter()
    curves: dict[str, list[float]] = {word: [] for word in lessons.words}
    for row in random.integers(len(inputs), size=PRESENTATIONS):
        word = lessons.examples[lessons.episodes[row]].word
        met[word] += 1
        right[word] += word in named and int(network.winners(inputs[row : row + 1])[0]) == named.index(word)
        if word not in named:
            named.append(word)
            if len(named) > network.modules[-1]:
                network.grow()
        network.teach(inputs[row : row + 1], np.eye(network.modules[-1])[[named.index(word)]], np.ones(1), random)
        for each, curve in curves.items():
            curve.append(right[each] / met[each] if met[each] else np.nan)
    return curves
