"""Backups as Home Assistant makes them: the manifest's commands, and its folder less what it excludes."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from insension_hub.daemon.data_folder import open_data
from insension_hub.storage import backups
from tests.daemon.test_add_on import MANIFEST
from tests.rig.played import played
from tests.rig.servers import command


async def teach(play, *ids):
    for name in ids:
        await play.show("mila", 3, rub=0)
        await play.send("insension/mila/feedback", {"label": "neutral", "id": name})
        await play.hears("mila/taught", id=name, status="kept")


def back_up(hub, name, *also_without):
    ignore = shutil.ignore_patterns(*MANIFEST["backup_exclude"], *also_without)
    return shutil.copytree(hub.folder / "data", hub.folder / name, ignore=ignore)


def restored(folder):
    with open_data(folder) as (store, _):
        return [each.label.id for each in store.labels.taught("mila")]


async def test_a_backup_of_a_running_a_crashed_and_a_stopped_hub_restores_every_label(hub):
    hub.write("mila", "name: Mila")
    async with played(hub) as play:
        await teach(play, "one", "two")
        assert (await command(hub, *MANIFEST["backup_pre"].split()[1:])).returncode == 0
        running, torn = back_up(hub, "running"), back_up(hub, "torn", "hub.db-wal")
        await teach(play, "three")
        crashed_during_a_backup = back_up(hub, "crashed during a backup")
        assert (await command(hub, *MANIFEST["backup_post"].split()[1:])).returncode == 0
        crashed = back_up(hub, "crashed")
    stopped = back_up(hub, "stopped")
    assert [restored(folder) for folder in (running, torn)] == [["one", "two"]] * 2
    assert [restored(folder) for folder in (crashed_during_a_backup, crashed, stopped)] == [["one", "two", "three"]] * 3


@pytest.fixture
async def data(hub):
    """A data folder with two labels, and a copy from when it had one."""
    hub.write("mila", "name: Mila")
    async with played(hub) as play:
        await teach(play, "one")
        backups.make_copy(hub.folder / "data")
        await teach(play, "two")
    return hub.folder / "data"


async def test_a_stale_copy_does_not_win_over_a_database_that_is_only_busy(data):
    with closing(sqlite3.connect(data / "hub.db")) as other_program:
        other_program.execute("PRAGMA locking_mode = EXCLUSIVE")
        other_program.execute("BEGIN EXCLUSIVE")
        backups.restore_if_newer(data)
    assert restored(data) == ["one", "two"]


async def test_a_stale_copy_does_not_lie_in_wait_for_a_blemish_in_newer_data(data):
    assert restored(data) == ["one", "two"]
    with closing(sqlite3.connect(data / "hub.db")) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'hours'")
        [(size,)] = db.execute("PRAGMA page_size")
    with (data / "hub.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert restored(data) == ["one", "two"]


async def test_the_copy_stands_in_for_a_database_that_cannot_be_read(data):
    (data / "hub.db").write_bytes(b"not a database" * 1000)
    assert restored(data) == ["one"]
    assert len(list(data.glob("damaged-*hub.db"))) == 1
