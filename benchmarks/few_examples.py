"""The models beside stock classifiers, from 1, 3 and 5 examples a label: python -m benchmarks.few_examples TABLE...

All get the same splits and the same features. No session is on both sides.
"""

import random
import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from insension_hub.annotations import tables
from insension_hub.evaluation.scores import balanced
from insension_hub.evaluation.splits import Sample, Split, judges
from insension_hub.recognition.models import LEARNERS
from insension_hub.signals import features

EXAMPLES, REPEATS, MOST_ASKED = (1, 3, 5), 8, 12
STOCK = {
    "shrunk LDA": lambda: LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5),
    "logistic regression": LogisticRegression,
    "random forest": lambda: RandomForestClassifier(100, random_state=0),
}


def halves(samples, examples, chance):
    """Whole sessions are taken for teaching until each label has enough."""
    sessions = sorted({each.session for each in samples})
    order = {session: chance.random() for session in sessions}
    taught, asked, counts = [], [], Counter()
    for each in sorted(chance.sample(samples, len(samples)), key=lambda each: order[each.session]):
        is_asked = counts[each.label] >= examples
        if not is_asked:
            counts[each.label] += 1
        (asked if is_asked else taught).append(each)
    unseen = [each for each in asked if each.session not in {one.session for one in taught}]
    chance.shuffle(unseen)
    asked = [each for label in counts for each in [one for one in unseen if one.label == label][:MOST_ASKED]]
    return (taught, asked) if {each.label for each in asked} == counts.keys() else None


def stock(make, taught, asked, *, standardised):
    names = features.observed_names([window for each in taught for window in each.windows])
    known, unknown = (
        [np.nanmean(features.matrix(each.windows, names), 0) for each in side] for side in (taught, asked)
    )
    # One example has no spread, and LDA is then the nearest mean.
    is_one_each = len(taught) == len({each.label for each in taught})
    model = NearestCentroid() if is_one_each and isinstance(make(), LinearDiscriminantAnalysis) else make()
    steps = make_pipeline(SimpleImputer(), StandardScaler() if standardised else FunctionTransformer(), model)
    return steps.fit(known, [each.label for each in taught]).predict(unknown).tolist()


def answers_of_each(trials):
    """For each way of answering: its labels for each trial, and their confidences if it has any."""
    for name, learner in (("auto --alone", LEARNERS["auto"]), *LEARNERS.items()):
        splits = [
            Split(taught, asked, [w for each in asked for w in each.windows] if name in LEARNERS else ())
            for taught, asked in trials
        ]
        fitted = judges(learner, splits, overrule=False)
        said = [judge.answers([each.windows for each in one.asked]) for judge, one in zip(fitted, splits, strict=True)]
        yield name, [[each.label for each in one] for one in said], [each.confidence for one in said for each in one]
    for name, make in STOCK.items():
        for standardised in (False, True)[: 1 if "forest" in name else 2]:
            said = [stock(make, *trial, standardised=standardised) for trial in trials]
            yield name + ", standardised" * standardised, said, None


def score(path):
    people = defaultdict(list)
    for episode in tables.read(path, labelled=True):
        people[episode.person].append(Sample(episode.clip, episode.label, episode.session))
    cases = ((person, count, repeat) for person in sorted(people) for count in EXAMPLES for repeat in range(REPEATS))
    trials = {case: both for case in cases if (both := halves(people[case[0]], case[1], random.Random(str(case))))}
    for name, labels, confidences in answers_of_each(list(trials.values())):
        pairs = defaultdict(lambda: defaultdict(Counter))
        for (person, count, _), (_, asked), said in zip(trials, trials.values(), labels, strict=True):
            pairs[count][person].update(zip((each.label for each in asked), said, strict=True))
        right = [truth == said for each in pairs.values() for one in each.values() for truth, said in one.elements()]
        gap = confidences and 100 * (mean(confidences) - mean(right))
        yield name, [100 * mean(map(balanced, pairs[count].values())) for count in sorted(pairs)], gap


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows, gaps = defaultdict(list), []
    for table in sys.argv[1:]:
        for way, by_examples, too_sure in score(Path(table)):
            rows[way].append(by_examples)
            gaps += [f"{too_sure:+.0f}"] if way == "auto" else []
    for way, cells in rows.items():
        shown = (" / ".join(f"{each:.1f}" for each in cell) for cell in cells)
        print("|", way, "|", " | ".join(shown), f"| {mean(each for cell in cells for each in cell):.1f} |")
    print("Confidence of auto, less its accuracy:", ", ".join(gaps))
