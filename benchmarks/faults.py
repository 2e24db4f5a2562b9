"""Seeded faults, with real Mosquitto, Home Assistant and RTSP: python -m benchmarks.faults [KILLS] [SEED]

It fails unless every alert that the hub announced reaches a phone, the light ends up off, and every label that the hub
confirmed is still stored.
"""

import asyncio
import contextlib
import json
import random
import resource
import signal
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import aiomqtt
import psutil

from insension_hub.care.evidence import URGENT_FOR_S
from insension_hub.storage.store import Store
from tests.rig.cameras import RtspCamera
from tests.rig.home import Home
from tests.rig.servers import Hub, Listener, until

RULES = """
name: %s
autonomy: act
passport: [{when: cry, means: displeasure, certainty: always}, {when: scream, means: displeasure, urgent: true}]
responses:
  lamp: {action: light.turn_on, entity: light.bed_light, lasts: 1s, cool_down: 0s, runs_per_day: 1000, autonomy: %s}
carers: [{name: Sam, notify: mobile_app_sam}, {name: Alex, notify: mobile_app_alex}]
timing: {dwell: 0s, calm_for: 0.2s, try_for: 1s, escalate_after: 3s, leave_alone: 0s}
"""
WATCHED = ("ida", "joe", "kim")
WITH_A_CAMERA = """
name: %s
passport: [{when: cry, means: displeasure, urgent: true}, {when: smile, means: pleasure}]
cameras: {bed: {source: %s, sound: true}}
carers: [{name: Sam, notify: mobile_app_sam}]
"""
CLOCK = """
import os, pathlib, time
real, file = time.time, pathlib.Path(os.environ["CLOCK_FILE"])
time.time = lambda: real() + float(file.read_text() or 0)
from insension_hub.cli import main
if __name__ == "__main__":
    main()
"""


