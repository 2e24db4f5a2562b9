"""Erasing all that is stored about one resident."""

import shutil
import sqlite3
from pathlib import Path

from insension_hub.storage import backups, history, store
from insension_hub.storage.history import History
from insension_hub.storage.portability import RANGES, TABLES
from insension_hub.storage.store import Store


def from_store(opened: Store, resident: str) -> None:
    state = opened.hub()
    state.ledger.forget(resident)
    with opened.db as db:
        db.execute("UPDATE hub SET state = ?", (state.stored(),))
        db.execute("DELETE FROM residents WHERE id = ?", (resident,))
        db.executemany("DELETE FROM outbox WHERE id = ?", ((p.id,) for p in opened.outbox() if p.resident == resident))
    _erase_rows(opened.db, TABLES[store.FILE], resident)


def from_history(opened: History, resident: str) -> None:
    _erase_rows(opened.db, TABLES[history.FILE], resident)


def from_files(data: Path, resident: str) -> None:
    """Copies of whole databases go too, since she cannot be taken out of them."""
    for pattern in (f"{RANGES}/{resident}.*", "damaged-*", f"{backups.COPY}*"):
        for file in data.glob(pattern):
            file.unlink()
    for scratch in data.glob("export-*"):
        shutil.rmtree(scratch, ignore_errors=True)


def _erase_rows(db: sqlite3.Connection, tables: tuple[str, ...], resident: str) -> None:
    """Deleted rows are overwritten, but copies linger in indexes and in the log until the file is rebuilt."""
    with db:
        for table in tables:
            db.execute(f"DELETE FROM {table} WHERE resident = ?", (resident,))
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another process is reading the database")
