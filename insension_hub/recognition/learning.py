"""From stored labels and her ordinary range to everything that is learned of one person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct

from insension_hub.messages.events import Event
from insension_hub.messages.teaching import Label
from insension_hub.messages.vocabulary import NOT_HERS
from insension_hub.messages.words import COMMUNICATIONS, FEELINGS, MINUTE
from insension_hub.recognition import sounds, trust
from insension_hub.recognition.models import LEARNERS
from insension_hub.recognition.protocol import Example, Lessons, Model
from insension_hub.recognition.scaling import NEAREST_UNFAMILIAR, Scale, squared_distances
from insension_hub.recognition.trust import Trust
from insension_hub.rules.resident import Rules
from insension_hub.signals import clips, features
from insension_hub.signals.clips import Clip, Floats

NONE = "none"
STATES = (*FEELINGS, *COMMUNICATIONS)
MOST_WINDOWS, MOST_WINDOWS_A_LABEL = 1000, clips.MOST_WINDOWS
ORDINARY_WINDOWS, FEWEST_ORDINARY = 300, 5
ORDINARY_WEIGHT = 8.0
"""At most, all her unlabelled time weighs this many labels. What fills an eighth of her day outweighs one label."""
MINUTES_A_LABEL = 4.0
"""Until then, it weighs one label for this many minutes seen."""
SAME_EPISODE_S = 90.0
HINT_WEIGHT, MOST_HINT_WEIGHT = 0.5, 5.0


class Taught(Struct, frozen=True):
    label: Label
    clip: Clip


@dataclass(frozen=True)
class Material:
    taught: Sequence[Taught]
    ordinary: Sequence[Clip] = ()
    minutes_seen: float = 0.0
    lexicon: Mapping[str, str] | None = None
    """From all her labels, where `taught` holds only some of them."""


@dataclass(frozen=True)
class FittedModels:
    feelings: Model | None = None
    communication: Model | None = None
    signs: Mapping[str, Model] = field(default_factory=dict)
    lexicon: Mapping[str, str] = field(default_factory=dict)
    trust: Trust = field(default_factory=Trust)
    liveliness: Floats = field(default_factory=lambda: np.zeros(0))
    """How lively each of her known windows is, in order."""
    spellings: tuple[str, ...] = ()

    @property
    def empty(self) -> bool:
        return not (self.feelings or self.communication or self.signs)


class Fitted(Event, frozen=True):
    models: FittedModels


def lexicon(labels: Sequence[Label], rules: Rules) -> dict[str, str]:
    """The state under which each finer word stands. The rules decide, and then the carer who last said."""
    said = {label.word: label.means for label in labels if label.means and not label.sign}
    return {word: means for word, means in said.items() if word not in STATES} | dict(rules.words)


def unplaced_words(labels: Sequence[Label], rules: Rules) -> list[str]:
    """The words that teach nothing, since nobody has said which state they stand under."""
    known = {*STATES, *lexicon(labels, rules)}
    return list(dict.fromkeys(word for label in labels if not label.sign for word in label.odds if word not in known))


def learn(material: Material, rules: Rules) -> FittedModels:
    all_labels = [each.label for each in material.taught]
    words = lexicon(all_labels, rules) if material.lexicon is None else material.lexicon
    known_words = {*STATES, *words}
    taught = [each for each in material.taught if each.label.sign or known_words.issuperset(each.label.odds)]
    unplaced = [label for label in all_labels if not (label.sign or known_words.issuperset(label.odds))]
    labels = [each.label for each in taught]
    given = list(zip(labels, examples(taught), strict=True))
    ordinary = [(clip, features.describe(clip)) for clip in material.ordinary]
    weight = min(ORDINARY_WEIGHT, max(0.5, material.minutes_seen / MINUTES_A_LABEL)) / max(1, len(ordinary))

    def lessons(chosen: list[tuple[Label, Example]], resting: str, others: Sequence[Example] = ()) -> Lessons:
        """Unmarked time stands for the resting word, or for what the passport makes of it, except near a label."""
        marked = [*unplaced, *(label for label, example in chosen if example.word != resting)]
        spans = np.array([(label.start, label.end) for label in marked]).reshape(-1, 2)
        kept, unknown = [*(example for _, example in chosen), *others], []
        believed = trust.measure(rules.passport, kept, words)
        for clip, window in ordinary:
            margin = SAME_EPISODE_S if resting == "neutral" else 1
            if ((spans[:, 0] - margin < clip.end) & (clip.start < spans[:, 1] + margin)).any():
                unknown.append(window)
            else:
                word = believed.reading(rules.passport, window) if resting == "neutral" else resting
                kept.append(Example([window], {word: 1.0}, weight, taught=False))
        if len(kept) == len(chosen) + len(others) and not any(example.word == resting for example in kept):
            # All her time so far is near a label. It is still the only sight of her at rest.
            kept += [Example([window], {resting: 1.0}, 0.5 / len(unknown), taught=False) for window in unknown]
            unknown = []
        return Lessons(kept, unknown, words, meaningless(rules))

    states = [(label, example) for label, example in given if not label.sign]
    felt = [(label, example) for label, example in states if label.word not in COMMUNICATIONS]
    said = [(label, example) for label, example in states if label.word in COMMUNICATIONS]
    quiet = [Example(e.windows, {NONE: 1.0}, e.weight, session=e.session) for _, e in felt if e.word == "neutral"]
    hers = [Example(e.windows, {NONE: 1.0}, e.weight, session=e.session) for _, e in states if e.word != "neutral"]
    signs = {}
    for name in {label.word for label in labels if label.sign}:
        marked = [(label, example) for label, example in given if label.sign and label.word == name]
        if len((shown := lessons(marked, NONE, hers if name == NOT_HERS else ())).words) > 1:
            signs[name] = sounds.fit_with_sounds(shown)
    known = [window for _, window in ordinary] or [example.windows[0] for _, example in given]
    return FittedModels(
        _fit(lessons(felt, "neutral"), rules) if felt else None,
        _fit(lessons(said, NONE, quiet), rules) if said else None,
        signs,
        words,
        trust.measure(rules.passport, [example for _, example in states], words),
        np.sort([features.liveliness(window) for window in known]),
        tuple(dict.fromkeys(label.written for label in all_labels if label.written)),
    )


def examples(taught: Sequence[Taught]) -> list[Example]:
    """Episodes weigh equally, however long. A hint weighs less, and the hints for one word only so much together."""
    each = int(np.clip(MOST_WINDOWS // max(1, len(taught)), 1, MOST_WINDOWS_A_LABEL))
    hinted = [one.label.word for one in taught if not one.label.certain]
    hint_weight = {word: min(HINT_WEIGHT, MOST_HINT_WEIGHT / hinted.count(word)) for word in set(hinted)}
    made = []
    for one in taught:
        label = one.label
        seen = [window for window in one.clip.as_sensed().windows(each) if not window.empty] or [one.clip]
        windows = [features.describe(window, label.room) for window in seen]
        session = label.session or str(label.start // (10 * MINUTE))
        made.append(Example(windows, label.odds, 1 if label.certain else hint_weight[label.word], session=session))
    return made


def looks_ordinary(clip: Clip, ordinary: Sequence[Clip]) -> bool:
    """Whether much of her unmarked time looks the same as this, so that teaching it would call carers for nothing."""
    windows = [features.describe(each) for each in (clip, *ordinary)]
    if len(windows) <= FEWEST_ORDINARY or sounds.has_timbre(windows[0]):
        return False
    names = tuple(name for name in features.observed_names(windows[:1]) if not name.startswith(features.SPEED))
    rows = features.matrix(windows, names)
    points = np.nan_to_num(Scale.of(names, rows)(rows))
    apart = np.sqrt(squared_distances(points[1:], points))
    usual = max(float(np.median(apart[:, 1:])), NEAREST_UNFAMILIAR / 3)
    return bool((apart[:, 0] <= usual).mean() >= 0.3)


def meaningless(rules: Rules) -> frozenset[str]:
    """The signs that the passport says mean nothing, which no model may use."""
    return frozenset(
        e.signs[0] for e in rules.passport if e.means == "nothing" and len(e.signs) == 1 and trust.is_plain(e)
    )


def _fit(lessons: Lessons, rules: Rules) -> Model | None:
    """With one word and nothing to set it against, a model would say that word of everything."""
    return LEARNERS[rules.model]([lessons])[0] if len(lessons.words) > 1 and lessons.names else None
