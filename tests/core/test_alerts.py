"""Care rules 4 and 7: one alert per episode, and old news does nothing."""

import pytest

from insension_hub.messages.effects import Push
from insension_hub.messages.events import PushResult, Trouble
from insension_hub.messages.journal import AlertCalled
from insension_hub.messages.phrases import Phrase
from tests.core.stage import HEAT, LAMP, Stage


def test_unanswered_it_goes_to_the_next_carer_and_then_to_all_with_growing_gaps():
    stage = Stage()
    stage.show(1000, "cry")
    both = ["Sam", "Alex"]
    assert stage.summary("alert", "t", "to") == [(5, ["Sam"]), (125, ["Alex"]), (245, both), (485, both), (965, both)]
    assert len({alert["id"] for alert in stage.heard("alert")}) == 1


def test_an_answer_stops_the_ladder_and_clears_every_phone_and_a_second_tap_does_nothing():
    stage = Stage()
    stage.show(130, "cry")
    stage.answer("on_my_way", by="Alex")
    stage.answer("on_my_way", by="Alex")
    stage.show(500, "cry")
    assert stage.summary("alert", "status") == [("raised",), ("escalated",), ("acknowledged",)]
    assert stage.cleared == ["notify.mobile_app_sam", "notify.mobile_app_alex"]


@pytest.mark.parametrize("answer", ["on_my_way", "resolved", "false_alarm"])
@pytest.mark.parametrize("sign", ["cry", "scream"])
def test_distress_that_goes_on_after_any_answer_calls_again(answer, sign):
    stage = Stage()
    stage.show(10, sign)
    stage.answer(answer)
    stage.show(650, sign)
    assert [t for t, _ in stage.pushes][1:] == [610]
    assert len({alert["id"] for alert in stage.heard("alert")}) == 1


def test_a_worsening_keeps_the_id_and_cancels_the_acknowledgement():
    stage = Stage()
    stage.show(10, "cry")
    stage.answer("on_my_way")
    stage.show(130, "scream")
    assert stage.summary("alert", "id", "t", "kind", "status")[2:] == [
        ("mila-a1", 10.3, "urgent", "escalated"),
        ("mila-a1", 130.3, "urgent", "escalated"),
    ]


def test_only_a_carer_closes_an_urgent_alert():
    stage = Stage()
    stage.show(1, "scream")
    stage.show(200)
    assert stage.summary("alert", "status") == [("raised",), ("escalated",)]


def test_a_run_of_short_urgent_episodes_is_one_alert_that_reaches_the_next_carer():
    stage = Stage()
    for _ in range(4):
        stage.show(1, "scream")
        stage.show(49)
    assert stage.pushes == [(0.3, "Sam"), (120.3, "Alex")]
    stage.answer("resolved")
    assert len(stage.heard("alert", status="resolved")) == 1
    assert stage.heard("open_alert")[-1]["kind"] == "none"


def test_an_alert_and_its_acknowledgement_survive_restarts_and_a_pause():
    stage = Stage()
    stage.show(10, "cry")
    stage.send("pause", {"for": "3m"})
    stage.restart(down=20)
    stage.wait(100)
    assert stage.pushes == [(5, "Sam"), (125, "Alex")]
    stage.answer("on_my_way")
    stage.restart()
    stage.show(400, "cry")
    assert len(stage.pushes) == 2


def test_carers_hours_and_kinds_decide_who_is_called():
    stage = Stage(
        """
carers:
  - {name: Day, notify: a, only_when: {time: 07:00-12:05}}
  - {name: Siren, action: script.wake, kinds: [urgent]}
  - {name: Night, notify: b, only_when: {time: 12:05-07:00}}
"""
    )
    stage.show(500, "cry")
    assert [carer for _, carer in stage.pushes] == ["Day", "Day", "Night", "Night"][: len(stage.pushes)]
    assert stage.pushes[-1] == (365, "Night")


def test_with_nobody_on_duty_someone_is_called_all_the_same():
    stage = Stage("carers: [{name: Night, notify: b, only_when: {time: 22:00-06:00}}]")
    stage.show(1, "scream")
    assert stage.pushes == [(0.3, "Night")]


def test_a_push_that_cannot_be_sent_goes_to_the_next_carer_at_once():
    stage = Stage()
    stage.show(1, "scream")
    stage.household.tell("mila", PushResult("mila-a1", "Sam", failure=Phrase("refused")), stage.now)
    assert stage.pushes == [(0.3, "Sam"), (1, "Alex")]


def test_part_of_a_phones_quota_is_kept_for_urgent_alerts():
    stage = Stage("timing: {dwell: 0s, calm_for: 1s}")
    for _ in range(400):
        stage.show(1, "cry")
        stage.answer("resolved")
        stage.show(2)
    assert [carer for _, carer in stage.pushes] == ["Sam"] * 350 + ["Alex"] * 50
    stage.show(1, "scream")
    assert next(push.carer for push in stage.of(Push) if push.kind == "urgent") == "Sam"


