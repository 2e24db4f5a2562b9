"""The models by name."""

from collections.abc import Callable
from functools import partial

from insension_hub.recognition import calm, sounds, unique, valence
from insension_hub.recognition.protocol import Learner, Lessons, Model


def one_by_one(fit: Callable[[Lessons], Model]) -> Learner:
    return lambda cohort: [fit(lessons) for lessons in cohort]


LEARNERS: dict[str, Learner] = {
    "auto": one_by_one(sounds.fit_with_sounds),
    "unique": one_by_one(unique.fit),
    "valence": one_by_one(valence.fit),
    "calm": calm.fit,
    "calm_single": partial(calm.fit, shape="single"),
}
