"""A few days of signals, in one-minute chunks, and the diary.

It is a file of its own, since backups need not hold it.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import json

from insension_hub.messages.effects import Minute
from insension_hub.messages.words import DAY, MINUTE
from insension_hub.signals.buffer import CHUNK_S
from insension_hub.signals.clips import WINDOW_S, Clip, merged
from insension_hub.storage import frames
from insension_hub.storage.database import connect, readable

FILE = "history.db"
KEPT_S = 7 * DAY
DIARY_KEPT_S = 35 * DAY
MOST_BYTES = 700_000_000
"""For each resident. The oldest chunks go first."""
_SPAN = "resident = ? AND start >= ? AND start < ?"
MIGRATIONS = (
    """
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, resident TEXT NOT NULL, start REAL NOT NULL, seconds REAL NOT NULL,
        size INTEGER NOT NULL, frames BLOB NOT NULL
    );
    CREATE INDEX chunks_by_time ON chunks (resident, start, seconds, size);
    CREATE TABLE minutes (resident TEXT, start REAL, body TEXT NOT NULL, PRIMARY KEY (resident, start)) WITHOUT ROWID
    """,
)


class History:
    def __init__(self, folder: Path | None) -> None:
        self.db = connect(folder / FILE if folder else None, MIGRATIONS, durable=False)

    def close(self) -> None:
        self.db.close()

    def add(self, resident: str, chunk: Clip) -> None:
        raw = frames.pack(chunk, "<f2")
        with self.db as db:
            db.execute(
                "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)",
                (resident, chunk.start, chunk.end - chunk.start, len(raw), raw),
            )

    def add_minute(self, resident: str, minute: Minute) -> None:
        with self.db as db:
            db.execute("REPLACE INTO minutes VALUES (?, ?, ?)", (resident, minute.start, json.encode(minute).decode()))

    def minutes(self, resident: str, start: float, end: float) -> list[Minute]:
        rows = self.db.execute(f"SELECT body FROM minutes WHERE {_SPAN} ORDER BY start", (resident, start, end))
        return list(readable(rows, lambda body: json.decode(body, type=Minute)))

    def totals(self, resident: str, start: float, end: float) -> dict[str, float]:
        """The seconds spent in each state."""
        query = f"SELECT key, sum(value) FROM minutes, json_each(body, '$.seconds') WHERE {_SPAN} GROUP BY key"
        return dict(self.db.execute(query, (resident, start, end)))

    def chunks(self, resident: str, start: float, end: float) -> Iterator[Clip]:
        query = "SELECT frames FROM chunks WHERE resident = ? AND start BETWEEN ? AND ? ORDER BY start"
        return readable(self.db.execute(query, (resident, start - 2 * CHUNK_S, end)), frames.unpack)

    def clip(self, resident: str, start: float, end: float) -> Clip:
        return merged(start, end, (track for chunk in self.chunks(resident, start, end) for track in chunk.tracks)).cut(
            start, end
        )

    def names(self, resident: str) -> set[str]:
        """What her sources have reported, going by a spread of chunks."""
        return {name for window in self.sample(resident, 100)[0] for track in window.tracks for name in track.names}

    def sample(self, resident: str, count: int, since: float = 0.0) -> tuple[list[Clip], float]:
        """Up to `count` windows spread evenly over the time that she was seen, and how many minutes that is."""
        rows = self.db.execute(
            "SELECT id, seconds FROM chunks WHERE resident = ? AND start >= ? ORDER BY start", (resident, since)
        ).fetchall()
        ends = np.cumsum([0, *(seconds for _, seconds in rows)])
        count = min(count, int(ends[-1] / WINDOW_S))
        # The golden ratio keeps the spots from falling in step with anything that she does regularly.
        spots = (np.arange(count) + np.arange(count) * 0.618034 % 1) * ends[-1] / max(count, 1)
        windows, loaded, chunk = [], -1, Clip(0, 0, ())
        for spot, place in zip(spots.tolist(), (ends.searchsorted(spots, "right") - 1).tolist(), strict=True):
            if place != loaded:
                raw = self.db.execute("SELECT frames FROM chunks WHERE id = ?", (rows[place][0],))
                loaded, chunk = place, next(readable(raw, frames.unpack), Clip(0, 0, ()))
            start = max(chunk.start, min(chunk.start + spot - float(ends[place]), chunk.end - WINDOW_S))
            if not (window := chunk.cut(start, start + WINDOW_S)).empty:
                windows.append(window)
        return windows, float(ends[-1]) / MINUTE

    def prune(self, wall: float) -> None:
        newest_first = (
            "SELECT id, start, sum(size) OVER (PARTITION BY resident ORDER BY start DESC) AS held FROM chunks"
        )
        with self.db as db:
            query = f"DELETE FROM chunks WHERE id IN (SELECT id FROM ({newest_first}) WHERE start < ? OR held > ?)"
            db.execute(query, (wall - KEPT_S, MOST_BYTES))
            db.execute("DELETE FROM minutes WHERE start < ?", (wall - DIARY_KEPT_S,))
