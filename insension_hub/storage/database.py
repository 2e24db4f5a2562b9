"""Opening a database file, bringing its schema up to date, and reading rows of which some may be damaged."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from insension_hub.errors import HubError

Migration = str | Callable[[sqlite3.Connection], None]

log = logging.getLogger(__name__)
T = TypeVar("T")


class DamagedError(HubError):
    """The file is no readable database."""


def connect(path: Path | None, migrations: Sequence[Migration], *, durable: bool) -> sqlite3.Connection:
    """Open a file, or memory for None. The schema's version is the number of migrations applied."""
    try:
        db = sqlite3.connect(path or ":memory:", timeout=10, check_same_thread=False)
    except sqlite3.Error as error:
        raise HubError(f"{path}: {error}. Check that its folder exists and may be written to") from None
    try:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        db.execute("PRAGMA secure_delete = ON")
        if _version(db) > len(migrations):
            raise HubError(f"{path} was written by a newer INSENSION Hub. Upgrade, or restore an older backup")
        if _version(db) < len(migrations):
            _migrate(db, migrations)
    except sqlite3.OperationalError as error:
        db.close()
        raise HubError(f"{path}: {error}. Check the folder's permissions and free space") from None
    except sqlite3.DatabaseError as error:
        db.close()
        raise DamagedError(f"{path}: {error}. Restore it from a backup") from None
    return db


def readable(rows: Iterable[Sequence[Any]], read: Callable[..., T]) -> Iterator[T]:
    """One row that cannot be read costs only itself. It stays in the file."""
    for row in rows:
        try:
            yield read(*row)
        except (msgspec.DecodeError, TypeError, ValueError) as error:
            log.debug("Skipped a stored row: %s", error)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """All in one transaction, and only once if two processes open the file together."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for migration in migrations[_version(db) :]:
            if isinstance(migration, str):
                for statement in migration.split(";"):
                    db.execute(statement)
            else:
                migration(db)
        db.execute(f"PRAGMA user_version = {len(migrations)}")
