"""Nothing that is stored is lost or leaked."""

import sqlite3
import time
import zipfile
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from insension_hub.daemon import departures, housekeeping
from insension_hub.demo.stage import PlayedClock
from insension_hub.messages.words import DAY
from insension_hub.rules.settings import load_settings
from insension_hub.storage import portability
from insension_hub.storage.store import Store
from tests.daemon.test_backups import restored, teach
from tests.rig import lived_in
from tests.rig.played import played
from tests.rig.servers import Hub, until

URGENT = "name: %s\npassport: [{when: scream, means: displeasure, urgent: true}]\n"
WITH_KEYS = """
name: Mila
autonomy: act
passport: [{when: cry, means: displeasure}]
timing: {dwell: 0s}
limits: {quiet_hours: none}
cameras:
  # Until May: rtsps://127.0.0.1:1/LEAK0ld9Xk2mQ7vB?enableSrtp
  bed: {source: "rtsps://127.0.0.1:1/LEAK5nPr7RCmueGT?enableSrtp", remote: true}
  chair: {source: !secret chair, remote: true}
  door: {source: "rtsp://127.0.0.1:1/stream", username: LEAKmum, password: LEAKword, remote: true}
responses:
  song:
    action: media_player.play_media
    entity: media_player.bedroom
    data: {media_content_id: !secret song, media_content_type: music}
"""
SECRETS = "chair: rtsps://127.0.0.1:1/LEAKchair\nsong: http://127.0.0.1:1/Audio/LEAK7/stream?api_key=LEAK8\n"


class WrongClock(PlayedClock):
    ahead = 0

    def wall(self):
        return self.now() + self.ahead


def export(hub, resident):
    with (hub.folder / "her.zip").open("wb") as file:
        portability.export(hub.folder / "data", hub.rules, resident, file)
    return hub.folder / "her.zip"


async def test_a_snapshot_that_cannot_be_read_costs_no_label_and_nobody_elses_alert(hub):
    for name in ("Mila", "Ben"):
        hub.write(name.lower(), URGENT % name)
    async with played(hub) as play:
        await teach(play, "one")
        await play.show("ben", 1, scream=1)
        raised = await play.hears("ben/alert", kind="urgent")
    with closing(sqlite3.connect(hub.folder / "data/hub.db")) as db, db:
        db.execute("UPDATE residents SET snapshot = substr(snapshot, 1, 100) WHERE id = 'mila'")
    async with played(hub, play.clock.now()) as play:
        assert "check in person" in (await play.hears("mila/alert", kind="fault"))["message"]
        assert (await play.hears("ben/open_alert"))["id"] == raised["id"]
        await play.show("mila", 3, rub=0)
        await play.send("insension/mila/feedback", {"label": "neutral"})
        new = await play.hears("mila/taught", status="kept")
    assert restored(hub.folder / "data") == ["one", new["id"]]


async def test_an_alert_on_a_sign_sent_as_true_outlives_a_restart(hub):
    hub.write("mila", URGENT % "Mila")
    async with played(hub) as play:
        await play.show("mila", 1, scream=True)
        raised = await play.hears("mila/alert", kind="urgent")
    async with played(hub, play.clock.now() + 10) as play:
        assert [alert.id for alert in play.hub.driver.view("mila").alerts] == [raised["id"]]


async def test_a_clock_two_years_ahead_prunes_nothing(hub, monkeypatch):
    def held():
        with (
            closing(Store(hub.folder / "data")) as store,
            closing(sqlite3.connect(hub.folder / "data/history.db")) as db,
        ):
            return len(store.journal("mila", end=began)), db.execute("SELECT count(*) FROM minutes").fetchone()[0]

    def prune(store, wall):
        really_prune(store, wall)
        pruned.append(wall)

    hub.write("mila", "name: Mila")
    lived_in.fill(hub.folder / "data", "mila", 3, minute_days=1)
    clock, pruned, really_prune = WrongClock(began := time.time()), [], Store.prune
    before, clock.ahead = held(), 730 * DAY
    monkeypatch.setattr(housekeeping, "SAVE_EVERY_S", 2)
    monkeypatch.setattr(Store, "prune", prune)
    async with played(hub, clock=clock):
        await until(lambda: len(pruned) >= 2)
    assert held() == before > (20, 1000)


