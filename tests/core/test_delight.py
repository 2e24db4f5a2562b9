"""Her comments and her pleasure are heard, and call no phone."""

import pytest

from tests.core.stage import Stage

PASSPORT = (
    "passport: [{when: reach, means: comment}, {when: smile, means: pleasure}, {when: cry, means: displeasure}]\n"
)
TELL = """responses:
  tell:
    {helps_with: comment, action: media_player.play_media, entity: media_player.radio, say: Look & see, voice: tts.a}
"""
SONG = "responses: {song: {helps_with: pleasure, action: media_player.media_play, entity: media_player.radio}}\n"


@pytest.mark.parametrize(("start", "times"), [("2027-01-05T12:00+00:00", 1), ("2027-01-05T23:00+00:00", 0)])
def test_a_comment_is_shown_and_is_spoken_once_outside_quiet_hours(start, times):
    stage = Stage(f"autonomy: suggest\n{PASSPORT}{TELL}", start)
    stage.show(0.5, "reach", step=0.5)
    stage.show(5)
    assert not stage.view.has_just_commented
    for _ in range(3):
        stage.show(3, "reach")
        stage.show(20)
    spoken = [data["media_content_id"] for action, data in stage.calls if action.endswith("play_media")]
    assert spoken == ["media-source://tts/tts.a?message=Look%20%26%20see"] * times
    assert (stage.view.has_just_commented, stage.pushes) == (True, [])
    stage.show(200)
    assert not stage.view.has_just_commented


@pytest.mark.parametrize(
    ("autonomy", "sign", "runs"), [("act", "smile", 1), ("suggest", "smile", 0), ("act", "cry", 0)]
)
def test_a_response_follows_her_pleasure_and_teaches_nothing_about_distress(autonomy, sign, runs):
    stage = Stage(f"autonomy: {autonomy}\n{PASSPORT}{SONG}")
    stage.show(120, sign)
    assert (len(stage.heard("command", status="started")), stage.cases) == (runs, [])
