"""Taking hold of the data folder."""

import fcntl
import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TypeVar

from insension_hub.errors import HubError
from insension_hub.storage import backups, history, store
from insension_hub.storage.database import DamagedError
from insension_hub.storage.history import History
from insension_hub.storage.store import Store

log = logging.getLogger(__name__)
T = TypeVar("T")


class InUseError(HubError):
    pass


@contextmanager
def open_data(folder: Path) -> Iterator[tuple[Store, History]]:
    """Only its owner may read the folder, and only one hub may use it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("a")
    except OSError as error:
        raise HubError(f"{folder}: {error.strerror}. Set `data_dir` to a folder that the hub may write to") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InUseError(f"{folder} is in use by another hub. Stop that one, or set another `data_dir`") from None
        backups.restore_if_newer(folder)
        with (
            closing(_sound(folder, store.FILE, _read_store)) as kept,
            closing(_sound(folder, history.FILE, History)) as past,
        ):
            yield kept, past


def _read_store(folder: Path) -> Store:
    with ExitStack() as unless_sound:
        opened = unless_sound.enter_context(closing(Store(folder)))
        for table in ("hub", "residents", "outbox", "cases", "labels"):
            opened.db.execute(f"SELECT count(*) FROM {table}")
        unless_sound.pop_all()
    return opened


def _sound(folder: Path, name: str, opener: Callable[[Path], T]) -> T:
    """Care goes on without its past rather than not at all: a damaged file is set aside, never deleted."""
    try:
        return opener(folder)
    except sqlite3.OperationalError as error:
        raise HubError(f"{folder / name}: {error}. Check the folder's permissions and free space") from None
    except (DamagedError, sqlite3.DatabaseError) as error:
        aside = backups.set_aside(folder, name)
        log.error("%s is damaged (%s). It is kept as %s, and the hub starts a new one", name, error, aside)
        return opener(folder)