async def test_retracting_takes_an_id_and_not_a_kind_of_label(hub):
    hub.write("mila", "name: Mila")
    async with played(hub) as play:
        await teach(play, "one", "two")
        for retracted in ("carer", "", "%", "one"):
            await play.send("insension/mila/feedback", {"retract": retracted})
        await play.hears("mila/taught", id="one", status="retracted")
    assert restored(hub.folder / "data") == ["two"]


async def test_erasing_sam_leaves_anothers_claim_on_a_phone_of_that_name(hub):
    for name in ("Mila", "Sam"):
        hub.write(name.lower(), f"name: {name}\ncarers: [{{name: Sam, notify: mobile_app_sam}}]")
    async with played(hub) as play:
        (hub.rules / "zoe.yaml").write_text("name: [")
        await until(lambda: play.hub.driver.view("mila").faults)
        play.wait(121)
        await play.hears("mila/alert", kind="fault")
    with closing(Store(hub.folder / "data")) as store:
        hers = {topic: claim for topic, claim in store.hub().ledger.claims.items() if claim.resident == "mila"}
        await departures.from_outside(load_settings(hub.config), "sam", "erase", pytest.fail)
        assert store.hub().ledger.claims == hers
    assert any("mobile_app_sam" in topic for topic in hers)


async def test_an_import_is_not_erased_by_an_erasure_that_waited_for_the_broker(hub, broker):
    hub.write("mila", "name: Mila")
    async with played(hub) as play:
        await teach(play, "one")
    file, warnings = export(hub, "mila"), []
    await broker.stop()
    await departures.from_outside(load_settings(hub.config), "mila", "erase", warnings.append)
    assert (len(warnings), restored(hub.folder / "data")) == (1, [])
    portability.load(hub.folder / "data", hub.rules, file)
    await broker.start()
    async with played(hub) as play:
        await until(lambda: not list(hub.folder.glob("data/*-mila")))
        assert "mila" in play.hub.driver.rules
    assert restored(hub.folder / "data") == ["one"]


async def test_no_key_reaches_a_topic_or_an_export(home, home_hub):
    home_hub.write("mila", WITH_KEYS)
    home_hub.write("secrets", SECRETS)
    async with played(home_hub) as play:
        await play.show("mila", 2, cry=1)
        await home.wait_for("media_player.bedroom", media_content_id=SECRETS.split()[-1])
        await play.hears("mila/command", status="started")
        await play.hub.committer.flush()
        with zipfile.ZipFile(export(home_hub, "mila")) as archive:
            assert [name for name in archive.namelist() if b"LEAK" in archive.read(name)] == []
    assert [topic for topic, payload in play.mqtt.messages if b"LEAK" in payload] == []


async def test_a_time_with_no_zone_is_in_the_hubs_zone(broker, tmp_path):
    hub = Hub(tmp_path / "hub", mqtt={"host": "127.0.0.1", "port": broker.port}, time_zone="Pacific/Chatham")
    hub.write("mila", "name: Mila")
    start = datetime(2027, 1, 31, 20, 30, tzinfo=ZoneInfo("Pacific/Chatham")).timestamp()
    async with played(hub, start) as play:
        await play.show("mila", 6, rub=0)
        span = {"from": "2027-01-31T20:30:01", "to": "2027-01-31T20:30:04"}
        await play.send("insension/mila/feedback", {"label": "neutral", **span})
        assert (await play.hears("mila/taught", status="kept"))["from"] == start + 1
