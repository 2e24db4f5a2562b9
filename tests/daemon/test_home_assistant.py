"""The whole path, with real Mosquitto and Home Assistant Core: signals in, a light and a phone out."""

import asyncio
import csv
import gzip
import json
import re

import pytest

from tests.rig.servers import Listener, command, shared, until

RULES = """
name: Mila
autonomy: act
passport:
  - {when: AU04_c, means: displeasure}
  - {when: AU12_c, without: AU04_c, means: pleasure}
  - {when: scream, means: displeasure, urgent: true, do: Follow her plan}
room:
  light: {topic: office/sensors, field: light_lux}
responses:
  lamp:
    only_when: {light: {below: 1000}}
    action: light.turn_on
    entity: light.bed_light
    data: {brightness_pct: 30}
    lasts: %s
    cool_down: 0s
carers:
  - {name: Sam, notify: mobile_app_sam}
  - {name: Alex, notify: mobile_app_alex}
timing: {dwell: 1s, calm_for: 2s, try_for: 2s, escalate_after: %s}
"""


def table(name):
    with gzip.open(shared(f"data/{name}.csv.gz"), "rt") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def actor():
    """The first actor's frames, clip by clip, for each label."""
    rows = table("affect/acted_face_frames")
    clips = {}
    for row in (row for row in rows if row["person"] == rows[0]["person"]):
        frame = {name: float(value) for name, value in row.items() if name.endswith("_c")}
        clips.setdefault(row["label"], {}).setdefault(row["episode"], []).append(frame)

    def clearest(label, sign):
        return max(clips[label].values(), key=lambda clip: sum(sign(frame) for frame in clip) / len(clip))

    return {
        "displeasure": clearest("displeasure", lambda frame: frame["AU04_c"]),
        "pleasure": clearest("pleasure", lambda frame: frame["AU12_c"] - 9 * frame["AU04_c"]),
    }


async def episode(home, actor):
    """Distress drives the light and calls Sam, whose answer acknowledges the alert. Pleasure ends it."""
    before = len(home.sent_to("sam"))
    async with Listener(home.broker.port) as mqtt:
        await mqtt.send("office/sensors", table("rooms/office_sensors")[0])
        async with mqtt.showing("mila", *actor["displeasure"]):
            await home.wait_for("sensor.mila_state", "displeasure", because=["AU04_c"])
            await home.wait_for("light.bed_light", "on", brightness=76)
            push = (await until(lambda: home.sent_to("sam")[before:]))[0]
            await home.wait_for("sensor.mila_open_alert", "displeasure", status="raised")
            await home.tap("sam", push, "On my way")
            await home.wait_for("event.mila_alert", event_type="acknowledged", by="Sam")
        async with mqtt.showing("mila", *actor["pleasure"]):
            await home.wait_for("sensor.mila_state", "pleasure")
            await home.wait_for("sensor.mila_open_alert", "none")
            await home.wait_for("light.bed_light", "off")
            await asyncio.sleep(1)
    assert re.fullmatch(r"Mila may be uncomfortable\. Please check\. Raised at \d\d:\d\d\.", push["message"])
    assert [each["status"] for each in mqtt.heard("insension/mila/command")] == ["started", "undone"]


async def test_real_signals_reach_a_light_and_a_phone_also_after_restarts(home, home_hub, actor):
    home_hub.write("mila", RULES % ("5s", "1m"))
    await home_hub.start()
    await home.wait_for("sensor.mila_state", "not_seen")
    await episode(home, actor)

    await home.broker.stop()
    await home.broker.start()
    await until(lambda: home_hub.connections("the MQTT broker") == 2)
    await home.wait_for("sensor.mila_state", "not_seen", within=60)
    await episode(home, actor)

    await home.stop()
    await home.start()
    await until(lambda: home_hub.connections("Home Assistant") == 2)
    await home.wait_for("sensor.mila_state", "not_seen", within=60)
    await episode(home, actor)

    assert home.sent_to("alex") == []
    await home_hub.stop()
    await home.wait_for("sensor.mila_state", "unavailable")
    assert not re.search("insension(?!-hub)", home.log)
    assert "emplate" not in home.log


async def test_after_a_crash_the_same_alert_goes_to_the_next_carer_and_the_response_is_undone(home, home_hub, actor):
    home_hub.write("mila", RULES % ("8s", "6s"))
    await home_hub.start()
    async with Listener(home.broker.port) as mqtt, mqtt.showing("mila", *actor["displeasure"]):
        await mqtt.send("office/sensors", {"light_lux": 400})
        await home.wait_for("light.bed_light", "on")
        first = (await until(lambda: home.sent_to("sam")))[0]
        await home_hub.stop(kill=True)
        await home.wait_for("sensor.mila_state", "unavailable")
        await home_hub.start()
        second = (await until(lambda: home.sent_to("alex")))[0]
        assert second["data"]["tag"] == first["data"]["tag"]
        await home.wait_for("light.bed_light", "off")
        await home.tap("alex", second, "On my way")
        cleared = await until(lambda: home.sent_to("sam", clearing=True))
    assert cleared[0]["data"]["tag"] == first["data"]["tag"]
    assert len({alert["id"] for alert in mqtt.heard("insension/mila/alert")}) == 1


