"""Each change that the page has made to a rules file, with its author, so that it can be taken back."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, json

from insension_hub.errors import HubError
from insension_hub.rules import folder

FOLDER = ".versions"
KEPT = 200


class Change(Struct, frozen=True):
    at: float
    by: str
    section: str
    before: str
    after: str


def of(file: Path) -> dict[int, Change]:
    """By their numbers, the latest first."""
    found = {}
    for path in sorted(_place(file).glob("*.json"), reverse=True):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            found[int(path.stem)] = json.decode(path.read_bytes(), type=Change)
    return found


def save(file: Path, change: Change) -> None:
    """The file is written only once its earlier text is safe."""
    place = _place(file)
    try:
        place.parent.mkdir(mode=0o700, exist_ok=True)
        place.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise HubError(f"{place}: {error.strerror}. Check the folder's permissions and free space") from None
    earlier = sorted(place.glob("[0-9]*.json"))
    record = place / f"{int(earlier[-1].stem) + 1 if earlier else 1:08}.json"
    folder.save(record, json.encode(change).decode())
    try:
        folder.save(file, change.after)
    except HubError:
        record.unlink()
        raise
    for old in earlier[: 1 - KEPT]:
        old.unlink()


def erase(file: Path) -> None:
    for record in _place(file).glob("*"):
        record.unlink()
    with suppress(FileNotFoundError):
        _place(file).rmdir()


def _place(file: Path) -> Path:
    return file.parent / FOLDER / file.stem.lower()
