"""Care rules 5 and 6: only listed responses run, within limits, and people win."""

import pytest

from tests.core.stage import HEAT, LAMP, SONG, Stage


def episode(stage, then=40):
    stage.show(10, "cry")
    stage.show(then, step=2)


def test_a_light_fades_and_goes_back_to_how_it_was():
    stage = Stage(LAMP)
    stage.entity("light.lamp", "on", brightness=250, color_mode="color_temp", color_temp_kelvin=3000, hs_color=[1, 2])
    episode(stage, 700)
    assert stage.calls == [
        ("light.turn_on", {"brightness": 100, "transition": 2}),
        ("light.turn_on", {"brightness": 250, "transition": 2}),
    ]
    assert stage.summary("command", "t", "status") == [(5, "started"), (605, "undone")]


def test_a_device_that_does_not_obey_fails_is_told_to_go_back_and_a_carer_is_called():
    stage = Stage(LAMP)
    stage.obeys = False
    stage.show(30, "cry")
    assert stage.summary("command", "t", "status")[:2] == [(5, "started"), (20, "failed")]
    assert stage.calls[-1][0] == "light.turn_off"
    assert set(stage.summary("alert", "t", "kind")) == {(20, "displeasure"), (20, "fault")}
    assert stage.cases == []


def test_an_unavailable_device_is_nothing_to_try():
    stage = Stage(LAMP)
    stage.entity("light.lamp", "unavailable")
    stage.show(10, "cry")
    assert (stage.calls, stage.pushes) == ([], [(5, "Sam")])


def test_an_undo_waits_for_its_device_and_survives_a_restart():
    stage = Stage(LAMP)
    episode(stage)
    stage.entity("light.lamp", "unavailable")
    stage.restart(down=700)
    stage.entity("light.lamp", "on", brightness=100)
    assert stage.summary("command", "t", "status")[1:] == [(750, "undone")]


def test_an_undo_that_is_ignored_is_repeated_and_then_told_of():
    stage = Stage(LAMP)
    episode(stage)
    stage.obeys = False
    stage.show(700, step=2)
    assert [action for action, _ in stage.calls].count("light.turn_off") >= 3
    assert "could not put light.lamp back" in stage.heard("alert", kind="fault")[0]["message"]


@pytest.mark.parametrize("after", [2, 60])
@pytest.mark.parametrize("change", [("off", {}), ("on", {"brightness": 200})])
def test_a_change_by_hand_is_never_reverted_and_the_device_is_left_alone_for_an_hour(change, after):
    stage = Stage(LAMP)
    stage.show(5 + after, "cry")
    stage.entity("light.lamp", change[0], **change[1])
    stage.show(1000, step=2)
    episode(stage, 2700)
    assert len(stage.calls) == 1
    episode(stage)
    assert len(stage.calls) == 2


def test_a_light_that_reports_its_fade_is_not_taken_for_a_hand():
    stage = Stage(LAMP)
    stage.show(5.5, "cry")
    for brightness in (30, 70, 100):
        stage.entity("light.lamp", "on", brightness=brightness)
        stage.show(0.5, "cry")
    stage.show(700, step=2)
    assert stage.calls[-1][0] == "light.turn_off"


def test_volume_is_capped_before_playing_and_put_back_after_stopping():
    stage = Stage(SONG)
    stage.entity("media_player.radio", "paused", volume_level=0.9)
    episode(stage, 700)
    assert stage.calls == [
        ("media_player.volume_set", {"volume_level": 0.5}),
        ("media_player.media_play", {}),
        ("media_player.media_pause", {}),
        ("media_player.volume_set", {"volume_level": 0.9}),
    ]


def test_nothing_sounds_in_quiet_hours_and_a_song_stops_when_they_begin():
    stage = Stage(SONG, start="2027-01-05T20:58+02:00")
    episode(stage, 1000)
    episode(stage)
    assert stage.summary("command", "t", "status") == [(5, "started"), (120, "undone")]
    assert stage.pushes == [(1015, "Sam")]


def test_music_that_the_hub_paused_does_not_come_back_in_quiet_hours():
    stage = Stage(SONG.replace("media_play,", "media_pause,"), start="2027-01-05T20:58+02:00")
    episode(stage, 1000)
    assert [action for action, _ in stage.calls] == ["media_player.media_pause"]


@pytest.mark.parametrize(("reading", "retain"), [(None, False), (17, True), (25, False)])
def test_heat_needs_a_fresh_temperature_under_the_limit(reading, retain):
    stage = Stage(HEAT)
    stage.send("room", {"temperature": reading}, retain)
    episode(stage)
    assert stage.calls == []


def test_heat_ends_when_the_room_is_over_the_limit():
    stage = Stage(HEAT)
    stage.send("room", {"temperature": 17})
    episode(stage)
    stage.send("room", {"temperature": 24.5})
    assert stage.summary("command", "t", "status") == [(5, "started"), (50, "undone")]


def test_a_stale_thermometer_ends_the_heat_and_tells_a_carer():
    stage = Stage(HEAT)
    stage.send("room", {"temperature": 17})
    episode(stage, 7300)
    assert stage.summary("command", "t", "status")[1] == (7200, "undone")
    assert stage.summary("alert", "t", "kind") == [(7200, "fault")]


def test_fahrenheit_is_converted_once_each_way():
    stage = Stage(HEAT + "room: {temperature: {entity: sensor.room}}")
    stage.entity("climate.room", "heat", temperature=62, max_temp=95)
    stage.entity("sensor.room", "63", unit_of_measurement="°F")
    episode(stage)
    stage.entity("sensor.room", "77", unit_of_measurement="°F")
    assert [data["temperature"] for _, data in stage.calls] == [71.6, 62]


