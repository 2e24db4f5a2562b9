"""Real voices in simulated rooms, from the sound to the alert."""

from functools import cache

import numpy as np
import pytest

from benchmarks import bedroom, hearing
from insension_hub.messages import vocabulary
from insension_hub.messages.effects import Push
from insension_hub.perception.decoding import RATE
from insension_hub.recognition import sound_groups
from insension_hub.signals.clips import Chunk
from insension_hub.storage import frames
from tests.core.stage import Stage
from tests.rig.servers import shared


@cache
def clips(kind):
    return [bedroom.clip(path) for path in sorted(shared(f"data/sounds/{kind}").glob("*.opus"))[:6]]


def heard(*sounds, room="bedroom"):
    samples = np.concatenate([bedroom.silence(16), *sounds, bedroom.silence(4)])
    return bedroom.messages(bedroom.ROOMS[room](samples, np.random.default_rng(0)))


def bout(kind, number, seconds=40):
    return bedroom.bout([clips(kind)[number]], seconds, np.random.default_rng(number))


def play(stage, messages, without=()):
    for message in messages:
        kept = {name: value for name, value in message.get("features", {}).items() if name not in without}
        stage.send("signals", {**message, "features": kept})
        stage.wait(0.25)


def test_most_bouts_call_through_an_echo_a_fan_and_narrow_sound():
    called = [
        [bool(hearing.alerts(heard(bout(kind, n)))) for n in range(6)] for kind in ("crying", "moaning", "screaming")
    ]
    assert all(map(any, called))
    assert np.mean(called) >= 0.75


@pytest.mark.parametrize("name", ["talk", "music", "white noise", "feeding pump", "oxygen concentrator"])
def test_what_plays_beside_her_calls_nobody_and_does_not_hide_her(name):
    random = np.random.default_rng(1)
    other = hearing.backgrounds({"speech": clips("speech")}, random)[name]
    assert hearing.alerts(bedroom.messages(bedroom.in_a_bedroom(other, random))) == []
    calls = (hearing.beside(bout("crying", number), other, bedroom.in_a_bedroom, random) for number in range(6))
    assert any(map(hearing.alerts, calls))


def test_a_cry_holds_through_its_gasps():
    stage = Stage("passport: [{when: cry, for: 20s, means: displeasure}]")
    play(stage, heard(bout("crying", 0)))
    assert 16 + 20 <= stage.heard("alert")[0]["t"] <= 16 + 40


def test_timbre_is_sent_and_kept_only_while_something_stands_out():
    messages = heard(clips("coughing")[0], bedroom.silence(30))
    sounding = [number / 4 for number, message in enumerate(messages) if "timbre_1" in message["features"]]
    assert sounding[-1] > 16
    assert all(t < 6 or 16 <= t < 26 for t in sounding)
    stage = Stage()
    play(stage, messages[24:])
    stage.wait(61)
    [clip] = [chunk.clip for chunk in stage.of(Chunk)]
    packed = frames.pack(clip, "<f2")
    assert len(packed) < clip.tracks[0].values.size * 2 / 4
    assert set(frames.unpack(packed).tracks[0].names) == set(clip.tracks[0].names)


def teach(stage, sound, said, without=()):
    for _ in range(5):
        play(stage, heard(sound)[24:], without)
        stage.send("feedback", {**said, "from": -4 - len(sound) / RATE, "to": -4})


def test_five_examples_teach_a_sign_that_other_sounds_do_not_show():
    stage = Stage("passport: [{when: grinding, means: displeasure}]")
    teach(stage, clips("teeth-grinding")[0], {"sign": "grinding"})
    began = stage.t
    for kind in ("coughing", "speech", "laughing"):
        play(stage, heard(bout(kind, 0, 20))[24:])
    assert not [alert for alert in stage.heard("alert", kind="displeasure", status="raised") if alert["t"] > began]
    play(stage, heard(bout("teeth-grinding", 0, 20))[24:])
    assert stage.heard("alert", kind="displeasure")[-1]["t"] > stage.t - 24


def test_labels_without_timbre_go_on_working_beside_those_with_it():
    stage = Stage("passport: []")
    teach(stage, clips("panting")[0], {"label": "displeasure"}, without=vocabulary.TIMBRE)
    teach(stage, clips("tongue-clicking")[0], {"label": "pleasure"})
    for kind, state in (("panting", "displeasure"), ("tongue-clicking", "pleasure")):
        began = stage.t
        play(stage, heard(bout(kind, 0, 20))[24:])
        assert any(each["t"] > began for each in stage.heard("state", state=state))


def test_a_sound_that_is_not_hers_delays_a_call_and_never_mutes_it():
    stage = Stage()
    teach(stage, bout("crying", 0, 6), {"label": "not hers"})
    play(stage, heard(bedroom.silence(700))[24:])
    began = stage.t + 10
    play(stage, heard(bout("crying", 0, 200))[24:])
    first = next(t for t, effect in stage.effects if isinstance(effect, Push) and t > began)
    assert 60 < first - began <= 180


def test_sounds_that_are_alike_are_grouped():
    stage = Stage()
    cough, hum, gap = clips("coughing")[0][: 3 * RATE], clips("moaning")[0][: 3 * RATE], bedroom.silence(4)
    play(stage, heard(cough, gap, hum, gap, cough, gap, hum, gap, cough)[24:])
    stage.wait(61)
    groups = sound_groups.grouped(sound for chunk in stage.of(Chunk) for sound in sound_groups.sounds_in(chunk.clip))
    assert sorted(len(group.sounds) for group in groups) == [2, 3]
