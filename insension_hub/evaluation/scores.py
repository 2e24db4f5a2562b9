"""Held-out scores. An abstention is a column of its own, and never dropped."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from insension_hub.evaluation.splits import Sample, Split, judges
from insension_hub.recognition.protocol import Learner
from insension_hub.rules.parts import Entry
from insension_hub.signals.features import Window

HoldOut = Literal["sessions", "one"]
UNSURE = "unsure"
MOST_FOLDS = {"sessions": 5, "one": 10}


@dataclass
class Score:
    episodes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each true label got each answer."""
    windows: Counter[tuple[str, str]] = field(default_factory=Counter)
    claims: list[tuple[float, bool]] = field(default_factory=list)
    """Each answer's confidence, and whether it was right."""

    @property
    def labels(self) -> list[str]:
        return sorted({truth for truth, _ in self.episodes})

    @property
    def abstained(self) -> float:
        return sum(count for (_, said), count in self.episodes.items() if said == UNSURE) / self.episodes.total()

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over five bands of confidence."""
        claimed, right = np.array(self.claims or [(0.0, False)], float).T
        return float(np.abs(np.bincount(np.minimum(claimed * 5, 4).astype(int), claimed - right)).sum() / len(claimed))


def recall(confusion: Counter[tuple[str, str]]) -> dict[str, float]:
    totals: Counter[str] = Counter()
    for (truth, _), count in confusion.items():
        totals[truth] += count
    return {label: confusion[label, label] / totals[label] for label in sorted(totals)}


def balanced(confusion: Counter[tuple[str, str]]) -> float:
    return float(np.mean(list(recall(confusion).values())))


def folds(
    samples: Sequence[Sample], hold_out: HoldOut, ordinary: Sequence[Window], passport: Sequence[Entry]
) -> Iterator[Split]:
    """One person's splits. Held-out episodes reach the model in no way, not even as her ordinary range."""
    if hold_out == "sessions":
        sessions = {name: place for place, name in enumerate(dict.fromkeys(sample.session for sample in samples))}
        turns = [sessions[sample.session] % MOST_FOLDS[hold_out] for sample in samples]
    else:
        seen: Counter[str] = Counter()
        turns = []
        for sample in samples:
            turns.append(seen[sample.label])
            seen[sample.label] += 1
    for turn in range(min(max(turns) + 1, MOST_FOLDS[hold_out])):
        taught = [sample for sample, own in zip(samples, turns, strict=True) if own != turn]
        if len({sample.label for sample in taught}) > 1:
            yield Split(
                taught, [sample for sample, own in zip(samples, turns, strict=True) if own == turn], ordinary, passport
            )


def score(learner: Learner, splits: Sequence[Split], *, overrule: bool = True) -> Score:
    result = Score()
    for split, judge in zip(splits, judges(learner, splits, overrule=overrule), strict=True):
        for sample, answer in zip(split.asked, judge.answers([sample.windows for sample in split.asked]), strict=True):
            result.episodes[sample.label, answer.label if answer.sure else UNSURE] += 1
            if answer.sure:
                result.claims.append((answer.confidence, answer.label == sample.label))
        live = [(sample.label, window) for sample in split.asked for window in sample.live_windows]
        for (truth, _), answer in zip(live, judge.answers([[window] for _, window in live]), strict=True):
            result.windows[truth, answer.label if answer.sure else UNSURE] += 1
    return result