class Run:
    def __init__(self, folder, home, camera, seed):
        self.home, self.chance, self.hub = home, random.Random(seed), Hub(folder / "hub", **home.settings)
        self.hub.write("mila", RULES % ("Mila", "act"))
        self.hub.write("ben", RULES % ("Ben", "observe"))
        self.camera = camera
        for name in WATCHED:
            self.hub.write(name, WITH_A_CAMERA % (name, json.dumps(camera.url)))
        (folder / "clock.py").write_text(CLOCK)
        self.clock = folder / "offset"
        self.clock.write_text("0")
        self.hub.argv, self.hub.env = (
            (sys.executable, folder / "clock.py", *self.hub.argv[3:]),
            {"CLOCK_FILE": str(self.clock)},
        )
        self.announced, self.confirmed, self.count, self.started = set(), set(), 0, 0
        self.screams_until = 0.0

    @contextlib.asynccontextmanager
    async def life(self):
        """Mila cries now and then, and a carer labels. What the hub says is noted."""
        async with Listener(self.home.broker.port, "insension/#") as self.mqtt:

            async def go_on():
                with contextlib.suppress(aiomqtt.MqttError):
                    while True:
                        self.count += 1
                        await self.show("mila", cry=self.count % 12 < 4, scream=0)
                        await self.show("ben", cry=0, scream=time.monotonic() < self.screams_until)
                        if self.count % 7 == 0:
                            await self.mqtt.send("insension/mila/feedback", {"label": "neutral", "id": str(self.count)})
                        await asyncio.sleep(0.1)

            living = asyncio.create_task(go_on())
            yield
            living.cancel()
        self.announced |= {alert["id"] for alert in self.mqtt.heard("insension/ben/alert", kind="urgent")}
        self.confirmed |= {label["id"] for label in self.mqtt.heard("insension/mila/taught", status="kept")}
        self.started += len(self.mqtt.heard("insension/mila/command", status="started"))

    async def show(self, resident, **signals):
        await self.mqtt.send(f"insension/{resident}/signals", {"source": "camera", "signals": signals})

    async def scream(self):
        """The last scream is over, and closed by a carer, so that this one is a new alert."""
        await asyncio.sleep(max(0, self.screams_until - time.monotonic()) + 0.3)
        await self.mqtt.send("insension/ben/feedback", {"alert": "open", "answer": "resolved"})
        await asyncio.sleep(0.5)
        self.screams_until = time.monotonic() + 2 * URGENT_FOR_S
        await self.show("ben", scream=1)
        await asyncio.sleep(URGENT_FOR_S)

    def pushed(self):
        return {
            push["data"]["tag"].removeprefix("insension-")
            for push in self.home.pushes
            if "Urgent" in push.get("title", "")
        }

    async def calls_for_help(self, fault):
        """Whatever has just happened, earlier alerts arrive, and so does a new one."""
        await until(lambda: self.announced <= self.pushed(), 60)
        async with self.life():
            before = self.pushed()
            await self.scream()
            await until(lambda: self.pushed() - before, 60)
        print(f"ok: {fault}", flush=True)

    async def kills(self, count):
        for _ in range(count):
            async with self.life():
                await self.scream()
                await asyncio.sleep(self.chance.choice([0.002, 0.02, 0.2, 1.5]) * self.chance.random())
                await self.hub.stop(kill=True)
                await self.hub.start()
            await until(lambda: self.announced <= self.pushed(), 30)
        await self.calls_for_help(f"{count} kills")

    async def restarts(self):
        for server, link in ((self.home.broker, "the MQTT broker"), (self.home, "Home Assistant")):
            async with self.life():
                await self.scream()
                await asyncio.sleep(0.01)
                before = self.hub.connections(link)
                await server.stop()
                await server.start()
            await until(lambda: self.hub.connections(link) > before, 60)  # noqa: B023
            await self.calls_for_help(f"a restart of {link}")

    async def silences(self):
        for server, link in ((self.home.broker, "the MQTT broker"), (self.home, "Home Assistant")):
            before, lost = self.hub.connections(link), self.hub.log.count(f"No link to {link}")
            server.process.send_signal(signal.SIGSTOP)
            await until(lambda: self.hub.log.count(f"No link to {link}") > lost, 90)  # noqa: B023
            server.process.send_signal(signal.SIGCONT)
            await until(lambda: self.hub.connections(link) > before, 60)  # noqa: B023
            await self.calls_for_help(f"a silent link to {link}")

    async def failing_relay(self):
        """Home Assistant reports success all the same, so only the escalation's timer can mend it."""
        self.home.relay_status = 500
        await self.calls_for_help("a failing relay")
        self.home.relay_status, before = 201, len(self.home.pushes)
        await until(lambda: any("Urgent" in push.get("title", "") for push in self.home.pushes[before:]), 30)

    async def full_disk(self):
        resource.prlimit(self.hub.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        await self.calls_for_help("a full disk")
        resource.prlimit(self.hub.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    async def clock_jumps(self):
        for offset in (7200, -86_400, 0):
            self.clock.with_name("next").write_text(str(offset))
            self.clock.with_name("next").replace(self.clock)
            await asyncio.sleep(1.5)
            await self.calls_for_help(f"the clock set to {offset:+} s")

    async def dead_fitter(self):
        async with self.life():
            for child in await until(psutil.Process(self.hub.process.pid).children):
                child.kill()
            before = self.hub.log.count("models fitted")
            await until(lambda: self.hub.log.count("models fitted") > before + 1, 60)
        await self.calls_for_help("a dead fitting process")

    async def cameras(self):
        """After each fault all three are seen again, and a real cry from each reaches a phone."""

        def processes():
            """The one that forks the others, the one that runs the networks, and the cameras' own."""
            family = psutil.Process(self.hub.process.pid).children(recursive=True)
            return sorted(
                (each for each in family if "insension_hub.perception" in each.cmdline()), key=lambda p: p.pid
            )

        async def reboot():
            await self.camera.sender.stop(kill=True)
            await asyncio.sleep(5)
            self.camera.sender.spawn()

        await self.cameras_call("the faults so far")
        for fault, place, sent in (
            ("a camera's process killed", -1, signal.SIGKILL),
            ("the networks' process hung", 1, signal.SIGSTOP),
            ("the cameras' parent killed", 0, signal.SIGKILL),
            ("a camera's process hung", -1, signal.SIGSTOP),
        ):
            (struck := processes()[place]).send_signal(sent)
            await self.cameras_call(fault)
            with contextlib.suppress(psutil.NoSuchProcess):
                struck.kill()
        await reboot()
        await self.cameras_call("a camera's reboot")

    async def cameras_call(self, fault):
        async with Listener(self.home.broker.port, "insension/#") as mqtt:

            def all_show(sign):
                heard = (
                    [said.get("signals", {}) for said in mqtt.heard(f"insension/{name}/signals")] for name in WATCHED
                )
                return all(any(sign in signs for signs in each) for each in heard)

            began = time.monotonic()
            await asyncio.sleep(2)
            mqtt.messages.clear()
            await until(lambda: all_show("smile") and all_show("cry"), 90)
            back, before = time.monotonic() - began, self.pushed()
            self.camera.cry_switch.touch()
            await until(lambda: {*WATCHED} <= {tag.partition("-")[0] for tag in self.pushed() - before}, 60)
            self.camera.cry_switch.unlink()
            await asyncio.sleep(8)
            for name in WATCHED:
                await mqtt.send(f"insension/{name}/feedback", {"alert": "open", "answer": "resolved"}, qos=1)
        print(f"ok: cameras after {fault}, back within {back:.0f} s", flush=True)

    async def second_hub(self):
        other = Hub(self.hub.folder.with_name("other"), **self.home.settings)
        other.write("mila", RULES % ("Mila", "act"))
        await other.start()
        await self.calls_for_help("two hubs with one resident")
        await asyncio.sleep(4)
        await other.stop()
        assert "another hub" in other.log

    async def finish(self):
        await asyncio.sleep(5)
        await self.home.wait_for("light.bed_light", "off")
        await self.hub.stop()
        with closing(Store(self.hub.folder / "data")) as store:
            assert self.confirmed <= {label.id for label in store.labels.of("mila")}
        print(
            json.dumps({"urgent alerts": len(self.announced), "responses": self.started, "labels": len(self.confirmed)})
        )
        database = self.hub.folder / "data/hub.db"
        database.write_bytes(self.chance.randbytes(database.stat().st_size))
        await self.hub.start()
        self.home.pushes.clear()
        self.announced.clear()
        await self.calls_for_help("a damaged database")


async def main(kills=100, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        async with (
            Home(Path(folder, "home")).running() as home,
            RtspCamera(Path(folder, "camera"), sound=True).running() as camera,
        ):
            run = Run(Path(folder), home, camera, seed)
            try:
                await run.hub.start()
                await run.kills(kills)
                for fault in (
                    run.restarts,
                    run.silences,
                    run.failing_relay,
                    run.full_disk,
                    run.clock_jumps,
                    run.dead_fitter,
                    run.cameras,
                    run.second_hub,
                    run.finish,
                ):
                    await fault()
            except AssertionError:
                print(run.hub.log[-3000:])
                raise
            finally:
                await run.hub.stop()


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
