"""Real processes on loopback: Mosquitto and the hub."""

import asyncio
import contextlib
import inspect
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import aiohttp
import aiomqtt
import pytest

HUB = [sys.executable, "-m", "insension_hub"]
SHARED = Path(os.environ.get("INSENSION_SHARED", Path(__file__).parents[3] / "shared"))


def need(present, why):
    """A missing part fails in CI and skips elsewhere."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def shared(name):
    need((SHARED / name).exists(), f"needs the public data file {name}; see docs/development.md")
    return SHARED / name


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def until(probe, within=20):
    give_up = time.monotonic() + within
    while time.monotonic() < give_up:
        with contextlib.suppress(OSError, aiohttp.ClientError):
            found = probe()
            if found := await found if inspect.isawaitable(found) else found:
                return found
        await asyncio.sleep(0.05)
    raise AssertionError(f"not true within {within} s: {inspect.getsource(probe).strip()}")


class Process:
    def __init__(self, folder, name, *argv):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.argv, self.output = folder, argv, folder / f"{name}.log"
        self.process, self.env = None, {}

    @property
    def log(self):
        return self.output.read_text()

    def spawn(self):
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(self.argv, stdout=output, stderr=output, env=os.environ | self.env)

    async def stop(self, *, kill=False):
        if self.process is None:
            return None
        process, self.process = self.process, None
        process.kill() if kill else process.terminate()
        try:
            return await asyncio.to_thread(process.wait, 20)
        except subprocess.TimeoutExpired:
            process.kill()
            raise


class Mosquitto(Process):
    """It keeps nothing across a restart."""

    def __init__(self, folder, options="allow_anonymous true\n"):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        need(program, "needs Mosquitto: apt install mosquitto")
        super().__init__(folder, "mosquitto", program, "-c", folder / "mosquitto.conf")
        self.port = free_port()
        (folder / "mosquitto.conf").write_text(f"listener {self.port} 127.0.0.1\nset_tcp_nodelay true\n{options}")

    async def start(self):
        self.spawn()
        await until(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)


class Hub(Process):
    def __init__(self, folder, **settings):
        super().__init__(folder, "hub", *HUB, "run", "--config", folder / "hub.yaml")
        self.config, self.rules = folder / "hub.yaml", folder / "rules"
        self.rules.mkdir(exist_ok=True)
        self.page_port = free_port()
        self.config.write_text(json.dumps({**settings, "web": {"port": self.page_port, **settings.get("web", {})}}))
        self.links = ["the MQTT broker"] + ["Home Assistant"] * ("home_assistant" in settings)

    def write(self, resident, rules):
        (self.rules / f"{resident}.yaml").write_text(rules)

    def connections(self, link):
        return self.log.count(f"Connected to {link}") if self.output.exists() else 0

    async def start(self):
        before = {link: self.connections(link) for link in self.links}
        self.spawn()
        await until(lambda: all(self.connections(link) > count for link, count in before.items()), 40)


async def command(hub, *arguments, **options):
    """Run a command with this hub's settings."""
    argv = [*HUB, *arguments, "--config", hub.config]
    return await asyncio.to_thread(subprocess.run, argv, capture_output=True, text=True, timeout=150, **options)


class Listener:
    """Hears everything on a broker, and publishes to it."""

    def __init__(self, port, topic="#", **login):
        nodelay = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
        self.client, self.topic = aiomqtt.Client("127.0.0.1", port, socket_options=nodelay, **login), topic
        self.messages = []

    async def __aenter__(self):
        await self.client.__aenter__()
        await self.client.subscribe(self.topic)
        self.task = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *error):
        self.task.cancel()
        with contextlib.suppress(aiomqtt.MqttError):
            await self.client.__aexit__(None, None, None)

    async def _listen(self):
        with contextlib.suppress(aiomqtt.MqttError):
            async for message in self.client.messages:
                self.messages.append((message.topic.value, message.payload))

    def raw(self, topic):
        return [payload for each, payload in self.messages if each == topic]

    def heard(self, topic, **fields):
        payloads = [json.loads(payload) for payload in self.raw(topic) if payload]
        return [payload for payload in payloads if all(payload.get(key) == value for key, value in fields.items())]

    async def send(self, topic, payload, **options):
        await self.client.publish(topic, payload if isinstance(payload, bytes) else json.dumps(payload), **options)

    @contextlib.asynccontextmanager
    async def showing(self, resident, *frames):
        """Publish these signals in a loop, ten a second."""

        async def loop():
            with contextlib.suppress(aiomqtt.MqttError):
                while True:
                    for signals in frames:
                        await self.send(f"insension/{resident}/signals", {"source": "camera", "signals": signals})
                        await asyncio.sleep(0.1)

        task = asyncio.create_task(loop())
        try:
            yield
        finally:
            task.cancel()
