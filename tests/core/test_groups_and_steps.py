"""Devices as Home Assistant really describes them."""

import pytest

from tests.core.stage import HEAT, Stage


def stage_for(action, entity, data="{}", more=""):
    return Stage(f"responses: {{it: {{action: {action}, entity: {entity}, data: {data}, lasts: 1m{more}}}}}")


def run_and_undo(stage):
    stage.wait(3700)  # What was just reported counts as a change by hand.
    stage.show(8, "cry")
    stage.show(100)
    return [call for act in stage.effects for call in getattr(act[1], "calls", ())]


def test_a_group_within_a_group_is_put_back_member_by_member():
    stage = stage_for("light.turn_on", "light.all", "{brightness: 40}")
    stage.entity("light.ceiling", "on", brightness=180)
    stage.entity("light.reading", "off")
    stage.entity("light.corner", "off", entity_id=["light.reading"])
    stage.entity("light.all", "on", brightness=180, entity_id=["light.ceiling", "light.corner"])
    assert {call.entity for call in run_and_undo(stage)[1:]} == {"light.ceiling", "light.reading"}
    ceiling, reading = (stage.devices.states[name] for name in ("light.ceiling", "light.reading"))
    assert (ceiling.attributes["brightness"], reading.state) == (180, "off")
    assert stage.heard("command")[-1]["status"] == "undone"


@pytest.mark.parametrize(
    ("action", "entity", "described", "why"),
    [
        ("switch.turn_on", "switch.all", {"entity_id": ["switch.inner"]}, "bed"),
        ("scene.turn_on", "scene.hue", {}, "does not list"),
        ("cover.open_cover", "cover.blind", {"supported_features": 2}, "cannot do"),
    ],
)
def test_what_cannot_be_done_or_undone_is_refused_with_its_reason(action, entity, described, why):
    stage = stage_for(action, entity)
    stage.entity("switch.bed_motor", "off")
    stage.entity("switch.inner", "off", entity_id=["switch.bed_motor"])
    stage.entity(entity, "closed" if "cover" in entity else "off", **described)
    assert run_and_undo(stage) == []
    assert why in str(stage.view.responses["it"].never_runs)
    assert stage.pushes


@pytest.mark.parametrize(
    ("before", "data", "undo"),
    [
        ({"color_mode": "white"}, "{hs_color: [30, 90]}", {"white": 180}),
        (
            {"color_mode": "rgbw", "rgbw_color": [9, 0, 0, 200], "hs_color": [0, 5]},
            "{brightness: 9}",
            {"brightness": 180},
        ),
        (
            {"color_mode": "xy", "xy_color": [0.4, 0.4]},
            "{hs_color: [9, 90]}",
            {"brightness": 180, "xy_color": [0.4, 0.4]},
        ),
    ],
)
def test_a_lamp_returns_to_its_colour_mode_and_dimming_leaves_its_channels_alone(before, data, undo):
    stage = stage_for("light.turn_on", "light.lamp", data)
    stage.entity("light.lamp", "on", brightness=180, **before)
    assert run_and_undo(stage)[-1].data == undo | {"transition": 2}


@pytest.mark.parametrize(
    ("data", "sent"), [("{temperature: 21.3}", [21.5, 18]), ("{target_temp_low: 20, target_temp_high: 23}", [])]
)
def test_a_thermostat_gets_its_own_steps_and_no_range_that_could_not_be_taken_away(data, sent):
    stage = Stage(
        "room: {temperature: {topic: room, stale_after: 5h}}\n"
        f"responses: {{it: {{action: climate.set_temperature, entity: climate.room, data: {data}, lasts: 1m}}}}"
    )
    stage.send("room", "17,5 °C")
    stage.entity("climate.room", "heat", temperature=18, target_temp_step=0.5)
    assert [call.data["temperature"] for call in run_and_undo(stage)] == sent


def test_a_speaker_that_was_off_keeps_its_low_volume():
    stage = stage_for("media_player.media_play", "media_player.radio")
    stage.entity("media_player.radio", "idle", volume_level=0.1)
    stage.entity("media_player.radio", "off")
    calls = run_and_undo(stage)
    assert calls[0].action == "media_player.media_play"
    assert max(call.data.get("volume_level", 0) for call in calls) <= 0.1


@pytest.mark.parametrize(("sent", "holds"), [("412,5", True), (" 412.5 ", True), ("412%", True), ("bright", False)])
def test_a_reading_is_a_number_as_people_write_it_or_else_a_failure(sent, holds):
    stage = Stage("room: {light: {topic: room}}\nsituations: {bright: {when: {light: {above: 300}}}}")
    stage.send("room", sent)
    assert (stage.view.seems.situation == "bright", bool(stage.warnings)) == (holds, not holds)


def test_a_flood_of_new_names_is_not_kept_and_hides_no_call():
    stage = Stage()
    for frame in range(30):
        names = {f"n{frame}_{number}": 0 for number in range(1999)}
        stage.send("signals", {"source": "a", "signals": names | {"scream": int(frame > 20)}})
        stage.wait(0.1)
    assert len(stage.mila.observer.cut_history(stage.now, 0).tracks[0].names) <= 8000
    assert stage.heard("alert", kind="urgent")


@pytest.mark.parametrize(("state", "brightness", "runs"), [("off", None, 0), ("on", 10, 0), ("on", 255, 1)])
def test_dimming_never_makes_the_room_brighter(state, brightness, runs):
    stage = Stage(
        "responses: {dim: {action: light.turn_on, entity: light.lamp, data: {brightness: 50}, only_dims: true}}"
    )
    stage.entity("light.lamp", state, brightness=brightness)
    stage.show(3700)
    stage.show(10, "cry")
    assert len(stage.heard("command", status="started")) == runs


@pytest.mark.parametrize(
    ("restarted", "heats"), [(None, 1), ("zigbee2mqtt/bridge/state", 0), ("homeassistant/status", 0)]
)
def test_what_zigbee2mqtt_sends_from_its_cache_allows_no_heat(restarted, heats):
    stage = Stage(HEAT + "room: {temperature: {topic: zigbee2mqtt/room, field: temperature}}")
    if restarted:
        stage.send(restarted, "online")
    stage.show(30)
    stage.send("zigbee2mqtt/room", {"temperature": 17})
    stage.show(10, "cry")
    assert len(stage.heard("command", status="started")) == heats