@pytest.mark.parametrize("sign", ["cry", "scream"])
def test_one_resident_cannot_use_up_a_shared_phone(sign):
    stage = Stage("timing: {dwell: 0s, calm_for: 1s}\ncarers: [{name: Sam, notify: mobile_app_sam}]", others=["ben"])
    for _ in range(400 if sign == "cry" else 150):
        stage.show(1, sign)
        stage.answer("resolved")
        stage.show(4)
    stage.send("insension/ben/signals", {"source": "camera", "signals": ["cry"]})
    assert stage.heard("alert")[-1]["to"] == ["Sam"]
    assert sum(1 + push.loud for push in stage.of(Push) if push.carer) < 500


def test_residents_who_share_a_fault_share_its_alert():
    stage = Stage(others=["ben"])
    stage.household.tell_all(Trouble("disk", Phrase("No disk")), stage.now)
    assert len(stage.heard("alert", kind="fault")) == 1


def test_observe_lets_only_urgent_alerts_out_and_records_the_rest():
    stage = Stage("autonomy: observe\n" + LAMP)
    stage.show(300, "cry")
    stage.show(1000)
    assert (stage.heard("alert"), stage.calls, stage.pushes) == ([], [], [])
    recorded = [entry.kind for entry in stage.of(AlertCalled) if entry.only_recorded]
    assert recorded[0] == "displeasure"
    stage.show(1, "scream")
    assert stage.summary("alert", "kind", "status") == [("urgent", "raised")]


def test_suggest_offers_runs_on_approval_and_calls_again_if_it_does_not_help():
    stage = Stage("autonomy: suggest\n" + LAMP)
    stage.show(20, "cry")
    assert stage.calls == []
    assert "approve" in stage.of(Push)[0].answers
    stage.answer("approve")
    stage.show(70, "cry")
    assert stage.summary("command", "t", "status") == [(20, "started")]
    assert stage.summary("alert", "t", "kind", "status") == [
        (5, "suggestion", "raised"),
        (20, "suggestion", "acknowledged"),
        (80, "displeasure", "escalated"),
    ]


def test_an_approval_that_a_limit_now_forbids_tells_the_carer():
    stage = Stage("autonomy: suggest\n" + HEAT)
    stage.send("room", {"temperature": 17})
    stage.show(10, "cry")
    stage.send("room", {"temperature": 26})
    stage.answer("approve")
    assert stage.calls == []
    assert stage.summary("alert", "kind", "status")[-1] == ("displeasure", "escalated")


def test_a_push_names_no_sign_and_no_instruction():
    stage = Stage("passport: [{when: scream, means: displeasure, urgent: true, do: Check her tube}]")
    stage.show(1, "scream")
    assert stage.of(Push)[0].message == "Mila may need help now. Please go at once."
    assert stage.summary("alert", "because", "do") == [(["scream"], "Check her tube")]


@pytest.mark.parametrize("old", [{"retain": True}, {"age": 300}])
def test_a_retained_or_late_signal_answer_or_pause_is_ignored(old):
    stage = Stage()
    stage.show(10, "cry")
    for topic, payload in (
        ("signals", {"source": "camera", "signals": ["scream"]}),
        ("feedback", {"alert": "mila-a1", "answer": "resolved"}),
        ("pause", {"for": "1h"}),
    ):
        stage.send(topic, {**payload, "at": stage.now - old.get("age", 0)}, retain="retain" in old)
    assert (len(stage.heard("alert")), stage.state) == (1, "displeasure")


def test_an_urgent_sign_that_comes_back_after_its_alert_was_closed_calls_at_once():
    stage = Stage()
    stage.show(2, "scream")
    stage.answer("resolved")
    stage.show(20)
    stage.show(5, "scream")
    assert stage.pushes == [(0.3, "Sam"), (22.3, "Sam")]


def test_a_closed_alert_does_not_return_while_its_sign_merely_cannot_be_seen():
    stage = Stage()
    stage.show(2, "scream")
    stage.answer("resolved")
    stage.show(4000, observed=["cry"], step=2)
    assert (stage.pushes, stage.state) == ([(0.3, "Sam")], "neutral")


def test_a_restart_while_she_calms_down_calls_nobody():
    stage = Stage(LAMP)
    stage.show(60, "cry")
    stage.show(10)
    stage.restart(down=5)
    stage.wait(4)
    stage.show(40)
    assert stage.pushes == []


def test_a_lost_broker_is_one_push_and_not_seen_follows_if_the_camera_stays_away():
    stage = Stage()
    stage.show(5)
    stage.household.tell_all(Trouble("link:broker", Phrase("No broker"), 120), stage.now)
    stage.wait(700)
    stage.household.tell_all(Trouble("link:broker", None), stage.now)
    stage.wait(100)
    assert [(t, push.kind) for t, push in stage.effects if isinstance(push, Push)] == [
        (125, "fault"),
        (765, "not_seen"),
    ]


def test_a_protest_is_heard_after_an_answered_request():
    stage = Stage("passport: [{when: reach, means: demand}, {when: head_shake, means: protest}]")
    stage.show(10, "reach")
    stage.answer("resolved")
    stage.show(100)
    stage.show(10, "head_shake")
    assert stage.summary("alert", "t", status="raised") == [(5,), (115,)]