async def test_an_urgent_push_rings_through_waits_for_home_assistant_and_takes_no_forged_answer(home, home_hub):
    home_hub.write("mila", RULES % ("5s", "5m"))
    await home_hub.start()
    await asyncio.sleep(1.5)  # Core writes a new phone to its storage after a second.
    await home.stop()
    async with Listener(home.broker.port) as mqtt:
        await mqtt.send("insension/mila/signals", {"source": "microphone", "signals": ["scream"]})
        await until(lambda: mqtt.heard("insension/mila/alert", kind="urgent"))
        await home.start()
        push = (await until(lambda: home.sent_to("sam")))[0]
        data = push["data"]
        assert (data["ttl"], data["priority"], data["channel"]) == (0, "high", "alarm_stream")
        assert data["push"]["sound"] == {"name": "default", "critical": 1, "volume": 1.0}
        assert len(data["actions"]) <= 3
        assert "scream" not in json.dumps(push)
        assert "plan" not in json.dumps(push)

        await until(lambda: home_hub.connections("Home Assistant") == 2)
        await home.fire("sam", data["actions"][0]["action"].replace("on_my_way", "resolved"))
        await home.tap("sam", push, "On my way")
        await home.wait_for("sensor.mila_open_alert", "urgent", status="acknowledged", do="Follow her plan")
        await home.do("button.press", "button.mila_resolved")
        await home.wait_for("sensor.mila_open_alert", "none")
        await until(lambda: mqtt.heard("insension/mila/alert", status="resolved"))
    assert [alert["status"] for alert in mqtt.heard("insension/mila/alert")] == ["raised", "acknowledged", "resolved"]


async def test_unanswered_crying_becomes_loud_on_both_kinds_of_phone(home, home_hub):
    carers = "[{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]"
    passport = "[{when: cry, means: displeasure}]"
    home_hub.write(
        "mila", f"{{name: Mila, passport: {passport}, carers: {carers}, timing: {{dwell: 1, escalate_after: 1}}}}"
    )
    await home_hub.start()
    async with Listener(home.broker.port) as mqtt, mqtt.showing("mila", {"cry": 1}):
        await until(lambda: all(len(home.sent_to(name)) > 1 for name in ("sam", "alex")) and home.spoken_to("sam"))
    for name in ("sam", "alex"):
        first, second = (push["data"] for push in home.sent_to(name)[:2])
        assert (first["push"]["interruption-level"], second["push"]["interruption-level"]) == (
            "time-sensitive",
            "critical",
        )
        assert (first["channel"], second["channel"]) == ("INSENSION alerts", "alarm_stream")
        assert bool(home.spoken_to(name)) == (name == "sam")
    assert home.spoken_to("sam")[0]["media_stream"] == "alarm_stream_max"
    assert "Raised at" in home.sent_to("sam")[0]["message"]


async def test_the_pause_switch_unknown_phones_scripts_and_check(home, home_hub):
    rules = "name: Mila\npassport: [{when: scream, means: displeasure, urgent: true}]\n"
    carers = "carers: [{name: Typo, notify: mobile_app_samm}, {name: Hall, action: script.wake}]\n"
    home_hub.write("mila", rules + carers + "room: {lamp: {entity: light.bed_lite}}")
    home_hub.write("ben", rules.replace("Mila", "Ben"))
    await home_hub.start()
    await home.wait_for("switch.mila_pause", "off")
    for action, switch, state in (("turn_on", "on", "paused"), ("turn_off", "off", "not_seen")):
        await home.do(f"switch.{action}", "switch.mila_pause")
        await home.wait_for("switch.mila_pause", switch)
        await home.wait_for("sensor.mila_state", state)

    async with Listener(home.broker.port) as mqtt:
        for resident in ("mila", "ben"):
            await mqtt.send(f"insension/{resident}/signals", {"source": "microphone", "signals": ["scream"]})
        await home.wait_for("input_boolean.woken", "on")
    assert "Urgent: Ben" in [
        notification["title"] for notification in await home.command("persistent_notification/get")
    ]

    check = await command(home_hub, "check", "--listen", "0.2")
    assert check.returncode == 1
    assert "Did you mean `light.bed_light`?" in check.stderr
    assert "Did you mean `notify.mobile_app_sam`?" in check.stderr
    assert "no source reported scream" in check.stdout

    assert (await command(home_hub, "remove", "ben")).returncode == 0

    async def ben_is_gone():
        return not any(".ben_" in state["entity_id"] for state in await home.api("states"))

    await until(ben_is_gone)


async def test_the_blueprint_calls_a_carer_when_the_hub_dies(home, home_hub):
    home_hub.write("mila", "name: Mila")
    await home_hub.start()
    await home.wait_for("sensor.mila_state", "not_seen")
    await home.warn_when_offline("sensor.mila_state")
    await asyncio.sleep(2)
    assert home.sent_to("sam") == []
    await home_hub.stop(kill=True)
    [push] = await until(lambda: home.sent_to("sam"))
    assert push["title"] == "INSENSION Hub is offline"
