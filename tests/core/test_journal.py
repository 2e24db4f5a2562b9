"""The journal holds what happened, and its reader puts that together."""

import pytest

from insension_hub.messages.effects import Push
from insension_hub.messages.events import PushResult
from insension_hub.messages.journal import Entry
from insension_hub.messages.phrases import verbatim
from insension_hub.reports import happenings
from insension_hub.storage.store import Batch, Store
from tests.core.stage import LAMP, Stage


def read(stage, kind, start=0, end=86_400):
    """Through a real store. Times are seconds since the stage began."""
    store = Store(None)
    store.commit(Batch(records=[("mila", t, entry) for t, entry in stage.effects if isinstance(entry, Entry)]))
    found = happenings.read(store, "mila", start, end)
    store.close()
    return [each for each in found if each.kind == kind]


def sent(stage, failure=None):
    push = stage.of(Push)[-1]
    stage.household.tell(
        "mila", PushResult(push.alert, push.carer, push.loud, failure and verbatim(failure)), stage.now
    )


def test_a_push_has_left_only_once_the_driver_says_so():
    stage = Stage()
    stage.show(8, "cry")
    assert read(stage, "episode")[0].carers("left") == []
    sent(stage, "no such phone")
    sent(stage)
    [episode] = read(stage, "episode")
    assert [(call.carer, call.outcome, str(call.why or "")) for call in episode.calls] == [
        ("Sam", "failed", "no such phone"),
        ("Alex", "left", ""),
    ]


def test_every_answer_is_kept_with_its_author_and_whether_it_counted():
    stage = Stage(LAMP)
    stage.show(75, "cry")
    stage.answer("on_my_way", by="Sam")
    stage.show(15, "cry")
    stage.answer("resolved", by="Alex", was="thirst")
    stage.answer("false_alarm", by="Sam")
    stage.show(40)
    [episode] = read(stage, "episode")
    assert [(reply.by, reply.answer, reply.after, reply.counted) for reply in episode.replies] == [
        ("Sam", "on_my_way", 10, True),
        ("Alex", "resolved", 25, True),
        ("Sam", "false_alarm", 25, False),
    ]
    assert (episode.closed, episode.was, episode.is_false_alarm) == ("answered", "thirst", False)
    assert (episode.signs, episode.lasted, [each.response for each in episode.tried]) == (("cry",), 85, ["lamp"])


def test_an_alert_that_spans_episodes_is_closed_in_each_and_a_slow_push_is_one_push():
    stage = Stage()
    stage.show(2, "scream")
    first = stage.of(Push)[0]
    stage.show(50)
    stage.show(2, "scream")
    stage.household.tell("mila", PushResult(first.alert, "Sam", loud=True), stage.now)
    stage.answer("resolved", by="Sam")
    episodes = read(stage, "episode")
    assert [episode.closed for episode in episodes] == ["answered", "answered"]
    assert [call.outcome for episode in episodes for call in episode.calls] == ["left"]


@pytest.mark.parametrize(("then", "lasted"), [(None, 1800), (0, 300), (600, 900), (3600, 3900)])
def test_a_pause_is_as_long_as_it_lasted(then, lasted):
    stage = Stage()
    stage.send("pause", {"for": "30m", "by": "Sam"})
    stage.wait(300)
    if then is not None:
        stage.send("pause", {"for": then, "by": "Alex"})
    stage.wait(4000)
    assert [(pause.by, pause.lasted) for pause in read(stage, "pause")] == [("Sam", lasted)]


@pytest.mark.parametrize(
    ("topic", "payload", "kind"), [("pause", {}, "pause"), ("situation", {"name": "bath"}, "unwatched")]
)
def test_what_ran_out_while_the_hub_was_off_did_not_last_until_it_came_back(topic, payload, kind):
    stage = Stage("situations: {bath: {watch: false}}")
    stage.send(topic, {"for": "10m", **payload})
    stage.wait(100)
    stage.restart(down=7200)
    assert [each.lasted for each in read(stage, kind)] == [600]
    assert [(each.at, each.lasted) for each in read(stage, "hub_off")] == [(100, 7200)]


def test_being_out_lasts_a_day_at_most_even_if_the_hub_is_off():
    stage = Stage()
    stage.wait(610)
    stage.answer("away", by="Sam")
    stage.restart(down=100_000)
    assert [(each.by, each.lasted) for each in read(stage, "away")] == [("Sam", 86_400)]


def test_an_urgent_episode_lasted_until_its_sign_ended():
    stage = Stage()
    stage.show(4, "scream")
    stage.show(40)
    assert [each.lasted for each in read(stage, "episode")] == [pytest.approx(3.7)]


def test_distress_lasted_until_it_was_last_seen_before_the_hub_stopped():
    stage = Stage()
    stage.show(45, "cry")
    stage.restart(down=100)
    stage.show(60)
    assert [each.lasted for each in read(stage, "episode")] == [40]


@pytest.mark.parametrize("day", [(-86_340, 60), (60, 86_460)], ids=["the day before", "the day after"])
def test_an_episode_across_midnight_is_read_whole_on_either_day(day):
    stage = Stage(LAMP, start="2027-01-05T23:59+00:00")
    stage.show(150, "cry")
    stage.answer("resolved", by="Sam")
    stage.show(40)
    [episode] = read(stage, "episode", *day)
    assert (episode.at, episode.lasted, len(episode.tried), len(episode.calls)) == (5, 145, 1, 1)
    assert [reply.by for reply in episode.answers] == ["Sam"]
