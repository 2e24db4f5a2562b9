"""The daemon against a real broker, with no Home Assistant."""

import asyncio
import json
import resource
import subprocess

import aiomqtt
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from insension_hub.daemon.shedding import Shedder
from tests.core.stage import rules
from tests.rig.servers import HUB, Hub, Listener, free_port, until

RULES = """
name: %s
autonomy: act
passport: [{when: scream, means: displeasure, urgent: true}, {when: cry, means: displeasure}]
responses: {song: {kind: other, topic: speaker/set, payload: play, undo_payload: stop, lasts: 3s}}
timing: {dwell: 0s}
"""
SCREAM = {"source": "microphone", "signals": {"scream": 1}}
CRY = {"source": "microphone", "signals": {"cry": 1}}


async def run(*arguments, **options):
    return await asyncio.to_thread(subprocess.run, [*HUB, *arguments], capture_output=True, text=True, **options)


async def test_bad_payloads_and_a_broken_file_give_one_message_each_and_others_are_served(hub, listener):
    hub.write("mila", RULES % "Mila")
    hub.write("ben", RULES % "Ben")
    hub.write("zoe", "name: Zoe\npasport: []")
    await hub.start()
    bad = {b'{"source": ': "expected a JSON object", b"\xff\xd8\xff\xe0": "binary", b"[" * 9_000_000: "larger than"}
    for payload in [*bad] * 3:
        await listener.send("insension/mila/signals", payload)
    for resident in ("mila", "ben"):
        await listener.send(f"insension/{resident}/signals", SCREAM)
    await until(lambda: listener.heard("insension/mila/alert") and listener.heard("insension/ben/alert"))
    for text in (*bad.values(), "zoe.yaml:2: pasport: unknown key. Did you mean `passport`?"):
        assert hub.log.count(text) == 1


async def test_rules_reload_on_save_and_the_last_good_ones_outlive_a_mistake_and_a_restart(hub, listener):
    hub.write("mila", "name: Mila")
    await hub.start()
    hub.write("mila", RULES % "Mila")
    await until(lambda: "rules reloaded" in hub.log)
    hub.write("mila", "name: [")
    await until(lambda: "The last good rules stay in use" in hub.log)
    await hub.stop()
    await hub.start()
    await listener.send("insension/mila/signals", SCREAM)
    await until(lambda: listener.heard("insension/mila/alert", kind="urgent"))


async def test_a_retained_signal_or_pause_does_nothing(hub, listener):
    await listener.send("insension/mila/signals", SCREAM, retain=True)
    await listener.send("insension/mila/pause", {"for": "1h"}, retain=True)
    hub.write("mila", RULES % "Mila")
    await hub.start()
    await listener.send("insension/mila/signals", CRY)
    await until(lambda: listener.raw("speaker/set"))
    assert listener.heard("insension/mila/alert") == []


async def test_an_undo_that_fell_due_while_the_hub_was_dead_runs_and_the_start_is_not_repeated(hub, listener):
    hub.write("mila", RULES % "Mila")
    await hub.start()
    await listener.send("insension/mila/signals", CRY)
    await until(lambda: listener.raw("speaker/set"))
    await asyncio.sleep(0.3)
    await hub.stop(kill=True)
    await asyncio.sleep(3)
    await hub.start()
    await until(lambda: listener.heard("insension/mila/command", status="undone"))
    assert listener.raw("speaker/set") == [b"play", b"stop"]


