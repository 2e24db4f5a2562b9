"""When the hub itself fails, a person hears of it, and one resident's trouble is not another's."""

from contextlib import closing

import aiohttp
import pytest
import yaml

from insension_hub import viewing
from insension_hub.care.evidence import Evidence
from insension_hub.daemon import departures
from insension_hub.resident import Resident
from insension_hub.room.room import Room
from insension_hub.rules.folder import Written
from insension_hub.rules.settings import load_settings
from insension_hub.storage.store import Batch, Store
from tests.rig.played import played
from tests.rig.servers import Hub, command, free_port, until

RULES = """
name: %s
passport: [{when: scream, means: displeasure, urgent: true}]
carers: [{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]
"""


def break_for_rena(patch, owner, method, is_hers):
    working = getattr(owner, method)

    def failing(*arguments, **options):
        if is_hers(*arguments):
            raise ZeroDivisionError
        return working(*arguments, **options)

    patch.setattr(owner, method, failing)


async def pages(play):
    views = ("", "now", "health", "handover", "teach", "timeline", "trends", "passport", "print", "data")
    async with play.page() as http:
        return [await (await http.get(f"/{view}?r=rena", raise_for_status=True)).text() for view in views]


async def alive(port):
    async with aiohttp.ClientSession() as http, http.get(f"http://127.0.0.1:{port}/alive") as reply:
        return reply.status


async def test_a_core_that_keeps_failing_rings_every_phone_until_it_works_again(home, home_hub):
    """Ben's file names an entity in a form that Home Assistant refuses, which must not cost the link either."""
    home_hub.write("rena", RULES % "Rena")
    home_hub.write("ben", RULES % "Ben" + "room: {light: {entity: sensor.lux_}, air: {entity: sensor.his__air}}")
    async with played(home_hub) as play:
        await play.show("rena", 3, scream=0)
        await home.wait_for("sensor.rena_state", "neutral")
        with pytest.MonkeyPatch.context() as patch:
            break_for_rena(patch, Evidence, "step", lambda _, scene: scene.turn.resident == "rena")
            break_for_rena(patch, Resident, "capture", lambda resident, _: resident.id == "rena")
            await play.show("rena", 3, scream=1)
            await home.wait_for("sensor.rena_state", "not_seen")
            for phone in ("sam", "alex"):
                [push] = await until(lambda phone=phone: home.sent_to(phone))
                assert "cannot watch over Rena" in push["message"]
                assert push["data"]["channel"] == "alarm_stream"
            assert all("internal fault" in text for text in (await pages(play))[:3])
            play.wait(601)
            await until(lambda: len([each for each in home.sent_to("alex") if "Rena" in each["message"]]) == 2)
            await home.tap("alex", push, "On my way")
            await home.wait_for("sensor.rena_open_alert", "fault", status="acknowledged")
            await play.show("ben", 1, scream=1)
            await until(lambda: "Urgent: Ben" in [each["title"] for each in home.sent_to("sam")])
        await play.show("rena", 65, scream=0)
        await home.wait_for("sensor.rena_state", "neutral")
        await play.show("rena", 1, scream=1)
        await until(lambda: "Urgent: Rena" in [each["title"] for each in home.sent_to("sam")])


@pytest.mark.parametrize(
    ("owner", "method", "is_hers"),
    [
        (Room, "house", lambda _, resident, rules: resident == "rena"),
        (viewing, "view_of", lambda resident, _: resident.id == "rena"),
    ],
    ids=["taking her in", "showing her"],
)
async def test_a_failure_around_one_core_stops_nobody_else(hub, monkeypatch, owner, method, is_hers):
    for name in ("Rena", "Ben"):
        hub.write(name.lower(), RULES % name)
    break_for_rena(monkeypatch, owner, method, is_hers)
    async with played(hub) as play:
        await play.show("ben", 1, scream=1)
        assert await play.hears("ben/alert", kind="urgent")
        if owner is Room:
            play.wait(121)
            assert "nobody is watched" in (await play.hears("ben/alert", kind="fault"))["message"]
        else:
            assert "cannot show Rena" in (await pages(play))[2]


