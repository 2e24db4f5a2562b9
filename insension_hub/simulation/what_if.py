"""What other rules would have made of the kept history, with the signs and models that she has been taught."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from heapq import merge
from pathlib import Path
from typing import Any

import numpy as np

from insension_hub.care import body
from insension_hub.messages import journal
from insension_hub.messages.effects import Act, Effect
from insension_hub.messages.events import Event, Locale, Recalled, Signals
from insension_hub.messages.words import MINUTE, PRESENT
from insension_hub.recognition import learning
from insension_hub.recognition.learning import FittedModels
from insension_hub.recognition.protocol import Model
from insension_hub.reports import happenings
from insension_hub.rules.parts import Entry
from insension_hub.rules.resident import Rules
from insension_hub.signals import features
from insension_hub.signals.clips import WINDOW_S, Clip, Track
from insension_hub.signals.current import HOLD_S
from insension_hub.signals.features import Window
from insension_hub.simulation.replay import Replay
from insension_hub.storage import history as kept
from insension_hub.storage.history import History
from insension_hub.storage.store import Store

_CALLS = ("urgent", "displeasure", "suggestion", "request")
GLANCE_S = 15.0
_LEARNED = Entry.model_validate({"when": "learned distress", "means": "displeasure"})
_Timed = tuple[float, Event]


@dataclass(frozen=True)
class Comparison:
    since: float
    before: int
    after: int
    missed: int
    """Episodes that a carer confirmed, which the old rules catch and the new ones do not."""


def compare(folder: Path, resident: str, old: Rules, new: Rules, locale: Locale, wall: float) -> Comparison | None:
    start = wall - kept.KEPT_S
    with closing(History(folder)) as history, closing(Store(folder)) as store:
        signs = {*old.signs, *new.signs, *_LEARNED.signs}
        material = store.labels.material(resident, history, new, new.learning_starts(locale.zone))
        models, changes = learning.learn(material, new), []
        for chunk in history.chunks(resident, start, wall):
            tracks = [*(track for track in chunk.tracks if track.source != body.SOURCE), *_as_taught(chunk, models)]
            changes += [each for track in tracks for each in _changes(track, signs)]
        rooms = [(float(minute.start), Recalled(minute.room)) for minute in history.minutes(resident, start, wall)]
        confirmed = [
            label.end for label in store.labels.of(resident) if label.word == "displeasure" and label.end > start
        ]
        answered = (each for each in happenings.read(store, resident, start, wall) if each.answers)
        confirmed += [each.at for each in answered if each.kind == "episode" and not each.is_false_alarm]
    if not changes:
        return None
    events = list(merge(sorted(changes, key=lambda each: each[0]), rooms, key=lambda each: each[0]))
    before, after = (_Rerun(resident, _for_a_rerun(rules), locale, events) for rules in (old, new))
    missed = {
        episode for at in confirmed if (episode := before.episode_at(at)) is not None and after.episode_at(at) is None
    }
    return Comparison(events[0][0], len(before.alerts), len(after.alerts), len(missed))


def _for_a_rerun(rules: Rules) -> Rules:
    """What her model finds comes as a sign, and her body's readings come from the diary, like the room's."""
    fields = {name: getattr(rules, name) for name in Rules.model_fields}
    changed: dict[str, Any] = {"passport": (*rules.passport, _LEARNED), "room": rules.sensors, "body": {}}
    return Rules.model_construct(**fields | changed)


def _as_taught(chunk: Clip, models: FittedModels) -> list[Track]:
    """What her models make of a minute. It is looked at closely only if a few glances find something."""
    names = (*models.signs, *_LEARNED.signs)
    for step in (GLANCE_S, WINDOW_S / 2) if models.signs or models.feelings else ():
        ends = np.arange(chunk.start + step / 2, max(chunk.end, chunk.start + step), step)
        windows = [features.describe(chunk.cut(end - WINDOW_S, end)) for end in ends.tolist()]
        columns = [_finds(model, [name], windows) for name, model in models.signs.items()]
        distress = ["displeasure", *(word for word, means in models.lexicon.items() if means == "displeasure")]
        columns.append(_finds(models.feelings, distress, windows) if models.feelings else [False] * len(ends))
        values = np.array(columns, np.float32).T
        if not values.any():
            break
    return [Track("taught", names, ends, values)] if models.signs or models.feelings else []


def _finds(model: Model, words: Sequence[str], windows: Sequence[Window]) -> list[bool]:
    wanted = np.isin(model.words, words)
    return [opinion.familiar and float(opinion.odds @ wanted) >= PRESENT for opinion in model.judge(windows)]


def _changes(track: Track, signs: set[str]) -> Iterator[_Timed]:
    """Only the frames at which a sign comes or goes, each holding until the next, so that a week takes seconds."""
    columns = [place for place, name in enumerate(track.names) if name in signs]
    values = track.values[:, columns]
    marks = np.where(np.isnan(values), -1, values >= PRESENT)
    new = np.concatenate([[True], (marks[1:] != marks[:-1]).any(axis=1) | (np.diff(track.times) > HOLD_S)])
    firsts = np.flatnonzero(new).tolist()
    for first, after in zip(firsts, [*firsts[1:], len(new)], strict=True):
        seen = [
            (track.names[column], float(mark))
            for column, mark in zip(columns, marks[first].tolist(), strict=True)
            if mark >= 0
        ]
        hold = float(track.times[after - 1] - track.times[first]) + HOLD_S
        yield (
            float(track.times[first]),
            Signals(track.source, tuple(n for n, _ in seen), [v for _, v in seen], hold=hold),
        )


class _Rerun(Replay):
    def __init__(self, resident: str, rules: Rules, locale: Locale, events: Sequence[_Timed]) -> None:
        self.alerts: set[str] = set()
        self._episodes: list[list[float]] = []
        start = datetime.fromtimestamp(events[0][0], UTC)
        super().__init__({resident: rules}, start, lambda _: None, lambda _: None)
        self.household.tell_all(Locale(zone=locale.zone), self.now)
        for at, event in events:
            self.advance(at)
            self.household.tell_all(event, self.now)
        self.advance(self.now + rules.timing.try_for)

    def episode_at(self, time: float) -> int | None:
        return next((n for n, (start, end) in enumerate(self._episodes) if start - MINUTE <= time <= end), None)

    def deliver(self, resident: str, effects: list[Effect], now: float) -> None:
        for effect in effects:
            if isinstance(effect, journal.AlertCalled) and effect.kind in _CALLS:
                self.alerts.add(effect.alert)
            elif isinstance(effect, journal.EpisodeOpened):
                self._episodes.append([now, float("inf")])
            elif isinstance(effect, journal.EpisodeEnded):
                self._episodes[-1][1] = now
        super().deliver(resident, [effect for effect in effects if isinstance(effect, Act)], now)
