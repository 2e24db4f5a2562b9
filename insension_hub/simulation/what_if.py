"""What other rules would have made of the kept history. It goes by the passport alone."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from heapq import merge
from pathlib import Path

import numpy as np

from insension_hub.messages import journal
from insension_hub.messages.effects import Act, Effect
from insension_hub.messages.events import Event, Locale, Recalled, Signals
from insension_hub.messages.words import MINUTE, PRESENT
from insension_hub.reports import happenings
from insension_hub.rules.resident import Rules
from insension_hub.signals.clips import Track
from insension_hub.signals.current import HOLD_S
from insension_hub.simulation.replay import Replay
from insension_hub.storage import history as kept
from insension_hub.storage.history import History
from insension_hub.storage.store import Store

_CALLS = ("urgent", "displeasure", "suggestion", "request")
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
        signs = {*old.signs, *new.signs}
        changes = [
            each
            for chunk in history.chunks(resident, start, wall)
            for track in chunk.tracks
            for each in _changes(track, signs)
        ]
        rooms = [(float(minute.start), Recalled(minute.room)) for minute in history.minutes(resident, start, wall)]
        confirmed = [
            label.end for label in store.labels.of(resident) if label.word == "displeasure" and label.end > start
        ]
        answered = (each for each in happenings.read(store, resident, start, wall) if each.answers)
        confirmed += [each.at for each in answered if each.kind == "episode" and not each.is_false_alarm]
    if not changes:
        return None
    events = list(merge(sorted(changes, key=lambda each: each[0]), rooms, key=lambda each: each[0]))
    before, after = (_Rerun(resident, rules, locale, events) for rules in (old, new))
    missed = {
        episode for at in confirmed if (episode := before.episode_at(at)) is not None and after.episode_at(at) is None
    }
    return Comparison(events[0][0], len(before.alerts), len(after.alerts), len(missed))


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
