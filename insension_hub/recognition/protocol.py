"""What every model learns from, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from insension_hub.signals import features
from insension_hub.signals.clips import Floats
from insension_hub.signals.features import Window


@dataclass(frozen=True)
class Example:
    """One labelled episode. However many windows it has, together they weigh `weight`."""

    windows: Sequence[Window]
    odds: Mapping[str, float]
    """The probability of each word: one word at 1 for a label, less for a hint."""
    weight: float = 1.0
    taught: bool = True
    """False for a moment of her ordinary range that stands in as an example."""
    session: str = ""

    @property
    def word(self) -> str:
        return max(self.odds, key=lambda word: self.odds[word])


@dataclass(frozen=True)
class Lessons:
    """All that one person's model may learn from."""

    examples: Sequence[Example]
    ordinary: Sequence[Window] = ()
    """Unlabelled windows. They show what is usual for her, and say nothing about what it means."""
    lexicon: Mapping[str, str] = field(default_factory=dict)
    """The state under which each of the carers' finer words stands."""
    ignored: frozenset[str] = frozenset()
    """Inputs that must not be used."""

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(sorted({word for example in self.examples for word in example.odds}))

    @cached_property
    def windows(self) -> list[Window]:
        return [window for example in self.examples for window in example.windows]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The features to learn from. Timbre is not among them, since it has a model of its own."""
        taught = [window for example in self.examples if example.taught for window in example.windows]
        left_out = self.ignored | features.TIMBRE
        return tuple(name for name in features.observed_names(taught) if features.inputs_behind(name) not in left_out)

    @cached_property
    def episodes(self) -> np.ndarray:
        """Each window's example."""
        return np.repeat(np.arange(len(self.examples)), [len(example.windows) for example in self.examples])

    @cached_property
    def weights(self) -> Floats:
        return np.array([example.weight / len(example.windows) for example in self.examples]).take(self.episodes)

    @cached_property
    def weighted(self) -> Floats:
        """What each window weighs for each word."""
        return self.targets * self.weights[:, None]

    def means(self, points: Floats) -> Floats:
        """Each word's mean, given a row for each window."""
        return np.asarray(self.weighted.T @ points / (self.weighted.sum(axis=0)[:, None] + 1e-12))

    @cached_property
    def taught(self) -> np.ndarray:
        return np.array([example.taught for example in self.examples]).take(self.episodes)

    @cached_property
    def targets(self) -> Floats:
        """Each window's probability of each word. What a hint leaves open is shared among the other words."""
        odds = np.array([[example.odds.get(word, np.nan) for word in self.words] for example in self.examples], float)
        unnamed = np.isnan(odds)
        rest = np.maximum(1 - np.nansum(odds, axis=1), 0) / np.maximum(unnamed.sum(axis=1), 1)
        odds = np.where(unnamed, rest[:, None], odds)
        return np.asarray((odds / odds.sum(axis=1, keepdims=True))[self.episodes])


@dataclass(frozen=True)
class Opinion:
    odds: Floats
    """The probability of each of the model's words."""
    familiar: bool = True
    """False when the window is unlike anything taught, or too little of it is observed."""
    grounds: tuple[str, ...] = ()
    """The features that speak most for the likeliest word."""
    valence: float | None = None
    blind: bool = False
    """What the model knows her by is not observed."""


class Model(Protocol):
    """A fitted model: plain arrays, with no input or output of its own."""

    @property
    def words(self) -> tuple[str, ...]: ...

    def judge(self, windows: Sequence[Window]) -> list[Opinion]: ...


Learner = Callable[[Sequence[Lessons]], Sequence[Model]]
"""Fits one model for each person's lessons. Nothing passes between people; they come together only for speed."""

RESTING = ("neutral", "none")
"""The words for nothing in particular."""
MOST_GROUNDS = 3


def strongest(names: Sequence[str], support: Floats) -> tuple[str, ...]:
    """The few names that give most of the support."""
    order = np.argsort(-support)[:MOST_GROUNDS].tolist()
    return tuple(names[place] for place in order if support[place] > max(1e-9, 0.25 * support[order[0]]))
