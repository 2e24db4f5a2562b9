"""Real distress comes in bouts and real recognisers err. The first must reach a person, and the second must not."""

import random
from itertools import pairwise

import pytest

from insension_hub.messages.effects import Push
from tests.core.stage import LAMP, Stage

WATCHED = ("cry", "scream")


def in_bouts(stage, times, lasting, lull, sign="cry"):
    for _ in range(times):
        stage.show(lasting, sign, observed=WATCHED, step=2)
        stage.show(lull, observed=WATCHED, step=2)


@pytest.mark.parametrize(
    ("dwell", "lasting", "lull", "by_bout"), [(5, 2, 20, 6), (5, 4, 75, 3), (45, 35, 50, 2), (120, 25, 40, 6)]
)
def test_bouts_that_are_each_shorter_than_the_dwell_call_a_carer(dwell, lasting, lull, by_bout):
    stage = Stage(f"timing: {{dwell: {dwell}s}}")
    in_bouts(stage, 1, lasting, lull)
    assert stage.pushes == []
    in_bouts(stage, by_bout - 1, lasting, lull)
    assert stage.pushes


@pytest.mark.parametrize("responses", ["", LAMP], ids=["unaided", "with a response"])
@pytest.mark.parametrize(("lasting", "lull"), [(70, 45), (20, 100), (8, 36)])
def test_an_hour_of_unanswered_bouts_reaches_the_second_carer_and_floods_nobody(responses, lasting, lull):
    stage = Stage(responses)
    in_bouts(stage, 3600 // (lasting + lull), lasting, lull)
    assert min(t for t, carer in stage.pushes if carer == "Alex") <= stage.pushes[0][0] + 120 + lull
    assert len({push.alert for push in stage.of(Push)}) == 1
    assert len(stage.pushes) <= 14


@pytest.mark.parametrize(("rate", "share", "minutes"), [(10, 0.03, 15), (4, 0.03, 30), (2, 0.02, 45), (1, 0.03, 90)])
def test_calm_with_stray_frames_starts_nothing_and_calls_nobody(rate, share, minutes):
    chance, stage = random.Random(rate), Stage(LAMP)
    for _ in range(60 * minutes * rate):
        stage.show(1 / rate, "cry" if chance.random() < share else "", observed=WATCHED)
    assert (stage.pushes, stage.calls) == ([], [])


def test_an_episode_ends_although_stray_frames_go_on():
    chance, stage = random.Random(5), Stage(LAMP)
    stage.show(12, "cry")
    for _ in range(1500):
        stage.show(0.1, "cry" if chance.random() < 0.03 else "")
    assert (stage.pushes, stage.cases, stage.state) == ([], [("lamp", True)], "neutral")


@pytest.mark.parametrize(
    ("frames", "calls"),
    [("x", False), ("x.x", False), ("xxxx", True), ("x..x..xx", True), ("xx" + "." * 22 + "x", False)],
)
def test_an_urgent_sign_needs_three_tenths_of_a_second_within_two(frames, calls):
    stage = Stage()
    for frame in f"...{frames}...":
        stage.show(0.1, "scream" if frame == "x" else "")
    assert bool(stage.pushes) == calls


def test_a_call_button_that_sends_one_message_is_believed():
    stage = Stage()
    stage.show(9)
    stage.send("signals", {"source": "bell", "signals": ["scream"]})
    stage.show(1)
    assert [push.kind for push in stage.of(Push)] == ["urgent"]


@pytest.mark.parametrize("lull", [900, 5000])
def test_distress_after_a_long_lull_calls_afresh_though_an_old_alert_could_never_end(lull):
    stage = Stage()
    stage.show(9, "cry")
    stage.show(lull, observed=["smile"], step=2.5)
    old, began = stage.of(Push)[0].alert, stage.t
    stage.show(7, "cry")
    assert stage.pushes[-1] == (began + 5, "Sam")
    assert stage.of(Push)[-1].alert != old


def test_after_an_answer_a_sign_that_merely_cannot_be_seen_calls_nobody():
    stage = Stage()
    stage.show(11, "cry")
    stage.show(5, observed=["smile"])
    stage.answer("on_my_way")
    stage.show(2000, observed=["smile"], step=2.5)
    assert stage.pushes == [(5, "Sam")]


@pytest.mark.parametrize("within", [150, 600])
def test_an_urgent_alert_that_was_acknowledged_and_never_closed_calls_again(within):
    stage = Stage(f"timing: {{attend_within: {within}s}}")
    stage.show(2, "scream")
    stage.show(38)
    stage.answer("on_my_way")
    stage.show(within + 5, step=2.5)
    assert [t for t, _ in stage.pushes] == [0.3, 40 + within]


@pytest.mark.parametrize("answer", ["resolved", "false_alarm", "on_my_way"])
def test_a_tap_on_the_earlier_push_leaves_the_urgent_alert_calling(answer):
    stage = Stage()
    stage.show(30, "cry")
    stage.show(4, "scream")
    stage.answer(answer, by="Sam")
    stage.show(130)
    assert stage.heard("open_alert")[-1]["kind"] == "urgent"
    assert stage.pushes[-1][1] == "Alex"


SHIFTS = """
carers:
  - {name: Chime, action: script.chime}
  - {name: Sam, notify: mobile_app_sam, only_when: {time: "06:00-14:00"}}
  - {name: Alex, notify: mobile_app_alex, only_when: {time: "15:00-23:00"}}
"""


@pytest.mark.parametrize("sign", ["cry", "scream"])
@pytest.mark.parametrize("hour", ["14:20", "03:00"])
def test_between_shifts_a_script_is_not_enough(sign, hour):
    stage = Stage(SHIFTS, start=f"2027-01-05T{hour}+00:00")
    stage.show(6, sign)
    assert [carer for _, carer in stage.pushes] == ["Chime", "Sam"]


@pytest.mark.parametrize(("sign", "woken"), [("cry", []), ("scream", [120.3])])
def test_only_an_unanswered_urgent_alert_wakes_those_off_duty(sign, woken):
    stage = Stage(SHIFTS, start="2027-01-05T17:00+00:00")
    stage.show(300, sign, step=2)
    assert [t for t, carer in stage.pushes if carer == "Sam"] == woken


def test_unanswered_rounds_come_at_growing_gaps():
    stage = Stage()
    stage.show(2, "scream")
    stage.show(2400, step=2.5)
    gaps = [later - earlier for earlier, later in pairwise(t for t, carer in stage.pushes if carer == "Sam")]
    assert gaps == pytest.approx([240, 240, 480, 960])


def dismissed_often(changes):
    stage = Stage(changes)
    for _ in range(7):
        stage.show(12, "cry", observed=WATCHED)
        stage.send("feedback", {"label": "neutral", "from": -10})
        stage.show(60, observed=WATCHED, step=2.5)
        stage.send("pause", {"for": 3600})
        stage.wait(3600)
        stage.show(20, observed=WATCHED, step=2.5)
    return stage


@pytest.mark.parametrize("responses", ["", LAMP], ids=["unaided", "with a response"])
@pytest.mark.parametrize(("lasting", "lull"), [(600, 0), (10, 50), (20, 35)])
def test_labels_that_speak_against_a_sign_delay_the_call_by_three_minutes_at_most(responses, lasting, lull):
    changes = "passport: [{when: cry, means: displeasure, certainty: sometimes}]\n" + responses
    waits = []
    for stage in (Stage(changes), dismissed_often(changes)):
        began = stage.t
        in_bouts(stage, 600 // (lasting + lull), lasting, lull)
        waits.append(min(t for t, _ in stage.pushes if t > began) - began)
    assert waits[0] < waits[1] <= waits[0] + 180
