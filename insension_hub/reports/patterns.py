"""What in the diary goes with her distress, beyond what the time of day explains. It says nothing of causes."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

import numpy as np

from insension_hub.messages.words import HOUR, MINUTE

STEP_S = 10 * MINUTE
FEWEST_DAYS, FEWEST_NOTES, FEWEST_FOLLOWED = 7, 8, 5
LEAST_TIMES = 1.5
CHANCE = 0.03
"""Of finding anything where there is nothing, over all the kinds of note together."""
SHUFFLES = 4000
_STEPS_A_DAY = 144


class Pattern(NamedTuple):
    note: str
    times: float
    """How many times as frequent episodes were in the hour after it, against the same times of day without it."""
    followed: int
    noted: int
    """The notes after which she was observed."""


def find(
    episodes: Sequence[float], notes: Mapping[str, Sequence[float]], seen: Mapping[float, float], zone: tzinfo | None
) -> list[Pattern]:
    """`seen` has the seconds for which she was observed, by the start of each hour.

    The test moves each day's notes to another day, at the same times, and asks how often that fits as well.
    """
    days = sorted({datetime.fromtimestamp(hour, zone).toordinal() for hour, seconds in seen.items() if seconds})
    kinds = {kind: times for kind, times in notes.items() if len(times) >= FEWEST_NOTES}
    if len(days) < FEWEST_DAYS or not kinds:
        return []
    rows = {day: row for row, day in enumerate(days)}

    def grid(times: Sequence[float], amounts: Sequence[float] | None = None) -> np.ndarray:
        cells = np.zeros((len(days), _STEPS_A_DAY))
        for place, moment in enumerate(datetime.fromtimestamp(at, zone) for at in times):
            if (row := rows.get(moment.toordinal())) is not None:
                cells[row, moment.hour * 6 + moment.minute // 10] += 1 if amounts is None else amounts[place]
        return cells

    steps = np.arange(0, HOUR, STEP_S).tolist()
    observed = grid([hour + step for hour in seen for step in steps], [s / 6 for s in seen.values() for _ in steps])
    began = grid(episodes) * (observed > 0)
    expected = observed * began.sum(axis=0) / (observed.sum(axis=0) + 1e-9)
    # A bad day has more of everything, notes too, so each day is set against itself.
    expected *= began.sum(axis=1, keepdims=True) / (expected.sum(axis=1, keepdims=True) + 1e-9)
    shuffles = np.random.default_rng(0).permuted(np.tile(np.arange(len(days)), (SHUFFLES, 1)), axis=1)
    found = []
    for kind, times in kinds.items():
        after = grid([at + step + STEP_S / 2 for at in times for step in steps]) > 0
        fits = (began - expected) @ after.T
        as_good = fits[np.arange(len(days)), shuffles].sum(axis=1) >= fits.trace() - 1e-9
        watched = [at for at in times if seen.get((at + HOUR / 2) // HOUR * HOUR, 0) >= HOUR / 2]
        before, by_the_end = (np.searchsorted(np.sort(episodes), np.add(watched, gap)) for gap in (0, HOUR))
        pattern = Pattern(kind, _ratio(began, observed, after), int((by_the_end > before).sum()), len(watched))
        if (
            as_good.mean() <= CHANCE / len(kinds)
            and pattern.followed >= FEWEST_FOLLOWED
            and pattern.times >= LEAST_TIMES
        ):
            found.append(pattern)
    return found


def _ratio(began: np.ndarray, observed: np.ndarray, after: np.ndarray) -> float:
    """Mantel and Haenszel's ratio of rates, with each time of day as a stratum."""
    share = (observed * after).sum(axis=0) / (observed.sum(axis=0) + 1e-9)
    return float((began * after).sum(axis=0) @ (1 - share) / max(0.5, (began * ~after).sum(axis=0) @ share))
