"""Each kind of camera and microphone, opened as `check` and `watch` open it."""

import asyncio
import json
import subprocess
import time
from contextlib import closing
from itertools import islice

import pytest

from insension_hub.perception import opening, streams
from insension_hub.perception.decoding import Sound
from insension_hub.rules.job import Job
from insension_hub.rules.settings import Mqtt
from insension_hub.rules.sources import Camera, Microphone
from tests.rig.cameras import PASSWORD, USERNAME, RtspCamera, WebCamera
from tests.rig.servers import HUB, need


def first(count, source, tmp_path, **job):
    """Each with the time at which it came."""
    with closing(opening.open_feed(Job("mila", "bed", source, Mqtt(), None, tmp_path, **job))) as feed:
        return [(time.monotonic(), given) for given in islice(feed, count)]


@pytest.mark.parametrize("path", ["multipart", "bare"])
async def test_mjpeg_keeps_its_real_rate(tmp_path, path):
    async with WebCamera(pictures_a_second=4).running() as camera:
        came = await asyncio.to_thread(first, 14, Camera(source=f"{camera.url}/{path}"), tmp_path)
    (began, one), (ended, last) = came[0], came[-1]
    assert last.t - one.t == pytest.approx(ended - began, rel=0.25)
    assert camera.sent < 14 * 1.5


async def test_check_opens_rtsp_and_rtsps_and_says_what_is_wrong_with_the_others(tmp_path, hub):
    async with RtspCamera(tmp_path / "camera").running() as camera:
        login = {"username": USERNAME, "password": PASSWORD}
        cameras = {
            "typed": camera.url,
            "keys": {"source": camera.address, **login},
            "accepted": {"source": camera.tls_address, "verify_ssl": False, **login},
            "unsigned": {"source": camera.tls_address, **login},
            "wrong": {"source": camera.address, **login, "password": "s3cret"},
            "deaf": {"source": camera.url, "sound": True},
            "unclear": camera.address.replace("//", f"//127.0.0.1:{camera.port}/s3cret@"),
        }
        hub.write("mila", json.dumps({"name": "Mila", "cameras": cameras}))
        check = [*HUB, "check", "--config", hub.config, "--listen", "0"]
        done = await asyncio.to_thread(subprocess.run, check, capture_output=True, text=True, timeout=120)
    errors = {line.split(": ")[1]: line for line in done.stderr.splitlines() if line.startswith("mila: ")}
    for name in ("typed", "keys", "accepted"):
        assert f"ok: mila: opened {name}, with no sound" in done.stdout
    assert "verify_ssl: false" in errors["unsigned"]
    assert "refused the login" in errors["wrong"]
    assert "no sound track" in errors["deaf"]
    assert "where the password ends" in errors["unclear"]
    assert "s3cret" not in done.stdout + done.stderr
    assert done.returncode == 1


def test_a_sound_card_opens_except_in_the_add_on_which_asks_for_a_network_microphone(tmp_path):
    need(streams.ALSA_SETTINGS.is_dir(), "needs ALSA's settings: apt install libasound2-data")
    card = Microphone(source="alsa:null")
    assert [type(given) for _, given in first(2, card, tmp_path)] == [Sound, Sound]
    with pytest.raises(streams.StreamError, match="needs a network microphone"):
        first(1, card, tmp_path, in_add_on=True)
