"""Labels with their frames. They are permanent; features and models are only made from them."""

import sqlite3
from collections import Counter
from collections.abc import Iterable

from msgspec import json, structs

from insension_hub.messages.teaching import LATEST, Label
from insension_hub.messages.words import Feeling
from insension_hub.recognition.learning import ORDINARY_WINDOWS, Material, Taught, lexicon
from insension_hub.rules.resident import Rules
from insension_hub.storage import frames
from insension_hub.storage.database import readable
from insension_hub.storage.history import History

MOST_CONTEXT_HINTS = 100
MOST_LABELS = 2000
MOST_OF_A_RARE_WORD = 50
"""Models are fitted on the latest labels, and on this many of each word and sign however old they are."""
_FROM_FILE = "origin = ?2 AND instr(id, ?2 || '#') = 1"


class Labels:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, resident: str, taught: Iterable[Taught], *, replacing: str | None = None) -> None:
        """`replacing` names a file, whose earlier labels go in the same transaction."""
        rows = (
            (resident, t.label.id, t.label.origin, json.encode(t.label), frames.pack(t.clip.thinned(), "<f4"))
            for t in taught
        )
        hints = "SELECT number FROM labels WHERE resident = ?1 AND origin = 'context' ORDER BY number DESC"
        with self._db as db:
            db.execute(f"DELETE FROM labels WHERE resident = ?1 AND {_FROM_FILE}", (resident, replacing))
            db.executemany("REPLACE INTO labels VALUES (NULL, ?, ?, ?, ?, ?)", rows)
            db.execute(
                f"DELETE FROM labels WHERE number IN ({hints} LIMIT -1 OFFSET ?2)", (resident, MOST_CONTEXT_HINTS)
            )

    def retract(self, resident: str, which: str) -> list[Label]:
        """Forget one label, a file's labels, or a carer's latest. Returns what was forgotten."""
        if which == LATEST:
            latest = "SELECT id FROM labels WHERE resident = ? AND origin = 'carer' ORDER BY number DESC LIMIT 1"
            which = next((found for (found,) in self._db.execute(latest, (resident,))), which)
        with self._db as db:
            query = f"DELETE FROM labels WHERE resident = ?1 AND (id = ?2 OR ({_FROM_FILE})) RETURNING label"
            return list(readable(db.execute(query, (resident, which)).fetchall(), _label))

    def place(self, resident: str, word: str, means: Feeling) -> int:
        """Say which state a word stands under. Returns how many labels have it."""
        placed = [
            (json.encode(structs.replace(label, means=means)), number)
            for number, label in self._numbered(resident)
            if label.word == word and not label.sign
        ]
        with self._db as db:
            db.executemany("UPDATE labels SET label = ? WHERE number = ?", placed)
        return len(placed)

    def of(self, resident: str) -> list[Label]:
        return [label for _, label in self._numbered(resident)]

    def taught(self, resident: str, since: float = 0.0) -> list[Taught]:
        counts = Counter[tuple[bool, str]]()
        chosen: list[tuple[int, Label]] = []
        for number, label in reversed(self._numbered(resident)):
            if (label.given_at or label.start) >= since:
                counts[label.sign, label.word] += 1
                if len(chosen) < MOST_LABELS or counts[label.sign, label.word] <= MOST_OF_A_RARE_WORD:
                    chosen.append((number, label))
        query = "SELECT frames FROM labels WHERE number = ?"
        rows = ((label, raw) for number, label in reversed(chosen) for (raw,) in self._db.execute(query, (number,)))
        return list(readable(rows, lambda label, raw: Taught(label, frames.unpack(raw).thinned())))

    def stamps(self) -> dict[str, tuple[int, int]]:
        """For each resident, something that changes whenever a label comes or goes."""
        rows = self._db.execute("SELECT resident, count(*), max(number) FROM labels GROUP BY resident")
        return {resident: (count, latest) for resident, count, latest in rows}

    def material(self, resident: str, history: History, rules: Rules, since: float) -> Material:
        if not (taught := self.taught(resident, since)):
            return Material(())
        return Material(taught, *history.sample(resident, ORDINARY_WINDOWS, since), lexicon(self.of(resident), rules))

    def _numbered(self, resident: str) -> list[tuple[int, Label]]:
        rows = self._db.execute("SELECT number, label FROM labels WHERE resident = ? ORDER BY number", (resident,))
        return list(readable(rows, lambda number, raw: (number, _label(raw))))


def _label(raw: bytes) -> Label:
    return json.decode(raw, type=Label)
