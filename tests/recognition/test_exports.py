"""Files as annotation tools and face trackers save them."""

import gzip

import numpy as np
import pytest

from insension_hub.annotations import reading, tables
from insension_hub.errors import HubError
from insension_hub.signals import features
from insension_hub.signals.clips import Clip, Track
from tests.core.stage import rules


def saved(tmp_path, text, name="file.txt"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize(
    "text",
    [
        "Start time,Stop time,Behavior,Start (s),Stop (s)\n2027-01-01T09:00,2027-01-01T10:00,pleasure,12.5,31.25\n",
        "state\t\tMILA\t\t12500\t31250\t18750\t\tpleasure\n",
        "state\t7\t12500\t31250\t18750\tpleasure\n",
        "state\t7\t00:00:12.500\t12.5\t00:00:31.250\t31.25\tpleasure\n",
        "state\t\t12,5\t31,25\t\t\tpleasure\n",
    ],
)
def test_lookalike_columns_padding_and_a_numeric_participant_change_nothing(tmp_path, text):
    [found] = reading.annotations(saved(tmp_path, text))
    assert (found.start, found.end, found.value) == (12.5, 31.25, "pleasure")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("state\tMILA\t31.25\t12.5\tpleasure\n", "no start with an end after it"),
        ("state\t7\t12500\t31250\tpleasure\nstate\t7\t12500\t31250\t5\t6\t7\t8\tpleasure\n", "no start with an end"),
        ("tier,start,end,value\nstate,12500,31250,pleasure\n", "milliseconds"),
    ],
)
def test_times_that_cannot_be_right_are_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(HubError, match=cause):
        reading.read(saved(tmp_path, text), "mila", rules(), None)


def test_a_face_tracker_brings_its_own_clock_and_failed_frames_and_no_counter(tmp_path, caplog):
    rows = "".join(f"a,e,neutral,{n},0,{n / 2},{n and 0.9},{int(n > 0)},5,6,{n and 2}\n" for n in range(4))
    text = f"person,episode,label,frame, face_id, timestamp, confidence, success, x_0, X_0, AU12_r\n{rows}"
    [episode] = tables.read(saved(tmp_path, text), labelled=True)
    [track] = episode.clip.tracks
    assert (track.names, episode.clip.end) == (("x_0", "x_0_3d", "au12_r"), 2)
    assert np.isnan(track.values).all(axis=1).tolist() == [True, False, False, False]
    assert "frame, face_id" in caplog.text


def test_a_small_file_that_unpacks_to_a_great_one_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0," * 2**22) * 20)
    with pytest.raises(HubError, match="unpacked"):
        tables.read(tmp_path / "a.csv.gz", labelled=True)


def test_a_long_label_keeps_only_what_is_learned_from():
    times = np.arange(0, 1800, 0.1)
    whole = Clip(0, 1800, (Track("a", ("smile",), times, np.sin(times / 50, dtype=np.float32)[:, None]),))
    thin = whole.thinned()
    assert len(thin.tracks[0].times) < 500
    described = ([features.describe(window).values for window in clip.windows(8)] for clip in (whole, thin))
    np.testing.assert_allclose(*described, atol=0.01)
