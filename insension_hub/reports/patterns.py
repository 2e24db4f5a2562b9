"""What goes with her distress, beyond what the time of day explains. It says nothing of causes.

Each test moves whole days of something to other days, at the same times, and asks how often that fits as well.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from insension_hub.messages.words import DAY, HOUR, MINUTE

STEP_S = 10 * MINUTE
FEWEST_DAYS, FEWEST_NOTES, FEWEST_FOLLOWED, FEWEST_EPISODES = 7, 8, 5, 10
LEAST_TIMES = 1.5
CHANCE_OF_NOTES, CHANCE_OF_OTHERS = 0.025, 0.004
"""Of finding anything where there is nothing: over all kinds of note, and for each of readings, nights and dates."""
SHUFFLES = 4000
MORNING, EVENING = 7, 20
SHORTEST_NIGHT_S = 6 * HOUR
_STEPS = np.arange(0, HOUR, STEP_S)
_STEPS_A_DAY = 24 * len(_STEPS)

Hourly = Mapping[float, float]
"""By the start of each hour."""


class Pattern(NamedTuple):
    kind: Literal["note", "above", "below", "poor_night", "since"]
    name: str
    """Of the note or the reading, or the date."""
    times: float
    """How many times as frequent episodes were then, against the same times of day otherwise."""
    followed: int
    """The notes that an episode followed, or else the episodes at such times."""
    among: int
    """The notes after which she was observed, or else the hours, nights or days."""
    level: float = 0.0


class Days:
    """Her episodes and the time for which she was observed, in a row for each day."""

    def __init__(self, episodes: Sequence[float], seen: Hourly, zone: tzinfo | None) -> None:
        self._zone, self._seen, self._episodes = zone, seen, np.sort(episodes)
        self._days = np.unique(self._local([hour for hour, seconds in seen.items() if seconds]) // DAY)
        self._observed = self._hourly(seen) / len(_STEPS)
        self._began = self._grid(self._episodes) * (self._observed > 0)
        order = np.tile(np.arange(len(self._days)), (SHUFFLES, 1))
        self._shuffles = np.random.default_rng(0).permuted(order, axis=1)

    def patterns(
        self, notes: Mapping[str, Sequence[float]], readings: Mapping[str, Hourly], asleep: Hourly
    ) -> list[Pattern]:
        if len(self._days) < FEWEST_DAYS:
            return []
        found = (*self._after_notes(notes), *self._by_readings(readings), *self._after_nights(asleep))
        clear = [each for each in found if each.followed >= FEWEST_FOLLOWED and each.times >= LEAST_TIMES]
        return [*clear, *self._since_a_date()]

    def busiest_hours(self) -> tuple[int, int] | None:
        """The start of the three hours in which most episodes began, and how many did. It is a count and no test."""
        by_hour = self._began.sum(axis=0).reshape(24, -1).sum(axis=1)
        counts = by_hour + np.roll(by_hour, -1) + np.roll(by_hour, -2)
        return (int(counts.argmax()), int(counts.max())) if by_hour.sum() >= FEWEST_EPISODES else None

    def _after_notes(self, notes: Mapping[str, Sequence[float]]) -> Iterator[Pattern]:
        kinds = {kind: times for kind, times in notes.items() if len(times) >= FEWEST_NOTES}
        expected = _expected(self._began, self._observed)
        # A bad day has more of everything, notes too, so each day is set against itself.
        expected *= self._began.sum(axis=1, keepdims=True) / (expected.sum(axis=1, keepdims=True) + 1e-9)
        for kind, times in kinds.items():
            after = self._grid(np.add.outer(times, _STEPS + STEP_S / 2).ravel()) > 0
            if self._chance(self._began - expected, after) <= CHANCE_OF_NOTES / len(kinds):
                watched = [at for at in times if self._seen.get((at + HOUR / 2) // HOUR * HOUR, 0) >= HOUR / 2]
                before, by_the_end = (self._episodes.searchsorted(np.add(watched, gap)) for gap in (0, HOUR))
                followed = int((by_the_end > before).sum())
                yield Pattern("note", kind, _ratio(self._began, self._observed, after), followed, len(watched))

    def _by_readings(self, readings: Mapping[str, Hourly]) -> Iterator[Pattern]:
        """Each hour goes by the hour before, since her distress makes carers and the hub change the room."""
        for name, means in readings.items():
            known = self._hourly({hour + HOUR: 1 for hour in means}) > 0
            began, observed = self._began * known, self._observed * known
            low, high = np.round(np.quantile(list(means.values()), [1 / 3, 2 / 3]), 1).tolist()
            sides: tuple[tuple[Literal["above", "below"], float, int], ...] = (("above", high, 1), ("below", low, -1))
            for kind, level, side in sides:
                then = self._hourly({hour + HOUR: side * (mean - level) > 0 for hour, mean in means.items()}) > 0
                if self._chance(began - _expected(began, observed), then) <= CHANCE_OF_OTHERS / 2 / len(readings):
                    counts = int((began * then).sum()), round((observed * then).sum() / HOUR)
                    yield Pattern(kind, name, _ratio(began, observed, then), *counts, level)

    def _after_nights(self, asleep: Hourly) -> Iterator[Pattern]:
        """A poor night is among the third in which she seemed asleep least."""
        morning, evening = MORNING * len(_STEPS), EVENING * len(_STEPS)
        follows = np.diff(self._days, prepend=0) == 1

        def nightly(cells: np.ndarray) -> np.ndarray:
            return np.asarray(cells[:, :morning].sum(axis=1) + follows * np.roll(cells[:, evening:].sum(axis=1), 1))

        seen = nightly(self._observed)
        known, share = seen >= SHORTEST_NIGHT_S, nightly(self._hourly(asleep) / len(_STEPS)) / (seen + 1e-9)
        if known.sum() < FEWEST_DAYS:
            return
        daytime = np.outer(known, np.isin(np.arange(_STEPS_A_DAY), range(morning, evening)))
        poor = known & (share < np.quantile(share[known], 1 / 3) - 0.01)
        began, observed, then = self._began * daytime, self._observed * daytime, daytime & poor[:, None]
        if self._chance(began - _expected(began, observed), then) <= CHANCE_OF_OTHERS:
            yield Pattern("poor_night", "", _ratio(began, observed, then), int((began * then).sum()), int(poor.sum()))

    def _since_a_date(self) -> Iterator[Pattern]:
        expected = _expected(self._began, self._observed).sum(axis=1)
        excess, splits = self._began.sum(axis=1) - expected, slice(FEWEST_DAYS - 1, -FEWEST_DAYS)
        if len(self._days) < 2 * FEWEST_DAYS or self._began.sum() < FEWEST_EPISODES:
            return

        def contrasts(order: np.ndarray) -> np.ndarray:
            share = expected[order].cumsum(axis=-1)[..., splits] / expected.sum()
            return np.asarray(np.abs(excess[order].cumsum(axis=-1)[..., splits]) / np.sqrt(share * (1 - share) + 1e-3))

        rows = np.arange(len(self._days))
        first = int((own := contrasts(rows)).argmax()) + FEWEST_DAYS
        times = _ratio(self._began, self._observed, (rows >= first)[:, None])
        chance = (contrasts(self._shuffles).max(axis=1) >= own.max() - 1e-9).mean()
        if chance <= CHANCE_OF_OTHERS and not 1 / LEAST_TIMES < times < LEAST_TIMES:
            day = date(1970, 1, 1) + timedelta(self._days[first])
            yield Pattern("since", str(day), times, int(self._began[first:].sum()), len(rows) - first)

    def _chance(self, excess: np.ndarray, then: np.ndarray) -> float:
        fits = excess @ then.T
        return float((fits[np.arange(len(fits)), self._shuffles].sum(axis=1) >= fits.trace() - 1e-9).mean())

    def _local(self, times: ArrayLike) -> np.ndarray:
        hours, places = np.unique(np.floor_divide(times, HOUR) * HOUR, return_inverse=True)
        shifts = [datetime.fromtimestamp(at, self._zone).replace(tzinfo=UTC).timestamp() - at for at in hours.tolist()]
        return np.asarray(np.add(times, np.array(shifts)[places]))

    def _grid(self, times: ArrayLike, amounts: ArrayLike = 1.0) -> np.ndarray:
        day, second = np.divmod(self._local(times), DAY)
        kept, cells = np.isin(day, self._days), np.zeros((len(self._days), _STEPS_A_DAY))
        places = self._days.searchsorted(day[kept]), (second[kept] // STEP_S).astype(int)
        np.add.at(cells, places, np.broadcast_to(amounts, day.shape)[kept])
        return cells

    def _hourly(self, values: Hourly) -> np.ndarray:
        return self._grid(np.add.outer(list(values), _STEPS).ravel(), np.repeat(list(values.values()), len(_STEPS)))


def _expected(began: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """If only the time of day mattered."""
    return np.asarray(observed * began.sum(axis=0) / (observed.sum(axis=0) + 1e-9))


def _ratio(began: np.ndarray, observed: np.ndarray, then: np.ndarray) -> float:
    """Mantel and Haenszel's ratio of rates, with each time of day as a stratum."""
    share = (observed * then).sum(axis=0) / (observed.sum(axis=0) + 1e-9)
    return float((began * then).sum(axis=0) @ (1 - share) / max(0.5, (began * ~then).sum(axis=0) @ share))
