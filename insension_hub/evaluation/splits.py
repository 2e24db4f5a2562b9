"""Fitting on some of one person's episodes and answering for the others. `classify` and `evaluate` both do this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from insension_hub.messages.words import COMMUNICATIONS, FEELINGS
from insension_hub.recognition import trust
from insension_hub.recognition.assessment import ASKING
from insension_hub.recognition.learning import MOST_WINDOWS, MOST_WINDOWS_A_LABEL, ORDINARY_WINDOWS
from insension_hub.recognition.live import OUTRANKING
from insension_hub.recognition.protocol import Example, Learner, Lessons, Model
from insension_hub.rules.parts import Entry
from insension_hub.signals import features
from insension_hub.signals.clips import WINDOW_S, Clip
from insension_hub.signals.features import Window

_PEOPLE_AT_ONCE = 128
_LIVE_WINDOWS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """An episode, with its label if it has one."""

    clip: Clip
    label: str = ""
    session: str = ""
    room: Mapping[str, float | str] | None = None

    @cached_property
    def windows(self) -> list[Window]:
        return [features.describe(window, self.room) for window in self.clip.windows(MOST_WINDOWS_A_LABEL)]

    @cached_property
    def live_windows(self) -> list[Window]:
        """Three-second windows, as the hub would meet them."""
        start, end = self.clip.start, self.clip.end
        if end - start <= WINDOW_S:
            return self.windows
        starts = np.linspace(start, end - WINDOW_S, min(_LIVE_WINDOWS, 1 + round(2 * (end - start - WINDOW_S))))
        return [features.describe(self.clip.cut(at, at + WINDOW_S), self.room) for at in starts.tolist()]


@dataclass(frozen=True)
class Answer:
    label: str
    confidence: float
    sure: bool


@dataclass(frozen=True)
class Split:
    taught: Sequence[Sample]
    asked: Sequence[Sample]
    ordinary: Sequence[Window] = ()
    passport: Sequence[Entry] = ()

    @cached_property
    def lessons(self) -> Lessons:
        every = -(-MOST_WINDOWS_A_LABEL // max(1, MOST_WINDOWS // len(self.taught)))
        examples = [
            Example(
                each.windows[min(every // 2, len(each.windows) - 1) :: every], {each.label: 1.0}, session=each.session
            )
            for each in self.taught
        ]
        return Lessons(examples, self.ordinary[:: 1 + len(self.ordinary) // (ORDINARY_WINDOWS + 1)])


@dataclass(frozen=True)
class Judge:
    """A fitted model with the passport as its prior."""

    model: Model
    passport: Sequence[Entry] = ()
    believed: trust.Trust = field(default_factory=trust.Trust)

    def answers(self, episodes: Sequence[Sequence[Window]]) -> list[Answer]:
        """One for each group of windows, from the mean of their odds."""
        windows = [window for episode in episodes for window in episode]
        opinions = iter(zip(windows, self.model.judge(windows) if windows else (), strict=True))
        answers = []
        for episode in episodes:
            own = list(islice(opinions, len(episode)))
            each = [self._odds(window, opinion.odds.tolist()) for window, opinion in own]
            odds = {word: sum(one[word] for one in each) / len(each) for word in each[0]}
            best = max(odds, key=lambda word: odds[word])
            answers.append(Answer(best, odds[best], 2 * sum(opinion.familiar for _, opinion in own) >= len(own)))
        return answers

    def _odds(self, window: Window, chances: list[float]) -> dict[str, float]:
        odds = dict(zip(self.model.words, chances, strict=True))
        if self.passport and odds.keys() <= set(FEELINGS):
            return self.believed.weigh(odds, trust.holding(self.passport, window), OUTRANKING, "neutral")
        if self.passport and odds.keys() <= set(COMMUNICATIONS):
            return self.believed.weigh(odds, trust.holding(self.passport, window), ASKING, "comment")
        return odds


def judges(learner: Learner, splits: Sequence[Split], *, overrule: bool = True) -> Iterator[Judge]:
    for first in range(0, len(splits), _PEOPLE_AT_ONCE):
        batch = splits[first : first + _PEOPLE_AT_ONCE]
        for split, model in zip(batch, learner([split.lessons for split in batch]), strict=True):
            examples = split.lessons.examples if overrule and split.passport else ()
            yield Judge(model, split.passport, trust.measure(split.passport, examples, {}))
