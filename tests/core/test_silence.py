"""When something that her care depends on goes quiet or fails, a carer hears of it, and she is not taken for calm."""

import pytest
from msgspec import structs

from insension_hub.messages.effects import Push
from insension_hub.storage import labels
from tests.core.stage import HEAT, Stage

CAMERA = "cameras: {cot: {source: 'rtsp://127.0.0.1:9/cot', sound: true}}\n"
FRIGATE = "frigate: {camera: cot}\n"
FAILURES = [None, "nan", "NaN", "unavailable", -127, "-127.0"]


def kinds(stage):
    return [push.kind for push in stage.of(Push)]


@pytest.mark.parametrize("changes", ["", "needs: cot", "autonomy: observe"])
@pytest.mark.parametrize("alive", [0, 90])
def test_a_camera_whose_sound_is_missing_is_a_fault_while_its_picture_is_fine(changes, alive):
    stage = Stage(CAMERA + changes)
    for t in range(0, alive + 640, 2):
        if t < alive:
            stage.send("signals", {"source": "cot_microphone", "signals": {"cry": 0, "scream": 0}})
        stage.show(2, source="cot", observed=["smile", "head_shake"], step=2)
    assert kinds(stage) == ["fault"]
    assert "cot_microphone" in stage.of(Push)[0].message


def test_a_dead_camera_is_told_of_while_the_hub_only_observes():
    stage = Stage(CAMERA + "autonomy: observe")
    stage.wait(620)
    assert (kinds(stage), stage.state) == (["not_seen"], "not_seen")


def test_an_urgent_sign_that_no_source_reports_is_a_fault():
    stage = Stage()
    stage.show(620, observed=["cry", "smile"], step=2.5)
    assert stage.summary("alert", "kind", "because") == [("fault", ["scream"])]


@pytest.mark.parametrize(("gap", "told"), [(400, True), (70, True), (20, False)])
def test_she_must_be_seen_for_a_tenth_of_the_time(gap, told):
    stage = Stage()
    while stage.t < 1300:
        stage.show(1)
        stage.wait(gap)
    assert ("not_seen" in kinds(stage)) == told


@pytest.mark.parametrize(("hours", "back_for", "told"), [(5, 0, False), (5, 15, False), (5, 100, True), (24, 0, True)])
def test_out_lasts_until_she_is_properly_seen_or_a_day_has_passed(hours, back_for, told):
    stage = Stage("timing: {not_seen_after: 8m}")
    stage.wait(500)
    stage.answer("away")
    stage.wait(3600 * hours)
    stage.show(back_for)
    stage.wait(500)
    assert kinds(stage).count("not_seen") == 1 + told


@pytest.mark.parametrize("word", ["ouch", "tummy ache"])
def test_a_word_that_nobody_has_placed_does_not_make_crying_calm(word):
    stage = Stage()
    for label, sign in [("pleasure", "smile"), *[(word, "cry")] * 6]:
        stage.show(15, sign)
        stage.send("feedback", {"label": label, "from": -15})
        stage.show(40)
        stage.wait(1000)
    began = stage.t
    stage.show(8, "cry")
    assert stage.heard("alert", kind="displeasure", status="raised")[-1]["t"] == began + 5


def listen(stage, seconds, loudness=120, *, detects=False):
    for _ in range(seconds):
        stage.send("frigate/cot/audio/rms", loudness)
        if detects:
            stage.send("frigate/cot/audio/all", "ON")
        stage.wait(1)


def hearing(label):
    stage = Stage(FRIGATE)
    stage.send("frigate/available", "online")
    listen(stage, 10)
    stage.send(f"frigate/cot/audio/{label}", "ON")
    return stage


def test_a_yell_from_frigate_is_urgent():
    stage = hearing("yell")
    listen(stage, 1, 3000)
    assert kinds(stage) == ["urgent"]


@pytest.mark.parametrize(("detected", "calls"), [(1, []), (2, []), (9, ["displeasure"])])
def test_only_frigates_detections_count_and_not_the_half_minute_for_which_it_holds_a_label(detected, calls):
    stage = hearing("crying")
    listen(stage, detected, 2000, detects=True)
    listen(stage, 30)
    stage.send("frigate/cot/audio/crying", "OFF")
    listen(stage, 40)
    assert kinds(stage) == calls


@pytest.mark.parametrize("detects", [True, False])
def test_long_loud_crying_is_not_a_stuck_label(detects):
    stage = hearing("crying")
    listen(stage, 800, 2000, detects=detects)
    assert (set(kinds(stage)), stage.state) == ({"displeasure"}, "displeasure")


