"""What the hub must not lose: snapshots, the outbox, the journal, the cases and the labels."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, json

from insension_hub.care.state import CareState
from insension_hub.care.switchboard import Ledger
from insension_hub.cases.table import MAX_CASES
from insension_hub.messages.effects import Case, Minute, Outgoing
from insension_hub.messages.journal import AnyEntry, Entry
from insension_hub.messages.vocabulary import SEEMS_ASLEEP
from insension_hub.messages.words import DAY, HOUR
from insension_hub.rules.folder import Written
from insension_hub.storage import snapshots, to_format_2
from insension_hub.storage.database import Migration, connect, readable
from insension_hub.storage.labels import Labels
from insension_hub.storage.snapshots import format_2

FILE = "hub.db"
JOURNAL_KEPT_S = 400 * DAY
CLOCK_CATCHES_UP = 3
"""How many times faster than real time the clock that pruning goes by may run."""
MIGRATIONS: tuple[Migration, ...] = (
    """
    CREATE TABLE hub (state BLOB NOT NULL);
    CREATE TABLE residents (id TEXT PRIMARY KEY, snapshot BLOB, rules BLOB);
    CREATE TABLE outbox (id INTEGER PRIMARY KEY, parcel BLOB NOT NULL);
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY, resident TEXT NOT NULL, at REAL NOT NULL,
        kind TEXT NOT NULL, author TEXT NOT NULL, details TEXT NOT NULL
    );
    CREATE INDEX journal_by_time ON journal (resident, at);
    CREATE TABLE cases (resident TEXT, id TEXT, at REAL NOT NULL, body BLOB NOT NULL, PRIMARY KEY (resident, id));
    CREATE TABLE labels (
        number INTEGER PRIMARY KEY AUTOINCREMENT, resident TEXT NOT NULL, id TEXT NOT NULL, origin TEXT NOT NULL,
        label BLOB NOT NULL, frames BLOB NOT NULL, UNIQUE (resident, id)
    );
    CREATE TABLE hours (
        resident TEXT, start REAL, state TEXT, seconds REAL NOT NULL, PRIMARY KEY (resident, start, state)
    ) WITHOUT ROWID
    """,
    to_format_2.migrate,
)
Record = Entry | Case | Minute
_ENTRIES = "SELECT id, at, kind, author, details FROM journal WHERE resident = ?1"
_STRETCH = "iif(json_valid(details), json_extract(details, '$.kind', '$.name'), id)"
_SUM, _COUNT = "~sum ", "~count "
"""In `hours`, these go before a reading's name. They sort after every state."""


class HubState(Struct):
    """What belongs to the hub and to no one resident."""

    id: str
    secret: str
    """Signs the buttons on phones."""
    now: float = 0.0
    offset: float = 0.0
    parcels: int = 0
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    trusted_wall: float = 0.0
    time_zone: str | None = None
    """The one last in use, for commands that do not ask Home Assistant."""

    def stored(self) -> bytes:
        plain = msgspec.to_builtins(self)
        return json.encode(plain | {"ledger": msgspec.convert(plain["ledger"], format_2.Ledger)})

    def trust_clock(self, wall: float, ran_for: float) -> float:
        """The time to prune by. A clock that leaps ahead is followed only slowly, so a wrong one costs minutes."""
        furthest = self.trusted_wall + CLOCK_CATCHES_UP * ran_for if self.trusted_wall else wall
        self.trusted_wall = max(self.trusted_wall, min(wall, furthest))
        return min(wall, self.trusted_wall)


class Parcel(Struct, frozen=True):
    """An effect on its way out."""

    id: int
    resident: str
    at: float
    effect: Outgoing


class Dated(Struct, frozen=True):
    at: float
    entry: Entry


