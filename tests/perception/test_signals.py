"""Real clips and sounds give the signs that are in them, at the right times. The times are model-labelled."""

import json
import os
import shutil
import subprocess
from functools import cache

import av
import cv2
import numpy as np
import pytest

from benchmarks import clips
from insension_hub.messages import vocabulary
from insension_hub.perception import model_files
from insension_hub.perception.decoding import HOP, Sound
from insension_hub.perception.gestures import FACE_SIGNS, Swings
from insension_hub.perception.own_range import OwnRange
from insension_hub.perception.pictures import Picture
from insension_hub.perception.senses import Senses
from insension_hub.perception.streams import open_file
from tests.recognition.test_files import eaf
from tests.rig.servers import HUB, shared


class Watched:
    def __init__(self, given, zone=None, playing=False, walks=False):
        self.senses, self.signs, self.others = Senses("camera", "microphone", zone, walks=walks), [], []
        self.senses.ear.playing = playing
        for each in given:
            for subtopic, payload in self.senses.sense(each):
                if subtopic == "signals":
                    self.signs.append((each.t, payload.get("signals", {})))
                else:
                    self.others.append(len(payload["people"]))
        assert {name for _, signs in self.signs for name in signs} <= set(vocabulary.SIGNS)

    def share(self, sign, start=0, end=np.inf):
        """Of the frames in a span, those in which a sign is present. With None, those in which she is seen."""
        return np.mean(
            [signs.get(sign, 0) >= 0.5 if sign else bool(signs) for t, signs in self.signs if start <= t <= end]
        )


@cache
def video(name, zone=None, walks=True):
    """The people in these clips walk, and are mostly taken for her."""
    return Watched(open_file(shared(f"data/video/{name}"), sound=False), zone, walks=walks)


def frames(name, *span):
    return clips.pictures(shared(f"data/video/{name}"), *span)


def shown(pictures):
    return Watched(Picture(n / 10, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rgb.copy) for n, rgb in enumerate(pictures))


def sounds(path):
    return list(open_file(path, pictures=False))


@pytest.mark.parametrize(
    ("name", "sign", "present", "absent"),
    [
        ("neutral_smile_neutral.mp4", "smile", (0.8, 2.0), (0, 0.3)),
        ("head_turns.gif", "head_turn", (0, 0.5), (0.7, 0.8)),
        ("head_turns.gif", "head_turn", (1.0, 1.2), (0.7, 0.8)),
        ("signs/yes.mkv", "hand_raised", (0.7, 1.6), (0, 0.3)),
        ("signs/help.mkv", "both_hands_raised", (0.5, 1.5), (0, 0.2)),
        ("signs/eat.mkv", "hand_to_mouth", (0.7, 1.0), (0, 0.3)),
        ("bed_dim_lying_still.mp4", "hand_to_face", (2.6, 2.9), (0, 1.5)),
        ("bed_dim_lying_still.mp4", "still", (10, 11), (2, 5)),
    ],
)
def test_a_sign_comes_at_its_time(name, sign, present, absent):
    assert video(name).share(sign, *present) >= 0.7
    assert video(name).share(sign, *absent) == 0


@pytest.mark.parametrize(
    "change",
    [
        np.rot90,
        lambda rgb: np.rot90(rgb, 2),
        lambda rgb: rgb // 8,
        lambda rgb: rgb.mean(axis=2, keepdims=True).astype(np.uint8).repeat(3, 2),
    ],
    ids=["lying", "upside down", "dim", "grey"],
)
def test_a_smile_is_read_however_she_lies_and_in_poor_light(change):
    pictures = [np.ascontiguousarray(change(rgb)) for rgb in frames("neutral_smile_neutral.mp4")]
    watched = shown(pictures[:1] * 5 + pictures)
    assert (watched.share("smile", 0, 0.8), watched.share("smile", 1.4, 2.4)) == (0, 1)


