"""She is followed under covers and into the dark, and nobody else is taken for her. The nights are simulated."""

from functools import cache
from itertools import chain

import numpy as np
import pytest

from benchmarks import bedroom
from benchmarks.night_scenes import Bed, at_night, with_distractions
from insension_hub.perception.face import FaceReader
from insension_hub.perception.place import Place
from insension_hub.perception.senses import Senses
from insension_hub.perception.streams import open_file
from tests.core.stage import Stage
from tests.perception.test_hearing import bout, heard
from tests.perception.test_signals import Watched, video
from tests.rig.servers import shared


@cache
def bed(name="4_Fall_01"):
    return Bed(shared(f"data/scenes/lying/{name}.jpg"))


def watched(*parts, name="4_Fall_01"):
    return Watched(bed(name).filmed(chain(*parts)), bed(name).zone)


def asleep(seconds):
    return [at_night(bed().covered())] * (10 * seconds)


def thrashing(seconds):
    return (at_night(bed().covered(shift=8 * np.sin(number))) for number in range(10 * seconds))


@pytest.mark.parametrize("name", ["2_Fall_12", "4_Fall_02"])
def test_someone_who_already_lies_in_the_dark_is_found_and_an_empty_bed_is_nobody(name):
    assert watched([at_night(bed(name).lit)] * 50, name=name).share(None, 3) == 1
    assert watched([at_night(bed(name).without_her())] * 50, name=name).share(None) == 0


def test_she_stays_under_her_covers_through_the_dark_and_only_her_own_movement_counts():
    dark = [bed().lit * 0] * 15
    distracting = (with_distractions(picture, number) for number, picture in enumerate(asleep(10)))
    night = watched(bed().tucked_in(), dark, asleep(5), distracting, thrashing(5))
    assert night.share("under_covers", 9.1) == 1
    assert (night.share("restless", 9.1, 24), night.share("restless", 26.5)) == (0, 1)
    assert night.share("still", 14, 23.9) > 0.9
    assert not any("smile" in signs for t, signs in night.signs if t > 9)


def test_an_empty_bed_in_which_nothing_changes_is_not_searched_for_a_face_until_noise_makes_one(monkeypatch):
    searched, find = [], FaceReader.find
    monkeypatch.setattr(
        FaceReader, "find", lambda self, picture, where: searched.append(picture.t) or find(self, picture, where)
    )
    watched([at_night(bed().without_her())] * 200, asleep(2))
    assert searched[0] < 1
    assert [t for t in searched if 6 < t < 20] == []
    assert searched[-1] >= 20


def test_she_is_gone_once_she_has_been_carried_out():
    assert watched([bed().lit] * 50, bed().carried_out(), [at_night(bed().without_her())] * 50).share(None, 9.5) == 0


@pytest.mark.parametrize(
    ("shift", "in_zone", "is_there"), [(60, False, False), (60, True, True), (10, False, True), (150, True, False)]
)
def test_lost_from_view_on_her_way_out_of_the_zone_she_has_left(shift, in_zone, is_there):
    place, picture, her = Place((0, 0, 1, 1)), next(bed().filmed(asleep(1))), np.array([[150, 150], [450, 250]])
    place.saw(picture, her, in_zone=True, lying=True, at_rest=True)
    place.saw(picture, her - (shift, 0), in_zone=in_zone, lying=True)
    assert place.holds_her(picture, picture, 0.1, stirred=False) == is_there


@pytest.mark.parametrize(("gap", "is_there"), [(20, True), (3600, False)])
def test_her_place_outlasts_a_restart_of_the_stream_and_not_a_long_gap(gap, is_there):
    senses = watched(bed().tucked_in(), asleep(3)).senses
    senses.tracker.reset(gap)
    assert senses.tracker.see(next(bed().filmed(asleep(1)))).covered == is_there


def test_a_bed_sensor_says_that_she_is_there_and_that_she_has_left():
    tracker, pictures = Senses("camera", None, bed().zone).tracker, bed().filmed(asleep(1))
    for said in (None, True, False):
        tracker.said_to_be_there = said
        assert tracker.see(next(pictures)).covered == bool(said)


def test_someone_seen_walking_is_counted_and_is_not_she_even_when_seated():
    comers = video("people_come_and_go.mp4", walks=False)
    assert (comers.share(None), max(comers.others)) == (0, 1)
    sitter = video("room_enters_and_sits.mp4", walks=False)
    assert sitter.share(None) == 0
    assert "`walks: true`" in " ".join(map(str, sitter.senses.advice()))
    assert Watched(open_file(shared("data/scenes/sitting/3_ADL_15.mp4"), sound=False)).share(None) > 0.9


def test_a_night_wakes_nobody_until_she_thrashes_and_cries():
    """A minute of real messages from pictures and sound is repeated for eight hours, one each second."""
    senses = Senses("bed", None, bed().zone)
    pictures = bed().filmed(chain(bed().tucked_in(), asleep(30), thrashing(40)))
    seen = [payload for picture in pictures for topic, payload in senses.sense(picture) if topic == "signals"]
    quiet, crying = heard(bedroom.silence(30))[40:], heard(bout("crying", 0))[64:]
    stage = Stage(
        "cameras: {bed: {source: x.mp4}}\nmicrophones: {microphone: x.wav}\n"
        "passport: [{when: cry, means: displeasure}, {when: restless, for: 20s, means: displeasure}]",
        start="2027-01-04T22:00+00:00",
    )
    for second in range(8 * 3600):
        stage.send("signals", seen[120 + second % 250])
        stage.send("signals", quiet[second % len(quiet)])
        stage.wait(1)
    assert stage.pushes == []
    assert stage.mila.scene.assessment.signs["seems_asleep"]
    for quarter in range(160):
        stage.send("signals", seen[375 + quarter * 5 // 2])
        stage.send("signals", crying[quarter])
        stage.wait(0.25)
    assert 0 < stage.pushes[0][0] - 8 * 3600 < 40


def test_a_camera_too_close_to_see_her_chest_finds_her_in_a_zone_around_her_head():
    senses = Senses("camera", None, (0.1, 0.05, 0.9, 1))
    pictures = open_file(shared("data/video/neutral_smile_neutral.mp4"), sound=False)
    said = [payload.get("signals", {}) for picture in pictures for _, payload in senses.sense(picture)]
    assert {signs["out_of_zone"] for signs in said if "out_of_zone" in signs} == {0}
