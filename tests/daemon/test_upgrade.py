"""What release 0.2.0 left when it was killed in the middle of care. Never make this sample again.

Mila had a lamp on and an unanswered alert, and Rena an urgent one, whose push is in push.json. Ben had a song playing,
and an urgent push that waited for Home Assistant. Zoe had been taught pain.eaf, and was read as calm when she cried.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from insension_hub.storage.store import Store
from tests.rig.played import played
from tests.rig.servers import until

SAMPLE = Path(__file__).parents[1] / "stored/format-1-in-care"


def upgrade(hub):
    """Returns the time at which it was killed."""
    for folder in ("data", "rules"):
        shutil.copytree(SAMPLE / folder, hub.folder / folder, dirs_exist_ok=True)
    with closing(sqlite3.connect(hub.folder / "data/hub.db")) as db:
        return json.loads(db.execute("SELECT state FROM hub").fetchone()[0])["now"]


async def test_open_alerts_go_on_calling_and_running_responses_are_undone(home, home_hub):
    def called(phone):
        return {push["data"]["tag"].removeprefix("insension-") for push in home.sent_to(phone)}

    await home.do("light.turn_on", "light.bed_light", brightness=30, color_temp_kelvin=2631)
    async with played(home_hub, upgrade(home_hub) + 30) as play:
        await until(lambda: "ben-a1" in called("sam"))
        for name, kind in (("mila", "displeasure"), ("rena", "urgent"), ("ben", "urgent")):
            await home.wait_for(f"sensor.{name}_open_alert", kind, id=f"{name}-a1")
        await play.show("mila", 100, cry=1)
        await until(lambda: called("alex") >= {"mila-a1", "rena-a1", "ben-a1"})
        await home.tap("sam", json.loads((SAMPLE / "push.json").read_text()), "Resolved")
        await play.hears("rena/alert", id="rena-a1", status="resolved")
        assert (await home.wait_for("light.bed_light"))["state"] == "on"

        play.wait(110)
        await home.wait_for("light.bed_light", "off")
        assert await until(lambda: play.mqtt.raw("speaker/set")) == [b"stop"]
    assert not list(home_hub.folder.glob("data/damaged*"))


@pytest.mark.parametrize("file", ["hub.db", "backup.db"])
async def test_a_word_that_was_assumed_neutral_keeps_its_examples_and_hides_no_crying(hub, caplog, file):
    """A backup of that release holds only the copy."""
    caplog.set_level("INFO", "insension_hub")
    killed_at = upgrade(hub)
    (hub.folder / "data/hub.db").rename(hub.folder / "data" / file)
    async with played(hub, killed_at + 3600) as play:
        await until(lambda: "zoe: models fitted on 16 labels" in caplog.text)
        await play.show("zoe", 40, cry=1)
        assert (await play.hears("zoe/alert", kind="displeasure"))["to"] == ["Sam"]
        assert play.mqtt.heard("insension/zoe/state", state="neutral") == []
    with closing(Store(hub.folder / "data")) as store:
        assert [each.label.word for each in store.labels.taught("zoe")].count("pain") == 8