async def test_no_value_in_one_file_stops_the_others(hub):
    hub.write("ben", RULES % "Ben")
    hub.write("ada", RULES % "Ada" + "learn_from: 0001-01-01")
    hub.write("eve", RULES % "Eve" + "learn_from: 9999-12-31")
    hub.write("zoe", RULES % "Zoe" + r'responses: {song: {kind: other, topic: a, payload: "\ud83d", undo_payload: b}}')
    async with played(hub) as play:
        for resident in ("ada", "ben", "eve"):
            await play.show(resident, 1, scream=1)
            await play.hears(f"{resident}/alert", kind="urgent")
        assert play.hub.committer.healthy


async def test_rules_that_an_upgrade_refuses_leave_her_not_seen_and_tell_her_carers(hub):
    hub.write("rena", RULES % "Rena")
    async with played(hub) as play:
        await play.show("rena", 3, scream=0)
        await play.hears("rena/state", state="neutral")
    hub.write("rena", RULES % "Rena" + "no_longer_a_key: 1")
    with closing(Store(hub.folder / "data")) as store:
        store.commit(Batch(rules={"rena": Written(yaml.safe_load((hub.rules / "rena.yaml").read_text()))}))
    async with played(hub, play.clock.now()) as play:
        await play.show("rena", 3, scream=0)
        play.wait(121)
        fault = await play.hears("rena/alert", kind="fault")
        assert ("nobody is watched" in fault["message"], fault["to"]) == (True, ["Sam"])
        assert (await play.hears("rena/state"))["state"] not in ("neutral", "unsure")


async def test_a_renamed_file_keeps_her_alert_and_her_care_also_after_a_restart(hub):
    hub.write("rena", RULES % "Rena")
    async with played(hub) as play:
        await play.show("rena", 1, scream=1)
        raised = await play.hears("rena/alert", kind="urgent")
        (hub.rules / "rena.yaml").rename(hub.rules / "rena (1).yaml")
        await until(lambda: "rules:rena.yaml" in play.hub.driver.view("rena").faults)
        play.wait(11)
        assert "rena.yaml is gone" in (await play.hears("rena/alert", kind="fault"))["message"]
    async with played(hub, play.clock.now()) as play:
        play.wait(300)
        assert (await play.hears("rena/alert", id=raised["id"], status="escalated"))["kind"] == "urgent"
        (hub.rules / "rena (1).yaml").rename(hub.rules / "rena.yaml")
        await play.hears("rena/alert", kind="fault", status="resolved")
        assert (await play.hears("rena/open_alert"))["id"] == raised["id"]


async def test_one_who_is_removed_and_put_back_while_the_hub_is_off_is_watched(hub):
    hub.write("rena", RULES % "Rena")
    await departures.from_outside(load_settings(hub.config), "rena", "remove", pytest.fail)
    (hub.rules / "_removed_rena.yaml").rename(hub.rules / "rena.yaml")
    async with played(hub) as play:
        await until(lambda: not list(hub.folder.glob("data/remove-*")))
        assert "rena" in play.hub.driver.rules
        await play.show("rena", 1, scream=1)
        await play.hears("rena/alert", kind="urgent")


async def test_a_withdrawn_token_counts_as_offline_and_the_blueprint_calls(home, tmp_path):
    token = await home.command("auth/long_lived_access_token", client_name="hub", lifespan=1)
    hub = Hub(tmp_path / "hub", **home.settings | {"home_assistant": {"url": home.url, "token": token}})
    hub.write("rena", RULES % "Rena")
    async with played(hub) as play:
        await home.wait_for("sensor.rena_state", "not_seen")
        await home.warn_when_offline("sensor.rena_state")
        assert await alive(play.hub.page_port) == 200
        [its] = [each for each in await home.command("auth/refresh_tokens") if each["client_name"] == "hub"]
        await home.command("auth/delete_refresh_token", refresh_token_id=its["id"])
        await home.wait_for("sensor.rena_state", "unavailable")
        assert await alive(play.hub.page_port) == 503
        assert (await until(lambda: home.sent_to("sam")))[0]["title"] == "INSENSION Hub is offline"


async def test_with_home_assistant_and_no_broker_check_and_the_log_ask_for_mosquitto(tmp_path):
    home = {"url": f"http://127.0.0.1:{free_port()}", "token": "a token"}
    hub = Hub(tmp_path, mqtt={"port": free_port()}, home_assistant=home)
    hub.write("rena", RULES % "Rena")
    hub.spawn()
    try:
        check = await command(hub, "check")
        await until(lambda: "Install Mosquitto" in hub.log)
    finally:
        await hub.stop()
    assert (check.returncode, "Install Mosquitto" in check.stderr) == (1, True)
