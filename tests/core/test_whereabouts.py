"""Where she is, whether she sleeps, whose sound it is, and what her body says."""

import pytest

from insension_hub.messages.effects import Clear, Minute, Push
from insension_hub.reports import sleep
from tests.core.stage import LAMP, Stage, load

SHARED = "lives_in: blue\nmicrophones: {ear: x.wav}\n"
OXYGEN = """
body: {oxygen: {topic: finger/oxygen}}
signs: {low_oxygen: {oxygen: {below: 90}, for: 20s}}
passport: [{when: cry, means: displeasure}, {when: low_oxygen, means: displeasure, urgent: true}]
"""


def hear(stage, seconds, *present):
    stage.show(seconds, *present, source="ear", observed=["cry", "scream"])


@pytest.mark.parametrize("with_a_carer", [False, True])
def test_out_of_her_zone_calls_within_half_a_minute_unless_someone_is_with_her(with_a_carer):
    stage = Stage(LAMP + "timing: {dwell: 2m}")
    stage.show(10)
    if with_a_carer:
        stage.send("context", {"source": "camera", "people": {"someone_1": 0.9}})
    for _ in range(29):
        stage.send("signals", {"source": "ear", "signals": {"cry": 0}})
        stage.show(1, "out_of_zone", observed=["out_of_zone"])
    assert (bool(stage.pushes), stage.state == "neutral") == (not with_a_carer, with_a_carer)


def test_she_seems_asleep_through_a_turn_and_wakes_when_she_stirs_for_long():
    stage = Stage("situations: {asleep: {when: {seems_asleep: on}}}")
    for seconds, present, situation in (
        (500, (), None),
        (200, (), "asleep"),
        (10, ("restless",), "asleep"),
        (300, (), "asleep"),
        (200, ("restless",), None),
        (800, (), "asleep"),
    ):
        stage.show(seconds, *present, observed=["restless", "cry"])
        assert stage.heard("state")[-1]["situation"] == situation
    slept = sleep.of(stage.of(Minute))
    assert (slept.wakings, 9 <= slept.seconds / 60 <= 13) == (1, True)


@pytest.mark.parametrize("sign", ["cry", "scream"])
def test_one_sound_in_a_shared_room_makes_one_push_that_names_both(sign):
    stage = Stage(SHARED, others={"ben": "lives_in: blue"})
    hear(stage, 30, sign)
    [push] = stage.of(Push)
    assert "Ben or Mila" in push.message


def test_a_camera_that_sees_whose_distress_it_is_names_her_alone():
    stage = Stage(SHARED + "passport: [{when: [cry, arch_back], means: displeasure}]", others={"ben": "lives_in: blue"})
    for _ in range(30):
        stage.send("signals", {"source": "camera", "signals": {"arch_back": 1}})
        hear(stage, 1, "cry")
    assert [push.title for push in stage.of(Push)] == ["Mila"]


def test_a_call_while_others_are_there_still_calls_and_says_so():
    stage = Stage()
    stage.send("context", {"source": "camera", "people": {"someone_1": 0.9}})
    hear(stage, 10, "cry")
    assert "may be theirs" in stage.of(Push)[0].message


def test_residents_who_vanish_together_make_one_push_and_one_answer_serves_all():
    def see_nobody(seconds):
        for _ in range(seconds // 10):
            for name in ("mila", "ben", "zoe"):
                stage.send(f"insension/{name}/signals", {"source": "camera"})
            stage.wait(10)

    stage = Stage(others=["ben", "zoe"])
    for name in ("mila", "ben", "zoe"):
        stage.send(f"insension/{name}/signals", {"source": "camera", "signals": {"cry": 0, "scream": 0}})
        stage.wait(10)
    see_nobody(700)
    [push] = stage.of(Push)
    assert "Ben, Mila or Zoe" in push.message
    stage.send(f"insension/{push.alert.partition('-')[0]}/feedback", {"alert": push.alert, "answer": "away"})
    see_nobody(2 * 3600)
    assert len(stage.of(Push)) == 1
    assert all(stage.household.view(name, stage.now).is_out for name in ("mila", "ben", "zoe"))


def test_a_clear_is_never_for_a_later_push():
    stage = Stage()
    stage.show(10, "cry")
    stage.answer("on_my_way")
    stage.show(700, "cry")
    stage.answer("resolved")
    sent = [(type(each), each.showing) for each in stage.of(Push | Clear) if each.action.endswith("sam")]
    assert sent == [(Push, 0), (Clear, 0), (Push, 1), (Clear, 1)]


def test_a_reading_is_a_sign_once_it_has_lasted_and_is_unobserved_when_stale():
    stage = Stage(OXYGEN)
    for value, seconds in ((97, 30), (85, 15), (97, 30)):
        stage.send("finger/oxygen", value)
        stage.show(seconds)
    assert not stage.pushes
    stage.show(400)
    assert "low_oxygen" in stage.heard("state")[-1]["unobserved"]
    assert stage.summary("alert", "kind") == [("fault",)]
    stage.send("finger/oxygen", 85)
    stage.show(21)
    assert stage.heard("alert", kind="urgent")[0]["because"] == ["low_oxygen"]


def test_a_good_reading_does_not_stand_in_for_a_blind_camera():
    stage = Stage(OXYGEN)
    stage.show(5)
    stage.send("finger/oxygen", 97)
    stage.show(20, observed=[])
    assert stage.state == "not_seen"


@pytest.mark.parametrize("days", ["[mon]", "Monday", "sun-mon", "{not: tue-sun}", "Montag"])
@pytest.mark.parametrize(("start", "called"), [("01-04T22", "Alex"), ("01-05T02", "Alex"), ("01-05T22", "Sam")])
def test_a_night_shift_belongs_to_the_day_on_which_it_starts(days, start, called):
    alex = f"{{name: Alex, notify: mobile_app_alex, only_when: {{days: {days}, time: '21:00-07:00'}}}}"
    stage = Stage(f"carers: [{alex}, {{name: Sam, notify: mobile_app_sam}}]", start=f"2027-{start}:00+00:00")
    stage.show(10, "cry")
    assert stage.pushes[0][1] == called


def test_a_day_that_is_none_is_refused():
    assert "not a day" in str(load(mila="name: M\nsituations: {out: {when: {days: someday}}}").errors["mila"])
