"""A camera that sends a smile over RTSP: python -m tests.rig.sender ADDRESS [CRY_SWITCH]

With CRY_SWITCH it has a microphone, which hears a quiet room, and a cry while that file exists.
"""

import itertools
import sys
import time
from pathlib import Path

import av
import numpy as np

from benchmarks import clips
from insension_hub.perception import streams
from insension_hub.perception.decoding import RATE
from tests.rig.servers import shared

SMILE = "data/video/neutral_smile_neutral.mp4"
CRY = "data/sounds/baby-crying/03addcfb__03addcfb.opus"


def smile():
    return list(clips.noisy(clips.pictures(shared(SMILE), 1, 2)))


def tenths_of_a_cry():
    samples = np.concatenate([sound.samples for sound in streams.open_file(shared(CRY), pictures=False)])
    samples *= 0.5 / np.abs(samples).max()
    return samples[: len(samples) // (RATE // 10) * (RATE // 10)].reshape(-1, RATE // 10)


def send(address, switch):
    frames, cry, noise = smile(), itertools.cycle(tenths_of_a_cry()), np.random.default_rng(0)
    with av.open(address, "w", format="rtsp", options={"rtsp_transport": "tcp", "timeout": "2000000"}) as out:
        video = out.add_stream("libx264", 10, {"preset": "ultrafast", "tune": "zerolatency", "g": "20", "crf": "26"})
        video.height, video.width = frames[0].shape[:2]
        audio = switch and out.add_stream("aac", RATE, layout="mono")
        pictures = [av.VideoFrame.from_ndarray(frame, "rgb24").reformat(format="yuv420p") for frame in frames]
        began = time.monotonic()
        for number, picture in enumerate(itertools.cycle(pictures)):
            picture.pts = number
            out.mux(video.encode(picture))
            if audio:
                samples = next(cry) if switch.exists() else 0.002 * noise.standard_normal(RATE // 10, np.float32)
                sound = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
                sound.sample_rate, sound.pts = RATE, number * RATE // 10
                out.mux(audio.encode(sound))
            time.sleep(max(0, began + (number + 1) / 10 - time.monotonic()))


if __name__ == "__main__":
    while True:
        try:
            send(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None)
        except av.FFmpegError:
            time.sleep(0.5)
