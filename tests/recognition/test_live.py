"""Teaching a resident's models on the live stream."""

import numpy as np
import pytest

from insension_hub.messages.teaching import Label
from tests.core.stage import LAMP, Stage

FACE = ("smile", "frown", "blink", "rub", "rock", "yawn", "cry", "scream", *(f"other_{n}" for n in range(12)))


class Pupil(Stage):
    def __init__(self, changes="passport: []", seed=0):
        super().__init__(changes)
        self.random = np.random.default_rng(seed)

    def act(self, seconds, *shown, names=FACE, features=None):
        for _ in range(round(seconds * 5)):
            signals = {name: self.random.uniform(0, 0.2) + 0.75 * (name in shown) for name in names}
            self.send("signals", {"source": "camera", "signals": signals, "features": features and features()})
            self.wait(0.2)

    def lesson(self, label, *shown, seconds=4, **more):
        self.act(seconds, *shown)
        self.send("feedback", {"label": label, **more})
        self.act(6)

    def reads(self, *shown, **options):
        self.act(9, *shown, **options)
        state = self.heard("state")[-1]
        self.act(40)
        return state


@pytest.mark.parametrize("model", ["auto", "unique", "valence", "calm", "calm_single"])
def test_every_model_runs_live(model):
    pupil = Pupil(f"model: {model}\npassport: []")
    for _ in range(3):
        for label, shown in (("pleasure", ["smile"]), ("displeasure", ["frown"]), ("neutral", [])):
            pupil.lesson(label, *shown)
    assert [pupil.reads(*shown)["state"] for shown in (["smile"], ["frown"], [])] == [
        "pleasure",
        "displeasure",
        "neutral",
    ]
    assert pupil.summary("alert", "status")[:2] == [("raised",), ("resolved",)]


def test_the_first_label_counts_explains_itself_and_can_be_retracted():
    pupil = Pupil()
    pupil.act(60)
    pupil.lesson("displeasure", "rub")
    state = pupil.reads("rub")
    assert (state["state"], state["because"][0]) == ("displeasure", "rub")
    assert state["valence"] < 0 <= state["arousal"]
    assert pupil.reads()["state"] == "neutral"
    pupil.send("feedback", {"retract": "last"})
    assert pupil.reads("rub")["state"] == "neutral"
    assert pupil.summary("taught", "status") == [("kept",), ("retracted",)]


def test_a_past_span_can_be_labelled_and_an_unseen_one_is_refused():
    pupil = Pupil()
    pupil.act(10, "smile")
    pupil.act(200)
    pupil.send("feedback", {"label": "pleasure", "from": pupil.start + 1, "to": pupil.start + 9})
    pupil.send("feedback", {"label": "pleasure", "from": pupil.start - 900, "to": pupil.start - 800})
    assert pupil.reads("smile")["state"] == "pleasure"
    assert pupil.summary("taught", "status") == [("kept",), ("failed",)]


def test_what_is_unlike_anything_taught_is_unsure_and_calls_nobody():
    pupil = Pupil()
    pupil.act(60)
    for label, sign in (("pleasure", "smile"), ("displeasure", "frown")):
        pupil.lesson(label, sign)
    alerts = len(pupil.heard("alert", status="raised"))
    assert pupil.reads("yawn", "rock", "other_1")["state"] == "unsure"
    assert len(pupil.heard("alert", status="raised")) == alerts


def test_labels_given_only_at_alerts_do_not_turn_everyday_movement_into_distress():
    pupil = Pupil()

    def everyday(minutes):
        for _ in range(minutes * 3):
            pupil.act(20, *pupil.random.choice(["rock", "blink", "other_1", "other_2"], 2))

    for _ in range(3):
        everyday(8)
        pupil.lesson("displeasure", "frown", "rock")
    pupil.act(40)
    before = len(pupil.heard("alert", status="raised"))
    everyday(15)
    assert len(pupil.heard("alert", status="raised")) == before
    assert pupil.reads("frown", "rock")["state"] == "displeasure"


@pytest.mark.parametrize(
    ("entry", "labels", "state"),
    [
        ("means: displeasure", 1, "displeasure"),
        ("means: displeasure", 10, "pleasure"),
        ("means: displeasure, certainty: always", 12, "displeasure"),
        ("means: displeasure, urgent: true", 12, "displeasure"),
    ],
)
def test_ten_labels_overcome_a_usually_entry_and_none_an_always_or_urgent_one(entry, labels, state):
    pupil = Pupil(f"passport: [{{when: smile, {entry}}}]")
    pupil.act(30)
    for _ in range(labels):
        pupil.lesson("pleasure", "smile")
    assert pupil.reads("smile")["state"] == state


