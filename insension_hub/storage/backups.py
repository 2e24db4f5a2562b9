"""A consistent copy of the database for backups, and choosing between it and the live file after a restore.

A backup of a running hub holds the copy, beside a live file that may have been caught half written. A backup of a
stopped hub holds the live file, perhaps beside a copy that was left long ago.
"""

import logging
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from insension_hub.storage.store import FILE, Store

COPY = "backup.db"
_PROGRESS = """
    SELECT coalesce((SELECT json_extract(CAST(state AS TEXT), '$.now') FROM hub), 0),
           coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'labels'), 0),
           coalesce((SELECT max(id) FROM journal), 0)
"""

log = logging.getLogger(__name__)


class _Progress(NamedTuple):
    """Numbers that only grow as a hub runs or is taught."""

    now: float
    labels: int
    journal: int


def make_copy(folder: Path) -> None:
    partial = folder / f"{COPY}-partial"
    partial.unlink(missing_ok=True)
    restore_if_newer(folder, only_if_missing=True)
    with closing(Store(folder)) as store:
        store.db.execute("VACUUM INTO ?", (str(partial),))
    partial.replace(folder / COPY)


def remove_copy(folder: Path) -> None:
    restore_if_newer(folder, only_if_missing=True)
    (folder / COPY).unlink(missing_ok=True)


def restore_if_newer(folder: Path, *, only_if_missing: bool = False) -> None:
    """Put the copy in the live file's place, unless that is sound and has come at least as far.

    Then the copy goes, or months later it would win over a file with one bad page.
    """
    if not (folder / COPY).exists() or (only_if_missing and (folder / FILE).exists()):
        return
    try:
        copied, live = _progress(folder / COPY), _progress(folder / FILE)
    except sqlite3.OperationalError as error:
        log.warning("Could not compare %s with %s (%s), so both stay as they are", FILE, COPY, error)
        return
    if copied is None:
        return
    if live is None or live < copied or live.labels < copied.labels:
        set_aside(folder, FILE)
        (folder / COPY).rename(folder / FILE)
        log.info("Restored %s from %s", FILE, COPY)
    else:
        (folder / COPY).unlink()


def set_aside(folder: Path, name: str) -> str:
    """Nothing damaged is ever deleted. Returns its new name."""
    prefix = f"damaged-{time.time_ns()}-"
    for file in folder.glob(f"{name}*"):
        file.rename(file.with_name(prefix + file.name))
    return prefix + name


def _progress(file: Path) -> _Progress | None:
    """None for a file that is missing or not sound. A busy file or a full disk says nothing of that, and raises."""
    if not file.exists():
        return None
    try:
        with closing(sqlite3.connect(file, timeout=1)) as db:
            sound = db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
            return _Progress(*db.execute(_PROGRESS).fetchone()) if sound else None
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:  # A table is missing.
            return None
        raise
    except sqlite3.DatabaseError:
        return None
