"""The link to Home Assistant. Calls go over REST and the websocket only listens: sharing it would hang both."""

import asyncio
import logging
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http import HTTPMethod
from typing import Any, Protocol

from homeassistant_api import AsyncClient, AsyncWebsocketClient, errors
from niquests import AsyncSession
from niquests.exceptions import RequestException

from insension_hub.daemon.link import Link, RefusedError, UnreachableError
from insension_hub.messages.events import LAST_VOLUME, EntityState
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.rules.settings import HomeAssistant

TIMEOUT_S = 15
"""Longer than the ten seconds that Home Assistant waits for the push relay."""
SILENCE_S = 25
"""The heartbeat comes every ten seconds, so this much silence is a dead link."""
READ_AGAIN_S = 60
"""A sensor that repeats its value fires no event, so its age is known only by asking."""
HISTORY_DAYS, HISTORY_TIMEOUT_S = 30, 3
_PARALLEL_CALLS = 32
_WELL_FORMED = re.compile(r"(?!.*__)(?!_)\w+(?<!_)\.(?!_)\w+(?<!_)")
"""One name of another form would have Home Assistant refuse the whole subscription."""
_ANDROID_PHONES = """
{% for phone in integration_entities('mobile_app') | map('device_id') | select | unique %}
{% if (device_attr(phone, 'manufacturer') ~ device_attr(phone, 'model')) is not search('apple|iphone|ipad', true) %}
notify.{{ ('mobile_app_' ~ device_attr(phone, 'name')) | slugify }}
{% endif %}{% endfor %}"""
_MEASURING = ("sensor.", "binary_sensor.", "number.", "climate.", "weather.")

logging.getLogger("homeassistant_api").setLevel(logging.WARNING)


class Listener(Protocol):
    def entity_changed(self, event: EntityState) -> None: ...

    def button_pressed(self, action: str, reply: str) -> None: ...

    def home_described(self, config: dict[str, Any]) -> None: ...


def rest_client(settings: HomeAssistant) -> AsyncClient:
    session = AsyncSession(pool_maxsize=_PARALLEL_CALLS, timeout=TIMEOUT_S)
    return AsyncClient(f"{settings.url}/api", settings.token.get_secret_value(), session=session)


async def actions(rest: AsyncClient) -> frozenset[str]:
    return frozenset(f"{each['domain']}.{name}" for each in await rest.request("services") for name in each["services"])


def is_refusal(error: BaseException) -> bool:
    return isinstance(error, errors.UnauthorizedError) or bool(
        re.search("unauthorized|auth_invalid|invalid access", str(error).lower())
    )


def explain(error: BaseException) -> Phrase:
    if "unauthorized" in str(error).lower() and not isinstance(error, errors.UnauthorizedError):
        return phrase("the token is not an administrator's, and only those may hear answers from phones")
    if is_refusal(error):
        return phrase("it refused the token. Make a long-lived access token in an administrator's profile")
    return phrase("{error}. Check that it runs, and `home_assistant.url`", error=type(error).__name__)


