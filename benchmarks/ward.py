"""Twelve residents, each with a camera and its sound over RTSP, beside stock MediaPipe Holistic on the same pictures.

    python -m benchmarks.ward CLIP [--peer reference/bin/python] [--seconds 60]

Four cameras show the clip, and eight its first frame with a sensor's noise. It needs mosquitto and mediamtx.
"""

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from benchmarks import bedroom, clips
from benchmarks.camera import REFERENCE
from tests.rig.servers import Hub, Listener, Mosquitto, Process, free_port

RESIDENTS, MOVING = 12, 4
SENDER = """
import sys, time, av
with av.open(sys.argv[1]) as clip, av.open(sys.argv[2], "w", "rtsp", {"rtsp_transport": "tcp"}) as out:
    streams, began = {each: out.add_stream_from_template(each) for each in clip.streams}, time.monotonic()
    for packet in (each for each in clip.demux() if each.dts is not None):
        time.sleep(max(0, began + float(packet.dts * packet.time_base) - time.monotonic()))
        packet.stream = streams[packet.stream]
        out.mux(packet)
"""


def record(path, pictures, seconds):
    sound = bedroom.in_a_quiet_room(bedroom.concentrator(seconds, np.random.default_rng(0)), np.random.default_rng(0))
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", 10, {"preset": "veryfast", "g": "20", "bf": "0"}, width=640, height=360)
        audio = file.add_stream("aac", 16_000, layout="mono")
        for number in range(10 * seconds):
            file.mux(video.encode(av.VideoFrame.from_ndarray(pictures[number % len(pictures)], "rgb24")))
            frame = av.AudioFrame.from_ndarray(sound[None, 1600 * number : 1600 * (number + 1)], "flt", "mono")
            frame.sample_rate, frame.pts = 16_000, 1600 * number
            file.mux(audio.encode(frame))
    return path


async def measure(hub, listener, seconds):
    main = psutil.Process(hub.process.pid)
    processes = [main, *main.children(recursive=True)]
    listener.messages.clear()
    began, spent = time.monotonic(), [sum(each.cpu_times()[:2]) for each in processes]
    await asyncio.sleep(seconds)
    shares = (np.array([sum(each.cpu_times()[:2]) for each in processes]) - spent) / (time.monotonic() - began)
    sizes = [each.memory_full_info().pss / 2**20 for each in processes]
    signals = ((topic, json.loads(raw)) for topic, raw in listener.messages if topic.endswith("/signals"))
    sources = Counter((topic, said["source"]) for topic, said in signals if said.get("signals"))
    print(f"{len(sources)} of {2 * RESIDENTS} sources report, {sum(sources.values()) / seconds:.0f} messages a second")
    print(f"{sum(sizes):.0f} MB in all (proportional set size): {', '.join(f'{size:.0f}' for size in sizes)}")
    print(f"{100 * shares.sum():.0f}% of one core: {', '.join(f'{100 * share:.1f}' for share in shares)}")
    return shares.sum()


def peer_share(python, files):
    """Twelve of it would not run in real time here, so it reads each file alone. Its start-up is not counted."""
    a_second = {}
    for kind, file in files.items():
        short, long = (clips.measured(python, REFERENCE, "holistic", file, str(10 * each))[0] for each in (5, 45))
        a_second[kind] = (long - short) / 40
    return MOVING * a_second["moving"] + (RESIDENTS - MOVING) * a_second["still"]


async def main(clip, seconds, peer, folder):
    pictures = [cv2.resize(each, (640, 360)) for each in clips.pictures(clip)]
    kinds = {"moving": pictures + pictures[::-1], "still": list(clips.noisy(pictures[:1] * 23))}
    files = {kind: record(folder / f"{kind}.mp4", each, seconds + 45) for kind, each in kinds.items()}
    port, broker = free_port(), Mosquitto(folder / "broker")
    settings = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "paths": {"all_others": {}}}
    (folder / "mediamtx.yml").write_text(json.dumps(settings | dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)))
    others = [Process(folder, "mediamtx", shutil.which("mediamtx"), folder / "mediamtx.yml")]
    hub = Hub(folder / "hub", mqtt={"host": "127.0.0.1", "port": broker.port})
    for number in range(RESIDENTS):
        camera = {"source": f"rtsp://127.0.0.1:{port}/{'moving' if number < MOVING else 'still'}", "sound": True}
        passport = [{"when": "cry", "means": "displeasure"}, {"when": "smile", "means": "pleasure"}]
        hub.write(f"r{number}", json.dumps({"name": f"R{number}", "passport": passport, "cameras": {"bed": camera}}))
    try:
        await broker.start()
        others[0].spawn()
        await asyncio.sleep(1)
        for kind, file in files.items():
            others.append(Process(folder, kind, sys.executable, "-c", SENDER, file, f"rtsp://127.0.0.1:{port}/{kind}"))
            others[-1].spawn()
        await hub.start()
        async with Listener(broker.port) as listener:
            await asyncio.sleep(20)
            share = await measure(hub, listener, seconds)
    finally:
        for process in (hub, *others, broker):
            await process.stop()
    if peer:
        theirs = peer_share(peer, files)
        print(f"Holistic, with no sound: {100 * theirs:.0f}% of one core, which is {theirs / share:.1f} times as much")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--peer", help="a Python that has mediapipe and av")
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(options.clip, options.seconds, options.peer, Path(scratch)))