async def test_a_full_disk_stops_no_alert(hub, listener):
    hub.write("mila", RULES % "Mila")
    await hub.start()
    resource.prlimit(hub.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    await listener.send("insension/mila/signals", SCREAM)
    await until(lambda: listener.heard("insension/mila/alert", kind="urgent"))
    await until(lambda: listener.heard("insension/mila/alert", kind="fault"))
    resource.prlimit(hub.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    await until(lambda: listener.heard("insension/mila/alert", kind="fault", status="resolved"))


async def test_a_damaged_database_is_set_aside_and_care_goes_on(hub, listener):
    hub.write("mila", RULES % "Mila")
    (hub.folder / "data").mkdir()
    (hub.folder / "data/hub.db").write_bytes(b"not a database" * 1000)
    await hub.start()
    await listener.send("insension/mila/signals", SCREAM)
    await until(lambda: listener.heard("insension/mila/alert", kind="urgent"))
    assert [file.read_bytes()[:14] for file in hub.folder.glob("data/damaged-*hub.db")] == [b"not a database"]


async def test_a_second_hub_on_the_same_data_is_refused(hub):
    await hub.start()
    second = await run("run", "--config", hub.config)
    assert second.returncode == 1
    assert "in use by another hub" in second.stderr


async def test_a_recording_of_live_traffic_replays_to_the_same_alert(hub, listener):
    hub.write("mila", RULES % "Mila")
    async with listener.showing("mila", {"scream": 0.9}):
        recording = await run("record", "--config", hub.config, "--for", "2s")
    replayed = await run("replay", "--rules", hub.rules, "-", input=recording.stdout)
    payloads = [line["payload"] for line in map(json.loads, replayed.stdout.splitlines()) if "topic" in line]
    assert [payload["kind"] for payload in payloads if isinstance(payload, dict) and "to" in payload] == ["urgent"]


async def test_the_embedded_broker_needs_its_password_and_the_hub_stops_cleanly(tmp_path):
    port = free_port()
    hub = Hub(tmp_path, mqtt={"port": port})
    hub.write("mila", RULES % "Mila")
    await hub.start()
    try:
        for login in ({}, {"username": "insension", "password": "guess"}):
            with pytest.raises(aiomqtt.MqttError):
                await Listener(port, timeout=2, **login).__aenter__()
        password = tmp_path / "data/broker-password"
        assert password.stat().st_mode & 0o077 == 0
        async with Listener(port, username="insension", password=password.read_text()) as mqtt:
            await mqtt.send("insension/mila/signals", SCREAM)
            await until(lambda: mqtt.heard("insension/mila/alert", kind="urgent"))
    finally:
        assert await hub.stop() == 0
    assert "Traceback" not in hub.log


async def test_the_demo_notices_tries_learns_and_calls(tmp_path):
    demo = await run("demo", "--fast", cwd=tmp_path)
    assert (demo.returncode, demo.stderr) == (0, "")
    said = " ".join(demo.stdout.split())
    for step in ("may be uncomfortable", "tries Favourite song", "did not help", "calls Sam", "similar", "next Alex"):
        assert step in said


async def test_a_label_is_kept_fitted_in_a_process_and_outlives_a_crash_of_either(hub, listener):
    async def shows(signals, state):
        listener.messages.clear()
        async with listener.showing("mila", signals):
            await until(lambda: listener.heard("insension/mila/state", state=state))

    hub.write("mila", "name: Mila")
    await hub.start()
    for label, rub in (("neutral", 0), ("displeasure", 1)):
        async with listener.showing("mila", {"rub": rub}):
            await asyncio.sleep(2.2)
            await listener.send("insension/mila/feedback", {"label": label, "from": -2})
            await until(lambda: listener.heard("insension/mila/taught", label=label, status="kept"))  # noqa: B023
        for worker in await until(psutil.Process(hub.process.pid).children):
            if "resource_tracker" not in " ".join(worker.cmdline()):
                worker.kill()
    await shows({"rub": 1}, "displeasure")
    workers = psutil.Process(hub.process.pid).children()
    await hub.stop(kill=True)
    await until(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))
    await hub.start()
    await shows({"rub": 1}, "displeasure")


async def test_two_hubs_with_one_resident_say_so_and_both_still_call(hub, broker, listener, tmp_path):
    other = Hub(tmp_path / "other", mqtt={"host": "127.0.0.1", "port": broker.port})
    try:
        for each in (hub, other):
            each.write("mila", RULES % "Mila")
            await each.start()
        await until(lambda: all("another hub" in each.log for each in (hub, other)))
        await listener.send("insension/mila/signals", SCREAM)
        await until(lambda: len(listener.heard("insension/mila/alert", kind="urgent")) == 2)
        assert "Two hubs" in listener.heard("insension/mila/alert", kind="fault")[0]["message"]
    finally:
        await other.stop()


@given(
    st.floats(0, 1),
    st.sampled_from(["loud_scream", "Loud Scream", "LOUD-SCREAM"]),
    st.sampled_from([None, 1]),
    st.booleans(),
)
def test_shedding_never_drops_a_frame_with_an_urgent_sign(strength, name, indent, listed):
    shedder = Shedder()
    shedder.watch({"mila": rules("passport: [{when: loud scream, means: displeasure, urgent: true}]")})
    shedder.shedding, topic = True, "insension/mila/signals"
    assert [shedder.drops(topic, b'{"signals": {"loud_scream": 0.1}}', 1) for _ in range(2)] == [False, True]
    frame = json.dumps({"signals": [name] if listed else {"smile": 0, name: strength}}, indent=indent).encode()
    assert not (shedder.drops(topic, frame, 1) and (listed or strength >= 0.5))


def test_shedding_silences_no_source_and_stretches_a_scream_but_no_stray_frame():
    shedder, topic = Shedder(), "insension/mila/signals"
    shedder.watch({"mila": rules()})
    shedder.shedding = True
    frames = [("camera", 0), ("camera", 0), ("microphone", 0), ("camera", 1), ("camera", 0), ("camera", 0)]
    frames += [("camera", 1), ("camera", 1), ("camera", 0)]
    sent = (json.dumps({"source": source, "signals": {"scream": scream}}).encode() for source, scream in frames)
    assert [shedder.drops(topic, payload, 100.0) for payload in sent] == [
        False,
        True,
        False,
        False,
        False,
        True,
        False,
        False,
        True,
    ]
