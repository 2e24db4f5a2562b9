import pytest

from tests.core.stage import Stage

PASSPORT = """
passport:
  - {when: smile, without: arch_back, means: pleasure}
  - {when: [smile, eyes_closed], means: displeasure, certainty: always}
  - {when: arch_back, for: 3m, means: displeasure}
  - {when: arch_back, times: 5, within: 10m, means: displeasure}
  - {when: groan, only_when: {feeding: on}, means: displeasure, urgent: true}
  - {when: cry, means: nothing}
room: {feeding: {entity: input_boolean.feed}}
"""


@pytest.mark.parametrize(
    ("signs", "state"),
    [
        (["smile"], "pleasure"),
        (["smile", "arch_back"], "neutral"),
        (["smile", "eyes_closed"], "displeasure"),
        (["eyes_closed"], "neutral"),
        (["cry"], "neutral"),
        (["groan"], "neutral"),
    ],
)
def test_signs_mean_what_the_passport_says(signs, state):
    stage = Stage(PASSPORT)
    stage.show(3, *signs)
    assert stage.state == state


def test_a_long_sign_counts_through_a_missed_frame_and_a_short_one_does_not():
    stage = Stage(PASSPORT)
    stage.show(170, "arch_back")
    stage.show(20)
    stage.show(100, "arch_back")
    stage.show(0.5)
    stage.show(100, "arch_back")
    assert stage.summary("alert", "t") == [(190 + 180 + 5,)]


@pytest.mark.parametrize(("gap", "alerts"), [(100, 1), (200, 0)])
def test_five_twitches_count_only_within_their_time(gap, alerts):
    stage = Stage(PASSPORT)
    for _ in range(5):
        stage.show(gap)
        stage.show(0.5, "arch_back")
    stage.show(20)
    assert len(stage.heard("alert")) == alerts


def test_one_flickering_movement_is_not_five():
    stage = Stage(PASSPORT)
    for _ in range(10):
        stage.show(0.5, "arch_back")
        stage.show(0.2)
    assert stage.state == "neutral"


def test_a_condition_arms_an_urgent_sign():
    stage = Stage(PASSPORT)
    stage.show(10, "groan")
    stage.entity("input_boolean.feed", "on")
    stage.wait(1)
    assert stage.summary("alert", "t", "kind") == [(10.3, "urgent")]


def test_signs_from_two_sources_join_and_each_holds_for_three_seconds():
    stage = Stage(PASSPORT)
    stage.send("signals", {"source": "a", "signals": {"Eyes closed": 0.5, "smile": 0}})
    stage.send("signals", {"source": "b", "signals": {"smile": 0.9}})
    stage.wait(10)
    assert stage.summary("state", "t", "state") == [(0, "not_seen"), (1.2, "displeasure"), (6, "not_seen")]
    assert stage.heard("state")[1]["because"] == ["smile", "eyes_closed"]


def test_a_list_denies_what_its_source_listed_before_even_after_a_restart():
    stage = Stage()
    for _ in range(10):
        stage.send("signals", {"source": "a", "signals": ["cry"]})
        stage.wait(1)
    stage.restart()
    for _ in range(35):
        stage.send("signals", {"source": "a", "signals": []})
        stage.wait(1)
    assert stage.summary("alert", "status") == [("raised",), ("resolved",)]
    assert "cry" not in stage.heard("state")[-1]["unobserved"]


def test_the_state_does_not_follow_a_flicker():
    stage = Stage()
    stage.show(5)
    for _ in range(50):
        stage.show(0.2, "smile")
        stage.show(0.2)
    assert stage.summary("state", "state") == [("not_seen",), ("neutral",)]


def test_a_dead_sensor_does_not_disarm_an_urgent_sign():
    stage = Stage(PASSPORT)
    stage.entity("input_boolean.feed", "on")
    stage.entity("input_boolean.feed", "unavailable")
    stage.show(200)
    stage.show(1, "groan")
    assert stage.summary("alert", "kind") == [("fault",), ("urgent",)]


def test_signals_that_mean_nothing_to_the_passport_are_not_a_sight_of_her():
    stage = Stage(PASSPORT)
    stage.show(10, observed=["blink"])
    assert stage.state == "not_seen"
