"""Care rules 1 and 3: soothing never hides distress, and not seen is never calm."""

from insension_hub.messages.effects import Push
from tests.core.stage import LAMP, Stage

TWO = LAMP[:-2] + ", fan: {action: fan.turn_on, entity: fan.room, cool_down: 0s, lasts: 20s}}\n"


def test_an_urgent_sign_alerts_at_once_and_nothing_is_tried():
    stage = Stage(LAMP)
    stage.show(30, "scream", "cry")
    assert stage.summary("alert", "t", "kind", "to") == [(0.3, "urgent", ["Sam"])]
    assert stage.calls == []


def test_flickering_distress_adds_up_to_one_episode_with_one_response():
    stage = Stage(TWO)
    for _ in range(30):
        stage.show(1, "cry")
        stage.show(3)
    [(started,)], [(called,)] = stage.summary("command", "t"), stage.summary("alert", "t")
    assert started < 60 <= called - started < 64


def test_a_long_calm_drains_the_sum():
    stage = Stage()
    for _ in range(10):
        stage.show(4, "cry")
        stage.show(300)
    assert stage.heard("alert") == []


def test_with_nothing_to_try_a_carer_is_called_at_once():
    stage = Stage()
    stage.show(10, "cry")
    assert stage.summary("alert", "t", "kind") == [(5, "displeasure")]


def test_a_response_followed_by_calm_calls_nobody():
    stage = Stage(LAMP)
    stage.show(60, "cry")
    stage.show(100)
    assert stage.heard("alert") == []
    assert stage.cases == [("lamp", True)]


def test_the_third_episode_in_an_hour_calls_at_once():
    stage = Stage("responses: {fan: {action: fan.turn_on, entity: fan.room, cool_down: 0s, lasts: 20s}}")
    for _ in range(3):
        stage.show(10, "cry")
        stage.show(90)
    assert stage.summary("alert", "t", status="raised") == [(205,)]


def test_losing_sight_is_no_relief_and_no_success():
    stage = Stage(LAMP)
    stage.show(10, "cry")
    stage.wait(100)
    assert stage.state == "not_seen"
    stage.show(40)
    assert stage.summary("alert", "t", "status") == [(65, "raised"), (140, "resolved")]
    assert stage.cases == []


def test_relief_needs_the_opening_sign_to_be_seen_absent():
    stage = Stage(LAMP)
    stage.show(10, "cry")
    stage.show(200, "smile", observed=["smile"])
    assert stage.state == "unsure"
    assert stage.summary("alert", "t", "status") == [(65, "raised"), (185, "escalated")]


def test_not_seen_is_told_after_a_while_then_loudly_after_ten_minutes_and_then_hourly():
    stage = Stage()
    stage.show(10)
    for _ in range(4000):
        stage.send("signals", {"source": "camera"})
        stage.wait(2)
    assert stage.summary("alert", "t", "kind") == [(600, "not_seen"), (1200, "not_seen"), (4800, "not_seen")]
    assert [push.loud for push in stage.of(Push)] == [False, *[True] * 4]


def test_a_silent_source_is_a_fault_while_another_still_sees_her():
    stage = Stage()
    stage.show(1, source="microphone")
    stage.show(700)
    stage.show(1, source="microphone")
    assert stage.summary("alert", "t", "kind", "status") == [(603, "fault", "raised"), (701, "fault", "resolved")]
    assert "microphone" in stage.heard("alert")[0]["message"]


def test_a_source_that_was_taken_away_is_forgotten_once_a_carer_says_so():
    stage = Stage()
    stage.show(1, source="old")
    stage.show(700)
    stage.answer("resolved")
    stage.show(8000, step=2)
    assert len(stage.pushes) == 1


def test_when_the_only_source_dies_one_push_goes_out():
    stage = Stage()
    stage.show(10)
    stage.wait(1000)
    assert {alert["kind"] for alert in stage.heard("alert")} == {"not_seen", "fault"}
    assert len(stage.pushes) == 1


def test_needs_names_the_source_that_must_see_her_but_any_may_call_for_help():
    stage = Stage("needs: [camera]")
    stage.show(5, source="microphone")
    assert stage.state == "not_seen"
    stage.show(10, "cry", source="microphone")
    assert stage.summary("alert", "kind") == [("displeasure",)]


def test_a_pause_stops_capture_hears_urgent_signs_and_ends_by_itself():
    stage = Stage()
    stage.send("pause", {"for": "5h"})
    stage.show(60, "cry")
    assert (stage.state, stage.heard("alert")) == ("paused", [])
    stage.show(1, "scream")
    stage.answer("resolved")
    stage.wait(7200)
    assert [(line.t, line.payload) for line in stage.out if line.topic.endswith("capture")] == [
        (0, True),
        (0, False),
        (7200, True),
    ]
    assert stage.summary("alert", "kind", status="raised")[0] == ("urgent",)
    assert not stage.heard("alert", kind="not_seen")
