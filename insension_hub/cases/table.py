"""Cases as columns, so that thousands are compared at once. It retains them within a bound."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from insension_hub.cases.circumstances import Circumstances
from insension_hub.messages.effects import Case

MAX_CASES = 10_000
MAX_COLUMNS = 256

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]


def _cells(context: Circumstances) -> Iterator[tuple[str, float]]:
    """A word becomes a column of its own, `music=playing`."""
    for name, value in context.items():
        yield (f"{name}={value}", 1.0) if isinstance(value, str) else (name, value)


class Table:
    """One row a case, oldest first. A number that was not known is NaN; a word that did not apply is 0."""

    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self.cases = sorted((case for case in cases if case.weight > 0), key=lambda case: case.at)[-MAX_CASES:]
        self.values: NDArray[np.float32]
        self._lay_out()

    def find(self, case_id: str) -> Case | None:
        return next((case for case in reversed(self.cases) if case.id == case_id), None)

    def put(self, case: Case) -> None:
        """Add a case, or replace the one with its id. A weight of zero only removes."""
        keep = np.array([old.id != case.id for old in self.cases], bool)
        keep[: max(0, len(keep) + 1 - MAX_CASES)] = False
        self.cases = [old for old, kept in zip(self.cases, keep, strict=True) if kept]
        self.values = self.values[keep]
        if case.weight > 0:
            place = sum(old.at <= case.at for old in self.cases)
            self.cases.insert(place, case)
            new = [name for name, _ in _cells(case.context) if name not in self.columns]
            if new and len(self.columns) + len(new) > MAX_COLUMNS:
                self._lay_out()
                return
            self._add_columns(new)
            self.values = np.insert(self.values, place, self.row(case.context), axis=0)
        self._index()

    def believed(self, belief: str | None) -> Floats:
        """Whether a belief applied in each case. Unknown is one half."""
        if belief not in self.columns:
            return np.full(len(self.cases), 0.5)
        return np.asarray(np.nan_to_num(self.values[:, self.columns[belief]], nan=0.5), float)

    def row(self, context: Circumstances) -> NDArray[np.float32]:
        row = self._blank.copy()
        for name, value in _cells(context):
            if (column := self.columns.get(name)) is not None:
                row[column] = min(max(value, -1e30), 1e30)
        return row

    def _lay_out(self) -> None:
        """Make the columns afresh. If there are too many, those of the latest cases stay."""
        names = dict.fromkeys(name for case in reversed(self.cases) for name, _ in _cells(case.context))
        self.columns: dict[str, int] = {}
        self._blank = np.zeros(0, np.float32)
        self.values = np.zeros((0, 0), np.float32)
        self._add_columns(list(names)[: MAX_COLUMNS * 3 // 4])
        rows = [self.row(case.context) for case in self.cases]
        self.values = np.array(rows, np.float32).reshape(len(rows), len(self.columns))
        self._index()

    def _add_columns(self, names: list[str]) -> None:
        self.columns |= {name: len(self.columns) + place for place, name in enumerate(names)}
        blank = np.array([0 if "=" in name else np.nan for name in names], np.float32)
        self._blank = np.concatenate([self._blank, blank])
        self.values = np.hstack([self.values, np.tile(blank, (len(self.values), 1))])

    def _index(self) -> None:
        self.at: Floats = np.array([case.at for case in self.cases])
        self.calm: Floats = np.array([case.calm for case in self.cases], float)
        self.weight: Floats = np.array([case.weight for case in self.cases])
        self.setting: Floats = np.array([np.nan if case.setting is None else case.setting for case in self.cases])
        rows: dict[str, list[int]] = {}
        for place, case in enumerate(self.cases):
            rows.setdefault(case.response, []).append(place)
        self.rows: dict[str, Rows] = {response: np.array(places) for response, places in rows.items()}
