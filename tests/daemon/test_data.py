"""Export, erasure and import; backups; and data that an earlier release stored."""

import asyncio
import json
import shutil
import sqlite3
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from insension_hub.messages.effects import Minute
from insension_hub.messages.journal import LabelKept
from insension_hub.reports import happenings
from insension_hub.signals.clips import Clip
from insension_hub.storage import history
from insension_hub.storage.history import History
from insension_hub.storage.store import Store
from tests.recognition.people import clip
from tests.rig.servers import Hub, Listener, command, until

SAMPLE = Path(__file__).parents[1] / "stored/format-1"
RULES = """# Written by her mother.
name: Wilhelmina
autonomy: act
passport: [{when: whimpering, means: displeasure}]
responses:
  lullaby: {kind: other, topic: speaker/set, payload: play, undo_payload: stop, cool_down: 0s}
  bubbles: {kind: other, topic: tube/set, payload: "on", undo_payload: "off"}
cameras:
  bed: {source: 'rtsp://mum:it''s s3cret@127.0.0.1:1/bed', remote: true}
  chair: {source: "rtsp://127.0.0.1:1/user=mum_key=s3cret_channel=1", remote: true}
needs: [camera]
timing: {dwell: 0s, calm_for: 1s}
"""
HERS = (b"ilhelmina", b"whimpering", b"lullaby", b"earlobe", b"drowsy", b"Grandma", b"hiccups")


async def live_a_little(hub, mqtt):
    """An episode, a `never`, and labels for a new word."""
    hub.write("wilhelmina", RULES)
    hub.write("ben", "name: Ben")
    await hub.start()
    for label, signs in (("neutral", {"earlobe": 0}), ("drowsy", {"earlobe": 1})):
        async with mqtt.showing("wilhelmina", {"whimpering": 0, **signs}):
            await asyncio.sleep(2.2)
            await mqtt.send(
                "insension/wilhelmina/feedback", {"label": label, "means": "pleasure", "from": -2, "by": "Grandma"}
            )
            await until(lambda: mqtt.heard("insension/wilhelmina/taught", label=label))  # noqa: B023
    await mqtt.send("insension/wilhelmina/feedback", {"note": "vomit", "text": "after hiccups"})
    await mqtt.send("insension/wilhelmina/signals", {"source": "camera", "signals": {"whimpering": 1}})
    [started] = await until(lambda: mqtt.heard("insension/wilhelmina/command"))
    await mqtt.send("insension/wilhelmina/feedback", {"command": started["id"], "answer": "helped"})
    await mqtt.send("insension/wilhelmina/feedback", {"command": started["id"], "answer": "never"})
    await until(lambda: mqtt.heard("insension/wilhelmina/command", status="undone"))
    async with mqtt.showing("wilhelmina", {"whimpering": 0, "earlobe": 0}):
        await asyncio.sleep(2)


async def behaves_as_before(hub, mqtt):
    mqtt.messages.clear()
    await hub.start()
    async with mqtt.showing("wilhelmina", {"whimpering": 0, "earlobe": 1}):
        await until(lambda: mqtt.heard("insension/wilhelmina/state", state="pleasure", label="drowsy"))
    async with mqtt.showing("wilhelmina", {"whimpering": 1}):
        assert (await until(lambda: mqtt.heard("insension/wilhelmina/command")))[0]["response"] == "bubbles"
    with closing(Store(hub.folder / "data")) as store:
        assert store.cases("wilhelmina")[0].calm
        assert [each.entry.by for each in store.journal("wilhelmina") if isinstance(each.entry, LabelKept)] == [
            "Grandma"
        ] * 2


@pytest.mark.parametrize("running", [True, False])
async def test_export_erase_and_import_go_round(hub, broker, listener, tmp_path, running):
    await live_a_little(hub, listener)
    assert (await command(hub, "export", "wilhelmina", tmp_path / "her.zip")).returncode == 0
    assert (await command(hub, "backup")).returncode == 0
    with zipfile.ZipFile(tmp_path / "her.zip") as export:
        everything = b"".join(map(export.read, export.namelist()))
    assert (b"s3cret" in everything, b"Ben" in everything) == (False, False)
    assert "already holds" in (await command(hub, "import", tmp_path / "her.zip")).stderr
    report = (await command(hub, "diagnostics")).stdout
    assert json.loads(report)["residents"][1]["labels"] == 2
    assert not any(word.decode() in report for word in (*HERS, b"s3cret", b"127.0.0.1"))

    if not running:
        await hub.stop()
    assert (await command(hub, "erase", "wilhelmina", "--yes")).returncode == 0
    files = [*(hub.folder / "data").rglob("*"), *hub.rules.iterdir()]
    assert [
        (file.name, word) for file in files for word in HERS if word in file.name.encode() + file.read_bytes()
    ] == []
    async with Listener(broker.port) as newcomer:
        await until(lambda: newcomer.heard("insension/ben/state"))
        assert [topic for topic, _ in newcomer.messages if "wilhelmina" in topic] == []
    await hub.stop()

    other = Hub(tmp_path / "other", mqtt={"host": "127.0.0.1", "port": broker.port})
    assert (await command(other, "import", tmp_path / "her.zip")).returncode == 0
    with closing(Store(other.folder / "data")) as store:
        assert [note.text for note in happenings.notes(store, "wilhelmina")] == ["after hiccups"]
    without_logins = RULES.replace("mum:it''s s3cret@", "").replace("/user=mum_key=s3cret_channel=1", "")
    assert (other.rules / "wilhelmina.yaml").read_text() == without_logins
    try:
        await behaves_as_before(other, listener)
    finally:
        await other.stop()


async def test_a_hot_backup_without_the_live_files_restores(hub, listener):
    await live_a_little(hub, listener)
    await command(hub, "backup")
    await hub.stop(kill=True)
    for file in (*hub.folder.glob("data/hub.db*"), *hub.folder.glob("data/history.db*")):
        file.unlink()
    await behaves_as_before(hub, listener)


@pytest.mark.parametrize("how", ["folder", "export"])
async def test_what_format_one_stored_opens_whole(hub, listener, how):
    """Never make this sample again: later releases must open it as it is."""
    if how == "folder":
        shutil.copytree(SAMPLE / "data", hub.folder / "data")
        hub.write("wilhelmina", RULES)
    else:
        assert (await command(hub, "import", SAMPLE / "export.zip")).returncode == 0
    await behaves_as_before(hub, listener)
    assert "damaged" not in hub.log


async def test_a_newer_database_is_refused_and_left_alone(hub):
    shutil.copytree(SAMPLE / "data", hub.folder / "data")
    with closing(sqlite3.connect(hub.folder / "data/hub.db")) as db:
        db.execute("PRAGMA user_version = 999")
    assert "newer INSENSION Hub" in (await command(hub, "run")).stderr
    assert not list(hub.folder.glob("data/damaged*"))


def test_history_is_bounded_by_age_and_by_size(monkeypatch):
    now, kept, frames = time.time(), History(None), clip({"smile": 1}, 60)
    for days in range(40):
        kept.add("mila", Clip(start := now - days * 86_400 - 100, start + 60, frames.tracks))
        kept.add_minute("mila", Minute(int(start), {"neutral": 60}, (), {}))
    kept.prune(now)
    assert (len(list(kept.chunks("mila", 0, now))), len(kept.minutes("mila", 0, now))) == (7, 35)
    monkeypatch.setattr(history, "MOST_BYTES", 8000)
    kept.prune(now)
    assert [round((now - chunk.start) / 86_400) for chunk in kept.chunks("mila", 0, now)] == [1, 0]
