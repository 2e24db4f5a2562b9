"""Live cameras under the real daemon."""

import asyncio
import json
import shutil
import signal
import sys

import psutil
import pytest

from benchmarks import clips
from insension_hub.messages import addresses
from tests.rig.servers import Listener, Process, free_port, need, shared, until

SENDER = """
import itertools, sys, time, av
from benchmarks import clips
frames = list(clips.noisy(clips.pictures(sys.argv[1], 1, 2)))
while True:
    try:
        with av.open(sys.argv[2], "w", format="rtsp", options={"rtsp_transport": "tcp", "timeout": "2000000"}) as out:
            stream = out.add_stream("libx264", 10, {"preset": "ultrafast", "tune": "zerolatency", "g": "10"})
            stream.height, stream.width = frames[0].shape[:2]
            for frame in itertools.cycle(frames):
                out.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
                time.sleep(0.09)
    except av.FFmpegError:
        time.sleep(0.5)
"""


@pytest.fixture
async def camera(tmp_path):
    """mediamtx, serving a smile to a reader with a password."""
    need(program := shutil.which("mediamtx"), "needs mediamtx from conda-forge")
    port, server = free_port(), Process(tmp_path, "mediamtx", program, tmp_path / "mediamtx.yml")
    users = [
        {"user": "any", "permissions": [{"action": "publish"}]},
        {"user": "mum", "pass": "s3cret", "permissions": [{"action": "read"}]},
    ]
    off = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
    settings = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": users,
        "paths": {"bed": {}},
    }
    (tmp_path / "mediamtx.yml").write_text(json.dumps(settings | off))
    clip = shared("data/video/neutral_smile_neutral.mp4")
    sender = Process(tmp_path, "sender", sys.executable, "-c", SENDER, clip, f"rtsp://127.0.0.1:{port}/bed")
    server.url = f"rtsp://mum:s3cret@127.0.0.1:{port}/bed"
    server.spawn()
    sender.spawn()
    yield server
    await sender.stop(kill=True)
    await server.stop(kill=True)


def peers(process):
    """The ports that it is connected to, less its own: paho wakes itself through a socket."""
    sockets = [each for each in process.net_connections() if each.raddr]
    return {each.raddr.port for each in sockets} - {each.laddr.port for each in sockets}


def watchers(hub):
    children = psutil.Process(hub.process.pid).children()
    return [child for child in children if "insension_hub.perception" in (child.as_dict(["cmdline"])["cmdline"] or ())]


async def test_a_stream_reaches_home_assistant_and_recovers_from_a_freeze_a_kill_and_a_crash(home, home_hub, camera):
    home_hub.write(
        "mila", f"name: Mila\npassport: [{{when: smile, means: pleasure}}]\ncameras: {{bed: '{camera.url}'}}"
    )
    await home_hub.start()
    await home.wait_for("sensor.mila_state", "pleasure", within=60)

    camera.process.send_signal(signal.SIGSTOP)
    await home.wait_for("sensor.mila_state", "not_seen")
    await until(lambda: "stopped answering" in home_hub.log)
    camera.process.send_signal(signal.SIGCONT)
    await home.wait_for("sensor.mila_state", "pleasure", within=60)

    await camera.stop(kill=True)
    await home.wait_for("sensor.mila_state", "not_seen")
    camera.spawn()
    await home.wait_for("sensor.mila_state", "pleasure", within=60)

    [first] = watchers(home_hub)
    first.kill()
    [second] = await until(lambda: [each for each in watchers(home_hub) if each != first])
    await until(lambda: peers(second) == {home.broker.port, int(camera.url.split(":")[-1][:-4])})
    assert "s3cret" not in home_hub.log + " ".join(second.cmdline())

    await home.do("switch.turn_on", "switch.mila_pause")
    await until(lambda: peers(second) == {home.broker.port})
    await home_hub.stop(kill=True)
    await until(lambda: not second.is_running() or second.status() == "zombie")


async def test_a_home_assistant_camera_is_opened_only_while_its_condition_holds(home, home_hub):
    cameras = "cameras: {chair: {source: camera.demo_camera, only_when: {seated: on}}}"
    home_hub.write("mila", f"name: Mila\nroom: {{seated: {{entity: input_boolean.chime}}}}\n{cameras}")
    async with Listener(home.broker.port) as mqtt:
        await home_hub.start()
        await until(lambda: mqtt.raw("insension/mila/capture/chair")[-1:] == [b"false"])
        await asyncio.sleep(4)
        assert mqtt.heard("insension/mila/signals") == []
        await home.do("input_boolean.turn_on", "input_boolean.chime")
        await until(lambda: mqtt.heard("insension/mila/signals", source="chair"), 40)


async def test_watch_on_another_machine_waits_for_capture(hub, listener, tmp_path):
    clip = clips.save(tmp_path / "clip.mp4", clips.pictures(shared("data/video/smile_fades.gif")))
    hub.write("mila", f"name: Mila\ncameras: {{bed: {{source: {clip}, remote: true}}}}")
    box = Process(tmp_path, "watch", *hub.argv[:-3], "watch", "--config", hub.config)
    box.spawn()
    try:
        await asyncio.sleep(4)
        assert listener.heard("insension/mila/signals") == []
        await hub.start()
        await until(lambda: listener.heard("insension/mila/signals", source="bed"))
        assert watchers(hub) == []
    finally:
        assert await box.stop() == 0


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://mum:s3cret@host/a",
        "rtsp://mum:s3/c@ret@host:1/a",
        "http://host/a?pwd=s3cret",
        "rtsp://host/user=a_password=s3cret",
        "admin:s3cret@host/stream",
    ],
)
def test_no_form_of_password_is_shown(address):
    assert "s3" not in addresses.host_only(address) + addresses.without_keys(address)
    assert "host" in addresses.host_only(address)