def test_a_label_that_stays_on_in_a_quiet_room_is_a_fault_and_not_calm():
    stage = hearing("crying")
    listen(stage, 700)
    assert "fault" in kinds(stage)
    assert stage.state != "neutral"


def test_crying_is_not_heard_absent_by_a_frigate_that_may_not_listen_for_it():
    stage = Stage(FRIGATE + "passport: [{when: cry, means: displeasure}]")
    while stage.t < 86_500:
        listen(stage, 1)
        stage.wait(80)
    assert stage.heard("state")[-1]["unobserved"] == ["cry"]
    assert stage.summary("alert", "kind", "because") == [("fault", ["cry"])]


def test_frigate_that_stays_online_and_stops_listening_is_not_calm():
    stage = hearing("speech")
    listen(stage, 20)
    assert stage.state == "neutral"
    stage.wait(720)
    assert (stage.state, kinds(stage)) == ("not_seen", ["not_seen"])


@pytest.mark.parametrize("detects", [True, False])
def test_crying_that_frigate_hears_across_a_restart_still_calls(detects):
    stage = hearing("crying")
    listen(stage, 2, 2000, detects=detects)
    stage.restart()
    listen(stage, 60, 2000, detects=detects)
    assert (kinds(stage), stage.state) == (["displeasure"], "displeasure")


@pytest.mark.parametrize(("down", "quiet"), [(60, 40), (900, 0)])
def test_a_label_whose_end_was_missed_during_a_restart_does_not_turn_later_noise_into_crying(down, quiet):
    stage = hearing("crying")
    stage.restart(down)
    listen(stage, quiet)
    listen(stage, 30, 2000)
    assert (kinds(stage), stage.state) == ([], "neutral")


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_thermometer_ends_the_heat_and_tells_a_carer(failure):
    stage = Stage(HEAT)
    stage.send("room", {"temperature": 17})
    stage.show(8, "cry")
    stage.show(60)
    stage.send("room", {"temperature": failure})
    stage.show(70)
    assert (stage.summary("command", "status"), kinds(stage)) == ([("started",), ("undone",)], ["fault"])


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_oximeter_is_a_fault_and_does_not_disarm_an_urgent_entry(failure):
    stage = Stage("""
room: {oxygen: {topic: room, field: spo2}}
passport: [{when: groan, means: displeasure, urgent: true, only_when: {oxygen: {below: 91}}}]
""")
    stage.send("room", {"spo2": 86})
    stage.show(70)
    stage.send("room", {"spo2": failure})
    stage.show(130)
    stage.show(1, "groan")
    assert kinds(stage) == ["fault", "urgent"]


@pytest.mark.parametrize("sign", ["cry", "scream"])
def test_a_kind_that_no_person_takes_goes_to_everyone(sign):
    stage = Stage("""
carers:
  - {name: Siren, action: script.siren, kinds: [urgent, displeasure]}
  - {name: Sam, notify: mobile_app_sam, kinds: fault}
  - {name: Alex, notify: mobile_app_alex, kinds: request}
""")
    stage.show(130, sign)
    assert [carer for _, carer in stage.pushes] == ["Siren", "Sam", "Alex"]


def tug(stage, seconds, height):
    for _ in range(seconds * 4):
        stage.send("signals", {"source": "band", "signals": {"cry": 0}, "features": {"wrist": height}})
        stage.wait(0.25)


def taught_to_see_a_tug():
    stage = Stage("passport: [{when: tube_tug, means: displeasure, urgent: true}]")
    for _ in range(4):
        tug(stage, 20, 0.1)
        stage.send("feedback", {"label": "neutral", "from": -8})
        tug(stage, 8, 0.9)
        stage.send("feedback", {"sign": "tube_tug", "from": -6})
    tug(stage, 60, 0.1)
    stage.send("feedback", {"alert": "open", "answer": "resolved"})
    return stage


def calls_for_a_tug(stage):
    before = len(stage.pushes)
    tug(stage, 30, 0.1)
    assert len(stage.pushes) == before
    tug(stage, 8, 0.9)
    return kinds(stage)[before:] == ["urgent"]


def test_a_taught_urgent_sign_calls_during_a_pause():
    stage = taught_to_see_a_tug()
    stage.send("pause", {"for": "20m"})
    tug(stage, 100, 0.1)
    assert calls_for_a_tug(stage)


def test_a_taught_urgent_sign_outlives_more_newer_labels_than_are_fitted(monkeypatch):
    monkeypatch.setattr(labels, "MOST_LABELS", 60)
    stage = taught_to_see_a_tug()
    calm = stage.labels.taught("mila")[0]
    stage.teach("mila", [type(calm)(structs.replace(calm.label, id=f"n{n}"), calm.clip) for n in range(70)])
    assert calls_for_a_tug(stage)
