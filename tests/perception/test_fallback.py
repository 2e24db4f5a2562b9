"""A camera whose stream Home Assistant cannot start, with Core's answers played from a script."""

import itertools
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from insension_hub.perception import entity_camera
from insension_hub.perception.streams import StreamError
from insension_hub.rules.settings import HomeAssistant

HOME = HomeAssistant(url="http://127.0.0.1", token="token")
STILLS = [cv2.imencode(".jpg", np.full((48, 64), grey, np.uint8))[1].tobytes() for grey in (80, 90)]


@pytest.fixture
def core(monkeypatch):
    script, newest = SimpleNamespace(stills=itertools.cycle(STILLS), streams=False), itertools.count(1)

    def get(_, path):
        if "/states/" in path:
            return SimpleNamespace(json=lambda: {"attributes": {"supported_features": 2}})
        if "/camera_proxy/" in path:
            return SimpleNamespace(content=next(script.stills))
        segments = "".join(f"#EXTINF:2,\n{number}.m4s\n" for number in range(next(newest) * script.streams))
        return SimpleNamespace(content=f'#EXTM3U\n#EXT-X-MAP:URI="init.mp4"\n{segments}'.encode())

    monkeypatch.setattr(entity_camera.Core, "get", get)
    monkeypatch.setattr(entity_camera.Core, "playlist_path", lambda _: "/playlist.m3u8")
    for wait in ("STILL_EVERY_S", "TRY_THE_STREAM_AGAIN_S", "LOOK_FOR_PIECES_EVERY_S"):
        monkeypatch.setattr(entity_camera, wait, 0.05)
    return script


def test_its_stills_are_used_until_it_streams_again(core):
    with closing(entity_camera.open_entity(HOME, "camera.bed", sound=True)) as feed:
        pictures = iter(feed)
        assert (len(list(itertools.islice(pictures, 5))), feed.has_sound) == (5, False)
        core.streams = True
        assert len(list(itertools.islice(pictures, 100))) < 100


def test_the_last_still_of_a_dead_camera_is_not_taken_for_a_sight_of_her(core, monkeypatch):
    monkeypatch.setattr(entity_camera, "NEW_STILL_WITHIN_S", 0.2)
    core.stills = itertools.repeat(STILLS[0])
    with pytest.raises(StreamError, match="gets no new picture"):
        entity_camera.open_entity(HOME, "camera.bed", sound=True)
