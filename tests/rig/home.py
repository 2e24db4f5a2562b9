"""A real Home Assistant Core with its demo devices, two phones, and a stand-in for the push relay."""

import contextlib
import json
import os
import secrets
import shutil
import socket
from pathlib import Path

import aiohttp
from aiohttp import web

from tests.rig.servers import Mosquitto, Process, free_port, need, until

CONFIGURATION = """
homeassistant: {name: Test, latitude: 1, longitude: 1, time_zone: UTC, country: GB, unit_system: %s}
logger: {default: warning}
demo:
mobile_app:
input_boolean: {chime: , woken: }
scene:
  - {name: Cosy, entities: {light.office_rgbw_lights: {state: "on", brightness: 40}, switch.ac: "on"}}
script:
  chime:
    sequence: [{action: input_boolean.turn_on, target: {entity_id: input_boolean.chime}}, {delay: 600}]
  wake:
    sequence: [{action: input_boolean.turn_on, target: {entity_id: input_boolean.woken}}]
"""


class Home(Process):
    def __init__(self, folder, units="metric", more=""):
        venv = os.environ.get("HOME_ASSISTANT_VENV")
        need(venv, "needs Home Assistant Core in HOME_ASSISTANT_VENV; .ci/run sets it up")
        alone = [name for _, name in socket.if_nameindex()] == ["lo"]
        need(alone, "Home Assistant runs only on a network of loopback alone; .ci/run makes one")
        super().__init__(folder, "hass", Path(venv, "bin/hass"), "--skip-pip", "-c", folder)
        self.port, self.relay_port = free_port(), free_port()
        self.url, self.token = f"http://127.0.0.1:{self.port}", None
        self.broker = Mosquitto(folder)
        self.pushes, self.webhooks, self.relay_status = [], {}, 201
        (folder / "configuration.yaml").write_text(CONFIGURATION % units + more)
        (folder / "automations.yaml").write_text("[]")
        (folder / ".storage").mkdir()
        # Stored, these keep Core on loopback and away from the internet. In YAML, `http:` would be only a trial.
        disabled = {"domain": "marketplace", "version": 1, "source": "system", "data": {}, "disabled_by": "user"}
        for key, version, data in (
            ("http", 1, {"server_host": ["127.0.0.1"], "server_port": self.port}),
            ("core.network", 1, {"configured_adapters": ["lo"]}),
            ("onboarding", 4, {"done": ["core_config", "analytics", "integration"]}),
            ("core.config_entries", 1, {"entries": [{"entry_id": "off", "title": "Off", **disabled}]}),
        ):
            (folder / ".storage" / key).write_text(json.dumps({"key": key, "version": version, "data": data}))

    @property
    def settings(self):
        broker = {"host": "127.0.0.1", "port": self.broker.port}
        return {"mqtt": broker, "home_assistant": {"url": self.url, "token": self.token}}

    @contextlib.asynccontextmanager
    async def running(self):
        async with contextlib.AsyncExitStack() as stack:
            self.http = await stack.enter_async_context(aiohttp.ClientSession())
            relay = web.ServerRunner(web.Server(self._relay))
            await relay.setup()
            for cleanup in (relay.cleanup, self.broker.stop):
                stack.push_async_callback(cleanup)
            stack.push_async_callback(self.stop, kill=True)  # Its orderly stop takes seconds, and nothing is kept.
            await web.TCPSite(relay, "127.0.0.1", self.relay_port).start()
            await self.broker.start()
            await self.start()
            await self._add_mqtt()
            for phone, system in (("sam", "Android"), ("alex", "iOS")):
                await self._add_phone(phone, system)
            yield self

    async def start(self):
        async def ready():
            return (await self.api("config"))["state"] == "RUNNING"

        self.spawn()
        if self.token is None:
            await until(lambda: self.api("onboarding"), 90)
            await self._onboard()
        await until(ready, 90)

    async def api(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        method = "GET" if body is None else "POST"
        async with self.http.request(method, f"{self.url}/api/{path}", json=body, headers=headers) as reply:
            reply.raise_for_status()
            return json.loads(await reply.text() or "null")

    async def command(self, kind, **fields):
        async with self.http.ws_connect(f"{self.url}/api/websocket") as ws:
            for message in ({"type": "auth", "access_token": self.token}, {"id": 1, "type": kind, **fields}):
                await ws.receive_json()
                await ws.send_json(message)
            reply = await ws.receive_json()
        assert reply["success"], reply
        return reply["result"]

    async def do(self, action, entity, **data):
        await self.api(f"services/{action.replace('.', '/')}", {"entity_id": entity, **data})

    async def automate(self, automation):
        with (self.folder / "configuration.yaml").open("a") as file:
            file.write(f"automation: {json.dumps([automation])}\n")
        await self.api("services/automation/reload", {})

    async def warn_when_offline(self, sensor):
        """Set up the hub's blueprint, to call Sam after a second."""
        shutil.copytree(Path(__file__).parents[2] / "blueprints", self.folder / "blueprints/automation/insension")
        inputs = {"state_sensor": sensor, "notify": "notify.mobile_app_sam", "patience": {"seconds": 1}}
        await self.automate({"use_blueprint": {"path": "insension/hub_offline.yaml", "input": inputs}})

    async def wait_for(self, entity, state=None, within=20, **attributes):
        async def so():
            found = await self.api(f"states/{entity}")
            return state in (None, found["state"]) and attributes.items() <= found["attributes"].items() and found

        try:
            return await until(so, within)
        except AssertionError:
            found = await self.api(f"states/{entity}")
            raise AssertionError(f"{entity} is not {state} {attributes}, but {found}") from None

    def spoken_to(self, phone):
        return [push["data"] for push in self.pushes if push["push_token"] == phone and push["message"] == "TTS"]

    def sent_to(self, phone, *, clearing=False):
        mine = [push for push in self.pushes if push["push_token"] == phone and push["message"] != "TTS"]
        return [push for push in mine if (push["message"] == "clear_notification") == clearing]

    async def tap(self, phone, push, title):
        """As an iPhone reports it: nothing comes back but the action."""
        action = next(button["action"] for button in push["data"]["actions"] if button["title"] == title)
        await self.fire(phone, action)

    async def fire(self, phone, action):
        event = {"event_type": "mobile_app_notification_action", "event_data": {"action": action}}
        await self.api(f"webhook/{self.webhooks[phone]}", {"type": "fire_event", "data": event})

    async def _relay(self, request):
        self.pushes.append(await request.json())
        return web.json_response({}, status=self.relay_status)

    async def _onboard(self):
        client = {"client_id": f"{self.url}/"}
        owner = {"name": "Owner", "username": "owner", "password": secrets.token_hex(), "language": "en"}
        code = (await self.api("onboarding/users", owner | client))["auth_code"]
        form = {"grant_type": "authorization_code", "code": code, **client}
        async with self.http.post(f"{self.url}/auth/token", data=form) as reply:
            self.token = (await reply.json())["access_token"]
        self.token = await self.command("auth/long_lived_access_token", client_name="tests", lifespan=1)

    async def _add_mqtt(self):
        flow = await self.api("config/config_entries/flow", {"handler": "mqtt"})
        other = {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"}
        form = {"broker": "127.0.0.1", "port": self.broker.port, "protocol": "5", "other_settings": other}
        assert (await self.api(f"config/config_entries/flow/{flow['flow_id']}", form))["type"] == "create_entry"

    async def _add_phone(self, name, system):
        async def has_action():
            return any(f"mobile_app_{name}" in domain["services"] for domain in await self.api("services"))

        phone = dict.fromkeys(("app_id", "app_name", "app_version", "manufacturer", "model", "os_version"), "1")
        phone |= {"device_id": name, "device_name": name, "os_name": system, "supports_encryption": False}
        phone["manufacturer"] = "Apple" if system == "iOS" else "Google"
        phone["app_data"] = {"push_token": name, "push_url": f"http://127.0.0.1:{self.relay_port}/"}
        self.webhooks[name] = (await self.api("mobile_app/registrations", phone))["webhook_id"]
        await until(has_action)