def test_what_cannot_be_seen_is_unobserved():
    assert shown([frames("smile_fades.gif")[0] // 60] * 5).share(None) == 0
    back = video("bed_lying_back_turned.mp4")
    assert back.share(None, 2.6, 4.6) == 1
    assert not any("smile" in signs for t, signs in back.signs if t > 2.6)
    assert any("smile" in signs for t, signs in video("bed_lying_then_falls.mp4").signs if t < 1.5)


def test_an_empty_room_is_empty_and_one_person_is_never_two():
    watched = video("people_come_and_go.mp4")
    assert [watched.share(None, *span) for span in ((0, 5), (21.5, 22.5), (46, 49), (71, 73), (88, 91))] == [0] * 5
    assert min(watched.share(None, *span) for span in ((9, 18), (26, 42), (53, 67), (77, 84), (95, 117))) > 0.9
    for name in (
        "people_come_and_go.mp4",
        "bed_sitting_eating.mp4",
        "bed_lying_then_falls.mp4",
        "room_enters_and_sits.mp4",
    ):
        assert set(video(name).others) == {0}


def test_of_two_people_neither_is_read_until_a_zone_says_which():
    both, left = video("two_people.gif"), video("two_people.gif", (0, 0, 0.5, 1))
    assert (both.share(None), set(both.others)) == (0, {1})
    assert "not clear who" in str(both.senses.advice()[0])
    assert (left.share(None, 0.5), set(left.others)) == (1, {1})
    assert left.senses.view.face.region.x < 240


def test_a_blink_and_a_twitch_get_through_after_a_minute_of_stillness():
    clip = frames("neutral_smile_neutral.mp4")
    rest, blink = clip[8], clip[8].copy()
    blink[100:175] = clip[9][100:175]
    assert shown(clips.noisy([rest] * 603 + [blink] * 2 + [rest] * 5)).share("eyes_closed", 60.3, 60.4) == 1
    rest = frames("signs/yes.mkv")[0]
    twitch = rest.copy()
    hand = (slice(430, 480), slice(380, 440))
    twitch[hand] = np.roll(rest[hand], 3, axis=1)
    watched = shown(clips.noisy([rest] * 603 + [twitch]))
    assert watched.share("still", 5, 60.2) > 0.95
    assert watched.senses.view.motion > 0


def test_a_hand_on_the_face_is_found_when_no_arm_is_in_the_picture():
    close = [cv2.resize(rgb[20:230, 200:480], None, fx=2, fy=2) for rgb in frames("signs/eat.mkv")]
    watched = shown(close[:1] * 5 + close)
    assert watched.share("hand_to_face", 0, 0.5) == 0
    assert watched.share("hand_to_face", 1, 1.8) > 0.3


def test_shaking_the_head_and_rocking_are_told_from_one_turn():
    turns = frames("head_turns.gif", 0.5, 1.1)
    assert shown(clips.there_and_back(turns[::2], 4)).share("head_shake", 2) > 0.8
    assert video("smile_fades.gif").share("head_shake") == video("smile_fades.gif").share("rocking") == 0
    sitter = frames("smile_fades.gif")[0]
    assert shown(np.roll(sitter, round(20 * np.sin(n / 2.5)), axis=1) for n in range(80)).share("rocking", 5) > 0.8
    swings = Swings(10, 2)
    assert max(swings.count(value, n / 10) for n, value in enumerate(range(0, 60, 3))) == 1


def test_her_own_range_makes_small_signs_count_and_does_not_adapt_distress_away():
    scale = OwnRange({"frown": FACE_SIGNS["frown"][1]})

    def shows(raw, hours):
        return [scale.scale(np.array([raw]), 10)["frown"] for _ in range(round(hours * 360))][-1]

    assert shows(0.4, 3) > 0.5
    scale = OwnRange({"frown": FACE_SIGNS["frown"][1]})
    assert shows(0.2, 0.1) < 0.5
    shows(0.02, 10)
    assert shows(0.2, 12) > 0.5


def test_cries_are_heard_and_rain_a_clock_and_a_dog_are_not():
    heard = {path.stem: Watched(sounds(path)) for path in shared("data/audio/esc10").glob("*.ogg")}
    assert sum(watched.share("cry") > 0 for name, watched in heard.items() if "cry" in name) >= 4
    for name, watched in heard.items():
        if name.startswith(("rain", "clock", "dog")):
            assert [watched.share(sign) for sign in vocabulary.VOICE] == [0] * len(vocabulary.VOICE), name
    for name, sign in (("Cough-male.wav", "cough"), ("Scream-female.wav", "scream"), ("Laugh-male2.wav", "laugh")):
        assert Watched(sounds(shared(f"data/audio/scratch/{name}"))).share(sign) > 0


def test_what_the_hub_plays_is_not_her_signal_but_her_cry_gets_through_and_a_dead_microphone_hears_nothing():
    laughing = Watched(sounds(shared("data/audio/scratch/Laugh-male2.wav")), playing=True)
    assert laughing.share("laugh") == laughing.share("vocalising") == 0
    assert Watched(sounds(shared("data/audio/scratch/BabyCry.mp3")), playing=True).share("cry") > 0
    assert Watched([Sound(0, np.zeros(HOP, np.float32))]).share(None) == 0


def watch(*arguments, **env):
    return subprocess.run([*HUB, "watch", *map(str, arguments)], capture_output=True, text=True, env=os.environ | env)


def test_a_missing_model_switches_off_only_its_own_signals_and_says_how_to_mend_it(tmp_path):
    shutil.copytree(model_files.folder(), tmp_path / "models")
    (tmp_path / "models" / model_files.FACE).write_bytes(b"damaged")
    done = watch(shared("data/video/signs/yes.mkv"), INSENSION_MODELS=str(tmp_path / "models"))
    assert "No face signals" in done.stderr
    assert "insension-hub models fetch" in done.stderr
    assert ("hand_raised" in done.stdout, "smile" in done.stdout) == (True, False)
    command = [*HUB, "models", "fetch", "--from", model_files.folder()]
    subprocess.run(command, env=os.environ | {"INSENSION_MODELS": str(tmp_path / "models")}, check=True)
    assert "smile" in watch(shared("data/video/signs/yes.mkv"), INSENSION_MODELS=str(tmp_path / "models")).stdout


def test_watch_prints_a_recording_that_replays_and_draws_an_overlay(tmp_path):
    (tmp_path / "mila.yaml").write_text("name: Mila\npassport: [{when: smile, means: pleasure}]")
    done = watch(shared("data/video/smile_fades.gif"), "--resident", "mila", "--overlay", tmp_path / "seen.mp4")
    assert "too small" in done.stderr
    replayed = subprocess.check_output([*HUB, "replay", "--rules", tmp_path, "-"], input=done.stdout, text=True)
    assert '"state":"pleasure"' in replayed
    with av.open(str(tmp_path / "seen.mp4")) as overlay:
        assert sum(1 for _ in overlay.decode(video=0)) == sum(
            "signals" in json.loads(line)["topic"] for line in done.stdout.splitlines()
        )
    for bad in (tmp_path / "mila.yaml", tmp_path / "none.mp4"):
        assert (watch(bad).returncode, "Traceback" in watch(bad).stderr) == (1, False)


def test_teach_learns_from_the_video_that_an_elan_file_links_to(tmp_path):
    clip = frames("neutral_smile_neutral.mp4")
    clips.save(tmp_path / "film.mp4", clip[:1] * 50 + clip[15:16] * 40)
    media = '<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///elsewhere/film.mp4"/></HEADER><TIME_ORDER>'
    (tmp_path / "a.eaf").write_text(
        eaf([5000, 9000], ("State", [(0, 1, "displeasure")])).replace("<TIME_ORDER>", media)
    )
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/mila.yaml").write_text("name: Mila")
    assert "displeasure 1, neutral 1" in subprocess.check_output(
        [*HUB, "teach", "mila", "a.eaf"], cwd=tmp_path, text=True
    )
    recording = watch(tmp_path / "film.mp4", "--resident", "mila").stdout
    replayed = subprocess.check_output(
        [*HUB, "replay", "--taught", "data", "-"], input=recording, cwd=tmp_path, text=True
    )
    states = [json.loads(line)["payload"] for line in replayed.splitlines() if "/state" in line]
    assert [state["state"] for state in states][1 :: len(states) - 2] == ["neutral", "displeasure"]
