"""Export and import of all that is held about one resident."""

import math
import re
import shutil
import sqlite3
import tempfile
import time
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import msgspec
import yaml

from insension_hub.care.state import CareState
from insension_hub.errors import HubError
from insension_hub.rules import folder
from insension_hub.rules.resident import Rules
from insension_hub.storage import history, redaction, snapshots, store
from insension_hub.storage.history import History
from insension_hub.storage.store import Store

FORMAT = 2
RANGES = "ranges"
MOST_BYTES = 4 * 1024**3
LARGEST_PART, _LARGE = 4 * 2**20, (store.FILE, history.FILE, "journal.jsonl")
TABLES = {store.FILE: ("journal", "cases", "labels", "hours"), history.FILE: ("chunks", "minutes")}
_README = """All that INSENSION Hub holds about one person.

rules.yaml      The rules as written.
merged.yaml     The rules with the shared ones filled in. Logins, keys and secrets are left out.
journal.jsonl   Every episode, alert, answer, response and edit, with its time and author.
hub.db          SQLite: that journal, the cases, the labels with their signals, and hourly totals.
history.db      SQLite: the last days of signals, and the last weeks minute by minute.
ranges/         How strongly each face sign usually shows.

`insension-hub import FILE` loads it into a hub.
"""


class Manifest(msgspec.Struct):
    format: int
    resident: str


def export(data: Path, rules_dir: Path, resident: str, out: IO[bytes]) -> None:
    with closing(Store(data)) as source:
        written, lines = source.last_good_rules().get(resident), source.journal_rows(resident)
        state, _ = source.state(resident, time.time())
    written, file = folder.load(rules_dir).written.get(resident, written), folder.file_of(rules_dir, resident)
    file = file if file.exists() else folder.removed_file(rules_dir, resident)
    if written is None and file.exists():
        with suppress(HubError):
            written = folder.read_one(file, file.read_text("utf-8-sig", errors="replace"))[1]
    if written is None and state is None:
        raise HubError(f"Nothing is held about `{resident}`. Give the name of a rules file, without .yaml")
    History(data).close()
    with (
        tempfile.TemporaryDirectory(dir=data, prefix="export-") as scratch,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for opened in (Store(Path(scratch)), History(Path(scratch))):
            opened.close()
        _copy(data, Path(scratch), resident, state)
        for name in TABLES:
            archive.write(Path(scratch, name), name)
        archive.writestr("manifest.json", msgspec.json.encode(Manifest(FORMAT, resident)))
        archive.writestr("README.txt", _README)
        archive.writestr("journal.jsonl", msgspec.json.Encoder().encode_lines(lines))
        merged = redaction.values(written) if written else {"name": resident}
        archive.writestr("merged.yaml", yaml.safe_dump(merged, sort_keys=False, allow_unicode=True, width=math.inf))
        # A file that cannot be parsed cannot be cleared of its logins, so it stays behind.
        with suppress(OSError, yaml.YAMLError, RecursionError):
            archive.writestr("rules.yaml", redaction.text(file.read_text("utf-8-sig", errors="replace")))
        for each in data.glob(f"{RANGES}/{resident}.*"):
            archive.write(each, f"{RANGES}/{each.name}")


def load(data: Path, rules_dir: Path, file: Path) -> str:
    """Import an export, and return her id. It never replaces a resident who is already here."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    rules_dir.mkdir(parents=True, exist_ok=True)
    try:
        with zipfile.ZipFile(file) as archive, tempfile.TemporaryDirectory(dir=data, prefix="export-") as scratch:
            return _load(data, rules_dir, archive, Path(scratch))
    except (zipfile.BadZipFile, KeyError, msgspec.DecodeError, sqlite3.DatabaseError, UnicodeError) as error:
        raise HubError(f"{file}: this is not a whole export ({error}). Export it again") from None


def _load(data: Path, rules_dir: Path, archive: zipfile.ZipFile, scratch: Path) -> str:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise HubError(f"{archive.filename}: larger than {MOST_BYTES // 1024**3} GB unpacked, which no export is")
    if large := [m.filename for m in archive.infolist() if m.file_size > LARGEST_PART and m.filename not in _LARGE]:
        raise HubError(f"{archive.filename}: {large[0]} is over {LARGEST_PART >> 20} MB, which it is in no export")
    if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(data).free / 2:
        raise HubError(f"{archive.filename}: needs more room than {data} has. Free some disk space")
    for name in (name for name in TABLES if archive.open(name).read(15) != b"SQLite format 3"):
        raise HubError(f"{archive.filename}: its {name} is no database. Export it again")
    manifest = msgspec.json.decode(archive.read("manifest.json"), type=Manifest)
    resident = manifest.resident
    if manifest.format > FORMAT or not folder.ID.fullmatch(resident):
        raise HubError(f"{archive.filename}: was written by a newer INSENSION Hub. Upgrade this one")
    with closing(Store(data)) as target:
        if folder.file_of(rules_dir, resident).exists() or resident in target.residents():
            raise HubError(
                f"This hub already holds `{resident}`. Erase that resident first, if the export is to replace it"
            )
    for name in TABLES:
        archive.extract(name, scratch)
    with closing(Store(scratch)) as source, closing(History(scratch)), closing(History(data)):
        state, _ = source.state(resident, time.time())
    text = _rules_text(archive, rules_dir / f"{resident}.yaml", scratch)
    _copy(scratch, data, resident, state)
    for name in archive.namelist():
        if re.fullmatch(rf"{RANGES}/{resident}\.\w+\.json", name):
            archive.extract(name, data)
    folder.save(rules_dir / f"{resident}.yaml", text)
    return resident


def _rules_text(archive: zipfile.ZipFile, target: Path, scratch: Path) -> str:
    """The file as it was written, if it means the same among this hub's shared rules."""
    merged = archive.read("merged.yaml").decode()
    meant: Rules = folder.read_one(scratch / target.name, merged)[0]
    try:
        own = archive.read("rules.yaml").decode()
        return own if folder.read_one(target, own)[0] == meant else merged
    except (KeyError, HubError):
        return merged


def _copy(source: Path, target: Path, resident: str, state: CareState | None) -> None:
    for name, tables in TABLES.items():
        with closing(sqlite3.connect(target / name, timeout=10)) as db:
            db.execute("ATTACH ? AS source", (str(source / name),))
            for table in tables:
                # Row numbers belong to the hub that holds the rows.
                columns = ", ".join(
                    row[1]
                    for row in db.execute(f"PRAGMA main.table_info({table})")
                    if (row[2], row[5]) != ("INTEGER", 1)
                )
                with db:
                    db.execute(
                        f"REPLACE INTO {table} ({columns}) SELECT {columns} FROM source.{table} WHERE resident = ?",
                        (resident,),
                    )
            if name == store.FILE and state:
                with db:
                    db.execute(
                        "REPLACE INTO main.residents (id, snapshot) VALUES (?, ?)",
                        (resident, snapshots.dump(state.for_another_hub())),
                    )