def test_a_response_has_a_cool_down_and_a_daily_cap():
    stage = Stage("responses: {fan: {action: fan.turn_on, entity: fan.room, lasts: 20s, runs_per_day: 2}}")
    for _ in range(10):
        episode(stage, 190)
    assert stage.summary("command", "t", status="started") == [(5,), (405,)]


def test_her_protest_undoes_the_response_and_holds_it_off():
    stage = Stage(LAMP)
    episode(stage, 20)
    stage.show(1, "head_shake")
    stage.show(1000, step=2)
    episode(stage)
    assert stage.summary("command", "t", "status") == [(5, "started"), (30.5, "undone")]
    assert stage.cases == [("lamp", False)]


def test_protest_with_nothing_running_is_a_request():
    stage = Stage()
    stage.show(60, "head_shake")
    assert stage.summary("alert", "t", "kind") == [(5, "request")]


def test_a_demand_gets_what_she_wants_or_else_a_carer():
    wants = SONG + "passport: [{when: reach, means: demand, wants: song}]"
    by_day, by_night = Stage(wants), Stage(wants, start="2027-01-05T23:00+02:00")
    for stage in (by_day, by_night):
        stage.show(20, "reach")
    assert (by_day.summary("command", "response"), by_day.pushes) == ([("song",)], [])
    assert (by_night.calls, by_night.summary("alert", "kind")) == ([], [("request",)])


def test_never_stands_through_a_rename_and_a_restart_until_allow():
    stage = Stage(LAMP)
    episode(stage)
    stage.verdict("never")
    assert stage.heard("command")[-1]["status"] == "undone"
    stage.reload(LAMP.replace("{lamp:", "{glow:"))
    stage.restart(down=4000)
    episode(stage, 4000)
    assert len(stage.heard("command", status="started")) == 1
    stage.verdict("allow")
    episode(stage)
    assert stage.summary("command", "response", "because", status="started")[1] == (
        "glow",
        "in 1 of 1 similar afternoon this was followed by calm",
    )


def test_a_response_that_leaves_the_rules_is_undone():
    stage = Stage(LAMP)
    episode(stage)
    stage.reload("")
    assert stage.summary("command", "t", "status")[1] == (50, "undone")


def test_a_plain_mqtt_device_is_confirmed_by_its_own_report():
    rules = """
room: {tube: {topic: tube/state, field: state}}
responses:
  bubbles: {kind: light, topic: tube/set, payload: {state: ON}, undo_payload: {state: OFF}, confirmed_by: {tube: on}}
"""
    works, broken = Stage(rules), Stage(rules)
    works.show(6, "cry")
    works.send("tube/state", {"state": "ON"})
    works.show(700, step=2)
    broken.show(30, "cry")
    assert works.summary("set", "t", "state") == [(5, "ON"), (605, "OFF")]
    assert broken.summary("set", "t", "state") == [(5, "ON"), (20, "OFF")]
    assert broken.summary("command", "status") == [("started",), ("failed",)]


def test_asking_a_carer_alerts_at_once_and_only_when_the_object_is_there():
    rules = "responses: {ball: {only_when: {objects: ball}, ask_carer: Offer her the red ball}}"
    with_ball, without = Stage(rules), Stage(rules)
    with_ball.send("context", {"source": "camera", "objects": {"ball": 0.9}})
    for stage in (with_ball, without):
        stage.show(10, "cry")
    assert "red ball" in with_ball.heard("alert", t=5)[0]["message"]
    assert "red ball" not in without.heard("alert", t=5)[0]["message"]


@pytest.mark.parametrize("member", ["lock.front", "media_player.radio", "switch.hoist"])
def test_a_scene_that_holds_something_with_a_limit_never_runs(member):
    stage = Stage("responses: {cosy: {action: scene.turn_on, entity: scene.cosy}}")
    stage.entity("scene.cosy", "unknown", entity_id=[member])
    stage.entity(member, "off")
    episode(stage)
    assert stage.calls == []


def test_a_gap_between_tracks_is_no_change_by_hand():
    stage = Stage(SONG)
    episode(stage)
    for state in ("idle", "playing"):
        stage.entity("media_player.radio", state, volume_level=0.5)
    stage.show(600, step=2)
    assert stage.calls[-1][0] == "media_player.media_stop"


def test_a_heater_that_cycles_is_still_switched_off():
    stage = Stage(
        "room: {temperature: {topic: room, field: temperature}, power: {topic: plug/power}}\n"
        "responses: {w: {kind: heat, topic: plug/set, payload: on, undo_payload: off, "
        "confirmed_by: {power: {above: 9}}}}"
    )
    stage.send("room", {"temperature": 17})
    for watts in (900, 0):
        stage.show(6, "cry")
        stage.send("plug/power", watts)
    stage.send("room", {"temperature": 27})
    assert [line.payload for line in stage.out if line.topic == "plug/set"] == ["on", "off"]


def test_a_change_by_hand_ends_the_retries_of_an_undo():
    stage = Stage(LAMP)
    episode(stage)
    stage.obeys = False
    stage.show(565, step=2)
    stage.entity("light.lamp", "on", brightness=250)
    stage.show(200, step=2)
    assert len(stage.calls) == 2


@pytest.mark.parametrize(("down", "status"), [(30, "started"), (7300, "undone")])
def test_heat_outlasts_a_restart_only_while_its_reading_is_fresh(down, status):
    stage = Stage(HEAT)
    stage.send("room", {"temperature": 17})
    episode(stage)
    stage.restart(down)
    assert stage.heard("command")[-1]["status"] == status
