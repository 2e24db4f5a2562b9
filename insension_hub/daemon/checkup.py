"""Checking the rules against the real broker and Home Assistant."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, Literal, NamedTuple

import aiomqtt
from homeassistant_api import AsyncWebsocketClient
from homeassistant_api.errors import HomeassistantAPIError

from insension_hub.daemon import home_assistant, mqtt, watchers
from insension_hub.errors import NO_CAMERA_EXTRA, HubError
from insension_hub.messages import wire
from insension_hub.messages.effects import PREFIX
from insension_hub.messages.events import EntityState, Signals
from insension_hub.messages.phrases import Phrase
from insension_hub.room import abilities, devices
from insension_hub.rules.job import Job
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import NEEDS_MOSQUITTO, HomeAssistant, Settings
from insension_hub.rules.values import suggest

SEE_IT_RUN_S = 4.0
FEWEST_PICTURES = 3


class Finding(NamedTuple):
    level: Literal["ok", "warning", "error"]
    text: str


async def examine(settings: Settings, rules: dict[str, Rules], listen: float) -> list[Finding]:
    jobs = watchers.jobs(settings, settings.mqtt, rules, lambda source: not source.remote)
    cameras = (asyncio.to_thread(_camera, job) for job in jobs)
    found = await asyncio.gather(_broker(settings, rules, listen), _home(settings.home_assistant, rules), *cameras)
    return [finding for findings in found for finding in findings]


def _camera(job: Job) -> list[Finding]:
    """Opening a stream proves little, so it is read for a few seconds."""
    try:
        from insension_hub.perception import opening
        from insension_hub.perception.pictures import Picture

        pictures = sounds = 0
        with closing(opening.open_feed(job)) as feed:
            until = time.monotonic() + SEE_IT_RUN_S
            for given in feed:
                pictures, sounds = pictures + isinstance(given, Picture), sounds + (not isinstance(given, Picture))
                if time.monotonic() > until or (opening.is_recording(job) and given.t > SEE_IT_RUN_S):
                    break
    except ImportError:
        return [Finding("error", NO_CAMERA_EXTRA)]
    except HubError as error:
        return [Finding("error", f"{job.resident}: {job.name}: {error}")]
    if job.camera and pictures < (1 if feed.may_end else FEWEST_PICTURES):
        return [Finding("error", f"{job.resident}: {job.name}: only {pictures} pictures came. Check the camera")]
    if job.microphone and not sounds:
        return [Finding("error", f"{job.resident}: {job.name}: {opening.why_no_sound(job)}")]
    heard = "with sound" if sounds else "with no sound"
    return [Finding("ok", f"{job.resident}: opened {job.name}" + (f", {heard}" if job.camera else ""))]


async def _broker(settings: Settings, rules: dict[str, Rules], listen: float) -> list[Finding]:
    if settings.lacks_a_broker:
        return [Finding("error", str(NEEDS_MOSQUITTO))]
    name = "the broker"
    heard: dict[str, set[str]] = {}
    try:
        address = await mqtt.find(settings)
        name += f" at {address.host}:{address.port_in_use}"
        async with mqtt.client(address) as client:
            await client.subscribe(f"{PREFIX}/+/signals")
            with suppress(TimeoutError):
                async with asyncio.timeout(listen):
                    async for message in client.messages:
                        with suppress(wire.BadPayloadError):
                            event = wire.parse("signals", wire.decode(message.payload), 0, lambda _: None)
                            if isinstance(event, Signals) and not message.retain:
                                heard.setdefault(message.topic.value.split("/")[1], set()).update(event.signs)
    except (aiomqtt.MqttError, HubError) as error:
        if settings.embeds_broker:
            return [
                Finding(
                    "warning", "The embedded broker starts with the hub, so signs can be checked only while it runs"
                )
            ]
        return [Finding("error", f"Cannot use {name}: {mqtt.explain(error)}")]
    findings = [Finding("ok", f"Reached {name}")]
    for resident, hers in rules.items():
        if missing := [sign for sign in hers.signs if sign not in heard.get(resident, ())]:
            where = f"{PREFIX}/{resident}/signals"
            findings.append(
                Finding("warning", f"{resident}: in {listen:g} s no source reported {', '.join(missing)} on {where}")
            )
    return findings


async def _home(settings: HomeAssistant | None, rules: dict[str, Rules]) -> list[Finding]:
    if settings is None:
        level: Any = "error" if any(hers.entities or hers.carers for hers in rules.values()) else "warning"
        return [
            Finding(level, "No phone or entity can be reached. Set `home_assistant.url` and `home_assistant.token`")
        ]
    try:
        async with asyncio.timeout(home_assistant.TIMEOUT_S), home_assistant.rest_client(settings) as rest:
            states = {state["entity_id"]: state for state in await rest.request("states")}
            actions = await home_assistant.actions(rest)
            async with AsyncWebsocketClient(settings.websocket, settings.token.get_secret_value()) as socket:
                await socket.recv_result(
                    await socket.send("subscribe_events", event_type="mobile_app_notification_action")
                )
    except (HomeassistantAPIError, OSError) as error:
        return [Finding("error", f"Cannot use Home Assistant at {settings.url}: {home_assistant.explain(error)}")]
    found = [finding for resident, hers in rules.items() for finding in _resident(resident, hers, states, actions)]
    return [Finding("ok", f"Reached Home Assistant at {settings.url}"), *found]


def _resident(resident: str, rules: Rules, states: dict[str, Any], actions: frozenset[str]) -> Iterator[Finding]:
    def alike(name: str, names: Any) -> Phrase:
        return suggest(name, sorted(other for other in names if other.partition(".")[0] == name.partition(".")[0])[:50])

    def device_of(entity: str) -> devices.Device | None:
        state = states.get(entity)
        return devices.device(EntityState(entity, state["state"], state["attributes"])) if state else None

    named = (*(carer.rota for carer in rules.carers), *(response.voice for response in rules.responses.values()))
    for entity in sorted({*rules.entities, *filter(None, named)}):
        if (device := device_of(entity)) is None:
            yield Finding("error", f"{resident}: Home Assistant has no {entity}. {alike(entity, states)}")
        elif not device.available and entity in rules.entities:
            yield Finding("warning", f"{resident}: {entity} is unavailable. Check its power and its integration")
    for name, response in rules.responses.items():
        if (call := response.call) and (why := abilities.why_never_among(call, device_of)):
            yield Finding("error", f"{resident}: {name} will never run on {call.entity}: {why}")
    for carer in rules.carers:
        if carer.reached_by not in actions and carer.reached_by not in states:
            text = (
                f"{carer.name} cannot be called, as there is no {carer.reached_by}. {alike(carer.reached_by, actions)}"
            )
            yield Finding("error", f"{resident}: {text}")