@dataclass
class Batch:
    """What one transaction writes."""

    hub: bytes | None = None
    snapshots: dict[str, bytes] = field(default_factory=dict)
    rules: dict[str, Written | None] = field(default_factory=dict)
    """Each resident's last good rules, or None once she is no longer watched."""
    records: list[tuple[str, float, Record]] = field(default_factory=list)
    parcels: list[Parcel] = field(default_factory=list)
    delivered: list[int] = field(default_factory=list)


class Store:
    """Use it from one thread at a time."""

    def __init__(self, folder: Path | None) -> None:
        self.db = connect(folder / FILE if folder else None, MIGRATIONS, durable=True)
        self.labels = Labels(self.db)
        self._folder = folder

    @classmethod
    def if_there(cls, folder: Path) -> "Store":
        """An empty one where no hub has made its data folder yet."""
        return cls(folder if folder.is_dir() else None)

    def close(self) -> None:
        self.db.close()

    def hub(self) -> HubState:
        for state in readable(self.db.execute("SELECT state FROM hub"), lambda raw: json.decode(raw, type=HubState)):
            return state
        [(parcels,)] = self.db.execute("SELECT coalesce(max(id), 0) FROM outbox")
        [(latest,)] = self.db.execute("SELECT coalesce(max(at), 0) FROM journal")
        return HubState(secrets.token_hex(4), secrets.token_hex(32), parcels=parcels, trusted_wall=latest)

    def state(self, resident: str, wall: float) -> tuple[CareState | None, bool]:
        """Her snapshot, and whether it is whole. A damaged one is copied aside, and gives what can still be read."""
        row = self.db.execute("SELECT CAST(snapshot AS BLOB) FROM residents WHERE id = ?", (resident,)).fetchone()
        if not (row and row[0]):
            return None, True
        try:
            return snapshots.load(row[0]), True
        except (msgspec.DecodeError, UnicodeError):
            with suppress(OSError):
                if self._folder:
                    (self._folder / f"damaged-{int(wall)}-{resident}.snapshot").write_bytes(row[0])
            return snapshots.salvage(row[0], wall), False

    def last_good_rules(self) -> dict[str, Written]:
        rows = self.db.execute("SELECT id, rules FROM residents WHERE rules IS NOT NULL")
        return dict(readable(rows, lambda resident, raw: (resident, json.decode(raw, type=Written))))

    def cases(self, resident: str) -> list[Case]:
        rows = self.db.execute("SELECT body FROM cases WHERE resident = ? ORDER BY at", (resident,))
        return list(readable(rows, lambda raw: json.decode(raw, type=Case)))

    def outbox(self) -> list[Parcel]:
        rows = self.db.execute("SELECT parcel FROM outbox ORDER BY id")
        return list(readable(rows, lambda raw: json.decode(raw, type=Parcel)))

    def journal(
        self, resident: str, start: float = 0, end: float = 1e12, later: Iterable[type[Entry]] = ()
    ) -> list[Dated]:
        """The entries of a span, and those of some kinds that were made after it. `reports` is its one reader."""
        kinds = [str(kind.__struct_config__.tag) for kind in later]
        query = f"{_ENTRIES} AND at >= ?2 AND (at <= ?3 OR kind IN ({', '.join('?' * len(kinds))})) ORDER BY at, id"
        return list(readable(self.db.execute(query, (resident, start, end, *kinds)), _dated))

    def stretches_going_on(self, resident: str, at: float) -> list[Dated]:
        """The entries that began them."""
        latest = "SELECT max(id) FROM journal WHERE resident = ?1 AND at < ?2 AND kind GLOB 'stretch_*'"
        query = f"{_ENTRIES} AND kind = 'stretch_began' AND id IN ({latest} GROUP BY {_STRETCH}) ORDER BY at, id"
        return list(readable(self.db.execute(query, (resident, at)), _dated))

    def journal_rows(self, resident: str) -> list[dict[str, Any]]:
        """As they are stored, for an export."""
        rows = self.db.execute(
            "SELECT at, kind, author, details FROM journal WHERE resident = ? ORDER BY at, id", (resident,)
        )
        return list(
            readable(rows, lambda at, kind, by, raw: {"at": at, "kind": kind, "by": by, "details": json.decode(raw)})
        )

    def totals(self, resident: str, start: float, end: float, step: float) -> dict[int, dict[str, float]]:
        """The seconds spent in each state, for each `step` after `start`."""
        found: dict[int, dict[str, float]] = {}
        query = "SELECT CAST((start - ?2) / ?4 AS INT), state, sum(seconds) FROM hours"
        query += " WHERE resident = ?1 AND start BETWEEN ?2 AND ?3 AND state < '~'"
        for number, state, seconds in self.db.execute(f"{query} GROUP BY 1, 2", (resident, start, end, step)):
            found.setdefault(number, {})[state] = seconds
        return found

    def hourly_means(self, resident: str, reading: str, start: float, end: float) -> dict[float, float]:
        query = "SELECT start, sums.seconds / counts.seconds FROM hours sums JOIN hours counts USING (resident, start)"
        query += " WHERE resident = ? AND start BETWEEN ? AND ? AND sums.state = ? AND counts.state = ?"
        return dict(self.db.execute(query, (resident, start, end, _SUM + reading, _COUNT + reading)))

    def residents(self) -> set[str]:
        return {
            resident for (resident,) in self.db.execute("SELECT id FROM residents UNION SELECT resident FROM labels")
        }

    def commit(self, batch: Batch) -> None:
        with self.db as db:
            if batch.hub:
                db.execute("REPLACE INTO hub (rowid, state) VALUES (1, ?)", (batch.hub,))
            rules = {resident: data and json.encode(data) for resident, data in batch.rules.items()}
            for column, values in (("snapshot", batch.snapshots), ("rules", rules)):
                upsert = f"INSERT INTO residents (id, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2"
                db.executemany(upsert, values.items())
            for resident, at, record in batch.records:
                self._write(resident, at, record)
            db.executemany("REPLACE INTO outbox VALUES (?, ?)", ((p.id, json.encode(p)) for p in batch.parcels))
            db.executemany("DELETE FROM outbox WHERE id = ?", ((parcel,) for parcel in batch.delivered))

    def prune(self, wall: float) -> None:
        with self.db as db:
            db.execute("DELETE FROM journal WHERE at < ?", (wall - JOURNAL_KEPT_S,))
            db.execute("DELETE FROM hours WHERE start < ?", (wall - JOURNAL_KEPT_S,))
            ranked = "SELECT rowid AS line, rank() OVER (PARTITION BY resident ORDER BY at DESC) AS place FROM cases"
            db.execute(f"DELETE FROM cases WHERE rowid IN (SELECT line FROM ({ranked}) WHERE place > ?)", (MAX_CASES,))

    def _write(self, resident: str, at: float, record: Record) -> None:
        if isinstance(record, Entry):
            details = msgspec.to_builtins(record)
            line = (resident, at, details.pop("type"), details.pop("by", ""), json.encode(details).decode())
            self.db.execute("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?)", line)
        elif isinstance(record, Minute):
            sleep = {"asleep": 60 * (SEEMS_ASLEEP in record.signs), "wakings": int(record.woke)}
            spent = [each for each in (record.seconds | sleep).items() if each[1]]
            for name, value in record.room.items():
                if not isinstance(value, str):
                    spent += [(_SUM + name, value), (_COUNT + name, 1)]
            rows = ((resident, record.start // HOUR * HOUR, *each) for each in spent)
            self.db.executemany(
                "INSERT INTO hours VALUES (?, ?, ?, ?4) ON CONFLICT DO UPDATE SET seconds = seconds + ?4", rows
            )
        else:
            self.db.execute(
                "REPLACE INTO cases VALUES (?, ?, ?, ?)", (resident, record.id, record.at, json.encode(record))
            )


def _dated(_: int, at: float, kind: str, author: str, details: str) -> Dated:
    return Dated(at, msgspec.convert(json.decode(details) | {"type": kind, "by": author}, AnyEntry))
