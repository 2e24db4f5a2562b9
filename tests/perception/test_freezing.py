"""A hung camera and someone asleep, each through a real encoder."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from benchmarks import clips
from insension_hub.perception.decoding import PictureMaker
from insension_hub.perception.freezing import FROZEN_AFTER_S, FreezeWatch
from tests.rig.servers import shared

RATE, WIDTH, HEIGHT = 5, 320, 240
ENCODERS = {
    "fixed quality": ("libx264", {"preset": "veryfast", "crf": "24", "g": "10"}),
    "rare key frames": ("libx264", {"preset": "veryfast", "crf": "30", "g": "50"}),
    "average rate": ("libx264", {"preset": "veryfast", "tune": "zerolatency", "b": "50k", "g": "10"}),
    "constant rate": ("libx264", {"preset": "ultrafast", "b": "80k", "maxrate": "80k", "bufsize": "80k", "g": "20"}),
    "ample rate": ("libx264", {"preset": "ultrafast", "tune": "zerolatency", "b": "250k", "g": "5"}),
    "mjpeg": ("mjpeg", {}),
}


@pytest.fixture(scope="module")
def bed():
    frame = clips.pictures(shared("data/video/bed_dim_lying_still.mp4"), 8, 8.2)[0]
    return cv2.resize(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), (WIDTH, HEIGHT)).astype(np.float32)


def filmed(scene, noise, seconds):
    """With a sensor's noise in grey levels, and the camera's clock in a corner."""
    random = np.random.default_rng(0)
    grain = noise * random.standard_normal((HEIGHT + 100, WIDTH + 100), np.float32)
    for number in range(int(seconds * RATE)):
        top, left = random.integers(100, size=2)
        grey = (scene + grain[top : top + HEIGHT, left : left + WIDTH] + 0.5).clip(0, 255).astype(np.uint8)
        yield cv2.putText(grey, f"03:{number // RATE:04}", (4, 14), cv2.FONT_HERSHEY_PLAIN, 1, 255)


def frozen_each_second(encoder, *takes):
    codec, options = ENCODERS[encoder]
    out = av.CodecContext.create(codec, "w")
    out.width, out.height, out.pix_fmt = WIDTH, HEIGHT, "yuvj420p"
    out.time_base, out.framerate, out.options, out.thread_count = Fraction(1, RATE), RATE, options, 1
    decoder = av.CodecContext.create(codec.replace("libx264", "h264"), "r")
    decoder.thread_count = 1
    maker, watch, frozen = PictureMaker(every_key_frame=True), FreezeWatch(), []
    no_colour = np.full((HEIGHT // 2, WIDTH), 128, np.uint8)
    for number, grey in enumerate(grey for take in takes for grey in take):
        frame = av.VideoFrame.from_ndarray(np.vstack([grey, no_colour]), "yuvj420p")
        frame.pts = number
        for decoded in (each for packet in out.encode(frame) for each in decoder.decode(packet)):
            for picture in maker.pictures(decoded, len(frozen) / RATE):
                watch.watch(picture)
                frozen.append(watch.frozen_for(picture.t) > 0)
    return frozen[::RATE]


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_camera_that_hangs_is_found_frozen_until_it_wakes(bed, encoder):
    frozen = frozen_each_second(encoder, filmed(bed, 2, 10), filmed(bed, 0, 150), filmed(bed, 2, 25))
    assert not any(frozen[: int(FROZEN_AFTER_S)])
    assert all(frozen[130:150])
    assert not frozen[-1]


@pytest.mark.parametrize("encoder", ENCODERS)
def test_someone_who_lies_quite_still_before_a_sensor_in_the_dark_is_not(bed, encoder):
    frozen = frozen_each_second(encoder, filmed(bed * 0.4, 0.5, 150))
    assert len(frozen) > 2 * FROZEN_AFTER_S
    assert not any(frozen)