class HomeAssistantLink(Link):
    def __init__(self, settings: HomeAssistant, listener: Listener) -> None:
        super().__init__(f"Home Assistant at {settings.url}")
        self.rest = rest_client(settings)
        self._settings, self._listener = settings, listener
        self._entities: set[str] = set()
        self._looked_up: set[str] = set()
        self._outdated = asyncio.Event()
        self._running = self._wants_all = False

    def read_all_again(self) -> None:
        """At the next heartbeat. New rules may name an entity that is already followed for someone else."""
        self._wants_all = True

    def follow(self, entities: Iterable[str]) -> None:
        if (wanted := set(entities)) != self._entities:
            self._entities = wanted
            self._outdated.set()

    async def close(self) -> None:
        await self.rest.__aexit__(None, None, None)

    async def command(self, kind: str, /, **fields: Any) -> Any:
        """On a websocket of its own."""
        url, token = self._settings.websocket, self._settings.token.get_secret_value()
        async with asyncio.timeout(TIMEOUT_S), AsyncWebsocketClient(url, token) as socket:
            return (await socket.recv_result(await socket.send(kind, **fields))).result

    async def android_phones(self) -> list[str]:
        """Their notify actions. Home Assistant tells a phone's maker, and not its system."""
        async with asyncio.timeout(TIMEOUT_S):
            return (await self.rest.get_rendered_template(_ANDROID_PHONES)).split()

    async def call(self, action: str, data: dict[str, Any]) -> None:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await self.rest.request(f"services/{action.replace('.', '/')}", method=HTTPMethod.POST, json=data)
        except errors.UnauthorizedError as error:
            # The websocket may outlive a token that has been withdrawn. Logging in again shows it.
            self._outdated.set()
            raise UnreachableError from error
        except (RequestException, OSError, errors.RequestTimeoutError) as error:
            raise UnreachableError from error
        except errors.HomeassistantAPIError as error:
            # Actions are missing while Home Assistant starts, and the Supervisor answers 502 while it is down.
            if not self._running or re.search("status code 50[234]", str(error)):
                raise UnreachableError from error
            raise RefusedError(phrase("Home Assistant refused {action}", action=action)) from error

    async def _session(self) -> None:
        self._outdated.clear()
        entities = sorted(self._entities)
        followed = [entity for entity in entities if _WELL_FORMED.fullmatch(entity)]
        triggers: list[dict[str, Any]] = [
            {"platform": "time_pattern", "seconds": "/10"},
            {"platform": "event", "event_type": ["mobile_app_notification_action", "homeassistant_started"]},
            *([{"platform": "state", "entity_id": followed}] if followed else []),
        ]
        url, token = self._settings.websocket, self._settings.token.get_secret_value()
        async with (
            asyncio.timeout(SILENCE_S) as patience,
            AsyncSession() as session,
            AsyncWebsocketClient(url, token, session=session) as socket,
            asyncio.TaskGroup() as tasks,
        ):
            subscription = await socket.send("subscribe_trigger", trigger=triggers)
            await socket.recv_result(subscription)
            await self._read(entities)
            self._established()
            listening = tasks.create_task(self._listen(socket, subscription, entities, patience))
            await self._outdated.wait()
            listening.cancel()

    async def _listen(
        self, socket: AsyncWebsocketClient, subscription: int, entities: list[str], patience: asyncio.Timeout
    ) -> None:
        read_at = time.monotonic()
        while True:
            patience.reschedule(asyncio.get_running_loop().time() + SILENCE_S)
            fired: Any = (await socket.recv_event(subscription)).event
            trigger = fired.variables["trigger"]
            if trigger["platform"] == "state":
                state = trigger.get("to_state") or {"state": "unavailable", "attributes": {}}
                event = EntityState(trigger["entity_id"], state["state"], state["attributes"], resync=not self._running)
                self._listener.entity_changed(event)
            elif trigger["platform"] == "event" and "action" in (data := trigger["event"]["data"]):
                self._listener.button_pressed(str(data["action"]), str(data.get("reply_text") or ""))
            elif (whole := self._wants_all or not self._running) or time.monotonic() - read_at > READ_AGAIN_S:
                self._wants_all = False
                await self._read([name for name in entities if whole or name.startswith(_MEASURING)])
                read_at = time.monotonic()

    async def _read(self, entities: list[str]) -> None:
        config = await self.rest.get_config()
        self._running = config.get("state") == "RUNNING"
        self._listener.home_described(config)
        for entity in entities:
            try:
                state = await self.rest.get_state(entity_id=entity)
            except errors.EndpointNotFoundError:
                self._listener.entity_changed(EntityState(entity, "unavailable", resync=True))
                continue
            reported = state.last_reported or state.last_updated
            age = max(0.0, time.time() - reported.timestamp()) if reported else 0.0
            attributes = dict(state.attributes)
            if entity.startswith("media_player.") and "volume_level" not in attributes:
                attributes[LAST_VOLUME] = await self._last_volume(entity)
            self._listener.entity_changed(EntityState(entity, state.state, attributes, age, resync=True))

    async def _last_volume(self, entity: str) -> float | None:
        """It is asked once. From then on the hub sees each change."""
        if entity in self._looked_up:
            return None
        self._looked_up.add(entity)
        now, span = datetime.now(UTC), timedelta(HISTORY_DAYS)
        wanted = {"filter_entity_id": entity, "end_time": now.isoformat(), "significant_changes_only": "0"}
        with suppress(errors.HomeassistantAPIError, TimeoutError):
            async with asyncio.timeout(HISTORY_TIMEOUT_S):
                found = await self.rest.request(f"history/period/{(now - span).isoformat()}", params=wanted)
            volumes = (state["attributes"].get("volume_level") for states in found for state in reversed(states))
            return next((volume for volume in volumes if volume is not None), None)
        return None

    def _explain(self, error: BaseException) -> Phrase:
        self._running, self.is_refused = False, is_refusal(error)
        return explain(error)
