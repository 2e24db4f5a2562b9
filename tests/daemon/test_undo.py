"""Each allowed action, on each of Core's demo devices and on groups of them, leaves the device as it was."""

import asyncio
import contextlib
import json
import os
import random

import aiohttp
import pytest

from insension_hub.rules.responses import ACTIONS
from tests.rig.servers import Listener, until

SEED = int(os.environ.get("SEED", "0"))
GROUPS = """
history:
light:
  - {platform: group, name: Inner, entities: [light.bed_light, light.ceiling_lights]}
  - {platform: group, name: Outer, entities: [light.inner, light.office_rgbw_lights]}
switch: [{platform: group, name: Plugs, entities: [switch.ac, switch.decorative_lights]}]
fan: [{platform: group, name: Fans, entities: [fan.living_room_fan, fan.ceiling_fan]}]
"""
MEMBERS = {
    "light.outer": ["light.bed_light", "light.ceiling_lights", "light.office_rgbw_lights"],
    "switch.plugs": ["switch.ac", "switch.decorative_lights"],
    "fan.fans": ["fan.living_room_fan", "fan.ceiling_fan"],
}
DATA = {
    "light.turn_on": [{"brightness": 30}, {"color_temp_kelvin": 2700}, {"rgb_color": [255, 80, 0]}],
    "set_percentage": [{"percentage": 40}],
    "set_preset_mode": [{"preset_mode": "smart"}],
    "oscillate": [{"oscillating": True}],
    "set_cover_position": [{"position": 20}],
    "set_temperature": [{"temperature": 22}, {"target_temp_low": 19, "target_temp_high": 23}],
    "set_hvac_mode": [{"hvac_mode": "cool"}],
    "play_media": [{"media_content_id": "song", "media_content_type": "music"}],
    "select_source": [{"source": "youtube"}],
    "volume_set": [{"volume_level": 0.3}],
}
STARTS = {
    "light": [
        ("turn_off", {}),
        ("turn_on", {"brightness": 90, "hs_color": [200, 60]}),
        ("turn_on", {"color_temp_kelvin": 4000}),
    ],
    "switch": [("turn_on", {}), ("turn_off", {})],
    "fan": [("turn_off", {}), ("set_percentage", {"percentage": 100}), ("set_preset_mode", {"preset_mode": "auto"})],
    "cover": [("stop_cover", {})],
    "climate": [("set_hvac_mode", {"hvac_mode": "off"}), ("set_hvac_mode", {"hvac_mode": "heat"})],
    "media_player": [("turn_off", {}), ("media_pause", {}), ("media_play", {})],
}
SETTINGS = (
    *("brightness", "color_mode", "hs_color", "percentage", "preset_mode", "oscillating", "current_position"),
    *("temperature", "target_temp_low", "target_temp_high", "volume_level", "source"),
)


def rules(entity):
    domain = entity.partition(".")[0]
    calls = [(f"{domain}.{name}", name) for name in ACTIONS[domain]]
    actions = [(action, data) for action, name in calls for data in DATA.get(action) or DATA.get(name) or [{}]]
    responses = {
        f"r{number}": {"action": action, "entity": entity, "data": data, "lasts": 0.5, "cool_down": 0}
        for number, (action, data) in enumerate(actions)
    }
    return {
        "name": entity,
        "autonomy": "act",
        "passport": [{"when": name, "means": "demand", "wants": name} for name in responses],
        "room": {"temperature": {"entity": "sensor.outside_temperature"}},
        "responses": responses,
        "timing": {"dwell": 0, "calm_for": 0.1, "leave_alone": 0},
        "limits": {"quiet_hours": "none"},
    }


async def how_it_is(home, entity):
    found = await home.api(f"states/{entity}")
    return {"state": found["state"]} | {key: found["attributes"].get(key) or None for key in SETTINGS}


async def try_each_action(home, mqtt, entity):
    """Gives those that ran. The hub refuses what a device cannot do, or is doing already."""
    resident, domain, chance, ran = (
        entity.replace(".", "_"),
        entity.partition(".")[0],
        random.Random(f"{entity}{SEED}"),
        [],
    )
    topic, members = f"insension/{resident}/command", MEMBERS.get(entity, [entity])

    async def show(*signs):
        await mqtt.send(f"insension/{resident}/signals", {"source": "camera", "signals": signs})
        await asyncio.sleep(0.6)

    for name, response in rules(entity)["responses"].items():
        for member in members:
            if domain == "media_player":
                await attempt(home, "media_player.turn_on", member, {})
                await attempt(home, "media_player.volume_set", member, {"volume_level": 0.1})
            action, data = chance.choice(STARTS[domain])
            await attempt(home, f"{domain}.{action}", member, data)
        before = [await how_it_is(home, member) for member in members]
        await show()
        await show(name)
        await show()
        if mqtt.heard(topic, response=name, status="started"):
            await until(lambda: mqtt.heard(topic, response=name, status="undone"), 60)  # noqa: B023
            ran.append(response["action"])
        after = [await how_it_is(home, member) for member in members]
        # What was playing cannot be brought back once something else has been played.
        if not (response["action"].endswith("play_media") and before[0]["state"] == "playing"):
            assert after == before, (entity, response)
    return ran


async def attempt(home, action, entity, data):
    with contextlib.suppress(aiohttp.ClientResponseError):
        await home.do(action, entity, **data)


@pytest.mark.parametrize("home", [("metric", GROUPS)], indirect=True)
async def test_each_device_is_found_as_it_was(home, home_hub):
    known = [state["entity_id"] for state in await home.api("states")]
    singles = [name for name in known if name.partition(".")[0] in STARTS and name not in (*MEMBERS, "light.inner")]
    for entity in (*singles, *MEMBERS):
        home_hub.write(entity.replace(".", "_"), json.dumps(rules(entity)))
    await home_hub.start()
    await asyncio.sleep(2)

    async def members_and_then_their_group(group):
        ran = await asyncio.gather(*(try_each_action(home, mqtt, member) for member in MEMBERS[group]))
        return [*await try_each_action(home, mqtt, group), *(action for each in ran for action in each)]

    async with Listener(home.broker.port) as mqtt:
        alone = [name for name in singles if all(name not in members for members in MEMBERS.values())]
        tries = [*map(members_and_then_their_group, MEMBERS), *(try_each_action(home, mqtt, name) for name in alone)]
        ran = await asyncio.gather(*tries, return_exceptions=True)
    assert [str(each)[:1200] for each in ran if isinstance(each, Exception)] == []
    assert len({action for each in ran for action in each}) >= 20


@pytest.mark.parametrize("home", [("metric", GROUPS)], indirect=True)
async def test_a_speaker_that_was_off_before_the_hub_started_keeps_its_volume(home, home_hub):
    await home.do("media_player.volume_set", "media_player.bedroom", volume_level=0.3)
    await home.do("media_player.turn_off", "media_player.bedroom")
    await until(lambda: home.api("history/period?filter_entity_id=media_player.bedroom"))
    await asyncio.sleep(6)  # Core's recorder commits every five seconds.
    home_hub.write("mila", json.dumps(rules("media_player.bedroom")))
    await home_hub.start()
    async with Listener(home.broker.port) as mqtt:
        await mqtt.send("insension/mila/signals", {"source": "camera", "signals": ["r0"]})
        await until(lambda: mqtt.heard("insension/mila/command", status="undone"))
    await home.do("media_player.turn_on", "media_player.bedroom")
    await home.wait_for("media_player.bedroom", volume_level=0.3, within=2)