def test_a_correct_passport_still_holds_for_what_has_not_been_taught():
    pupil = Pupil("passport: [{when: smile, means: pleasure}, {when: cry, means: displeasure}]")
    pupil.act(30)
    pupil.lesson("displeasure", "rub")
    assert [pupil.reads(sign)["state"] for sign in ("smile", "cry", "rub")] == [
        "pleasure",
        "displeasure",
        "displeasure",
    ]


def test_a_label_does_not_shorten_what_the_passport_says_must_last():
    pupil = Pupil("passport: [{when: rock, for: 3m, means: displeasure}]")
    pupil.act(60)
    pupil.lesson("displeasure", "rock")
    assert pupil.reads("rock")["state"] == "neutral"


def test_a_new_word_joins_her_lexicon_under_a_state():
    pupil = Pupil()
    pupil.act(30)
    pupil.lesson("displeasure", "frown")
    pupil.lesson("Tired", "yawn", means="displeasure")
    assert [(s["state"], s["label"]) for s in (pupil.reads("yawn"), pupil.reads("frown"))] == [
        ("displeasure", "tired"),
        ("displeasure", None),
    ]


def test_communication_is_learned_apart_from_feelings():
    pupil = Pupil()
    pupil.act(60)
    for _ in range(2):
        pupil.lesson("demand", "rub")
        pupil.lesson("protest", "rock")
    states = [pupil.reads(*shown) for shown in (["rub"], ["rock"], [])]
    assert [(s["state"], s["communication"]) for s in states] == [
        ("neutral", "demand"),
        ("neutral", "protest"),
        ("neutral", None),
    ]


def test_a_named_sign_works_in_the_passport():
    pupil = Pupil("passport: [{when: ear_rub, means: displeasure}]")
    for _ in range(3):
        pupil.act(40)
        pupil.act(5, "other_3", "other_4")
        pupil.send("feedback", {"sign": "ear rub", "from": -4})
    assert pupil.reads("other_3", "other_4")["because"] == ["ear_rub"]
    assert pupil.reads("blink")["state"] == "neutral"


def test_context_gives_hints_but_never_over_distress_and_the_hubs_own_guesses_teach_nothing():
    pupil = Pupil(
        "passport: [{when: cry, means: displeasure}]\nroom: {music: {entity: media_player.radio}}\n"
        "hints: [{when: {music: playing}, means: pleasure}]"
    )
    pupil.act(100)
    pupil.entity("media_player.radio", "playing")
    pupil.act(60, "cry")
    assert pupil.of(Label) == []
    for _ in range(3):
        pupil.entity("media_player.radio", "playing")
        pupil.act(30, "smile")
        pupil.entity("media_player.radio", "idle")
        pupil.act(100)
        pupil.wait(1800)
    assert [label.odds for label in pupil.of(Label)] == [{"pleasure": 0.7}] * 3
    assert pupil.reads("smile")["state"] == "pleasure"


def test_face_and_voice_join_and_either_will_do_and_losing_the_telling_one_is_no_relief():
    pupil = Pupil()

    def pitch(hertz):
        return lambda: {"pitch": pupil.random.normal(hertz, 10)}

    for _ in range(3):
        for label, shown, hertz in (("displeasure", ["frown"], 500), ("neutral", [], 200)):
            pupil.act(5, *shown, features=pitch(hertz))
            pupil.send("feedback", {"label": label})
    assert pupil.reads(names=(), features=pitch(500))["state"] == "displeasure"
    assert pupil.reads(names=(), features=pitch(200))["state"] in ("neutral", "unsure")
    pupil.act(40, features=pitch(200))
    pupil.act(9, "frown")
    assert pupil.state == "displeasure"
    pupil.act(60, names=("other_1",))
    assert pupil.heard("alert")[-1]["status"] != "resolved"


def test_a_label_on_nothing_at_all_does_not_turn_rest_into_distress():
    stage = Stage()
    stage.show(300)
    stage.send("feedback", {"label": "displeasure"})
    stage.send("feedback", {"hint": {"pleasure": True}})
    stage.show(300)
    assert stage.pushes == []


def test_learn_from_sets_earlier_labels_and_cases_aside_without_deleting_them():
    pupil = Pupil("passport: []\n" + LAMP)
    pupil.act(60)
    pupil.lesson("displeasure", "rub")
    assert pupil.reads("rub")["state"] == "displeasure"
    for rules, state, cases in (("learn_from: 2027-01-07\n", "neutral", 0), ("", "displeasure", 1)):
        pupil.reload(f"passport: []\n{rules}{LAMP}")
        assert len(pupil.mila.reasoner.table.cases) == cases
        assert pupil.reads("rub")["state"] == state
