"""Live cameras under the real daemon."""

import asyncio
import signal

import psutil
import pytest

from benchmarks import clips
from tests.rig.cameras import RtspCamera
from tests.rig.servers import Listener, Process, shared, until


@pytest.fixture
async def camera(tmp_path):
    async with RtspCamera(tmp_path / "camera").running() as camera:
        yield camera


def peers(process):
    """The ports that it is connected to, less its own: paho wakes itself through a socket."""
    sockets = [each for each in process.net_connections() if each.raddr]
    return {each.raddr.port for each in sockets} - {each.laddr.port for each in sockets}


def watchers(hub):
    children = psutil.Process(hub.process.pid).children()
    nurseries = (
        each for each in children if "insension_hub.perception" in (each.as_dict(["cmdline"])["cmdline"] or ())
    )
    return [child for nursery in nurseries for child in nursery.children()]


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
    await until(lambda: peers(second) == {home.broker.port, camera.port})
    assert "s3cret" not in home_hub.log + " ".join(second.cmdline())

    await home.do("switch.turn_on", "switch.mila_pause")
    await until(lambda: peers(second) == {home.broker.port})
    await home_hub.stop(kill=True)
    await until(lambda: not second.is_running() or second.status() == "zombie")


async def test_roommates_share_a_camera_and_no_process_that_hangs_or_dies_blinds_the_others(hub, listener, camera):
    async def report(*names):
        listener.messages.clear()
        await until(lambda: all(len(listener.heard(f"insension/{name}/signals")) > 5 for name in names), 40)

    for name, room in (("ada", "blue"), ("ben", "blue"), ("cem", "red"), ("dan", "green")):
        hub.write(name, f"name: {name}\nlives_in: {room}\ncameras: {{bed: '{camera.url}'}}")
    await hub.start()
    await report("ada", "ben", "cem", "dan")
    networks, _, _, last = sorted(watchers(hub), key=lambda each: each.pid)
    await listener.send("insension/ada/pause", {"for": "1h"})
    last.suspend()
    await asyncio.sleep(1.5)
    await report("ben", "cem")
    assert listener.heard("insension/ada/signals") == []
    networks.kill()
    last.kill()
    await report("ben", "cem", "dan")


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
