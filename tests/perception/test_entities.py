"""Cameras that were added to a real Home Assistant, and are chosen by their entity.

One stream must be watched for two minutes, so the other trials run beside it in the same test.
"""

import asyncio
import html
import json

import aiohttp
import pytest

from insension_hub.perception.entity_camera import ONE_FILE_LASTS_S
from tests.rig.cameras import PASSWORD, USERNAME, RtspCamera, WebCamera, add_to_home_assistant
from tests.rig.fixtures import serve
from tests.rig.servers import Hub, Listener, until
from tests.rig.supervisor import BufferingSupervisor

WATCHED_FOR_S = 2 * ONE_FILE_LASTS_S
LOGIN = {"username": USERNAME, "password": PASSWORD}
ONLY_OBSERVED = {"autonomy": "observe", "timing": {"not_seen_after": "30s"}}


class Resident:
    def __init__(self, name, home, hub, mqtt):
        self.name, self.home, self.hub, self.mqtt = name, home, hub, mqtt

    async def is_watched_by(self, source, **more):
        rules = {
            "name": self.name.title(),
            "passport": [{"when": "smile", "means": "pleasure"}, {"when": "cry", "means": "displeasure"}],
            "cameras": {"bed": {"source": source, "sound": True}},
            "carers": [{"name": "Sam", "notify": "mobile_app_sam"}],
        }
        self.hub.write(self.name, json.dumps(rules | more))
        await self.becomes("pleasure")

    async def becomes(self, state):
        await self.home.wait_for(f"sensor.{self.name}_state", state, within=90)

    async def carer_is_told(self, words):
        await until(lambda: any(words in push for push in self.pushes), 90)

    async def health_shows(self, words):
        page = f"http://127.0.0.1:{self.hub.page_port}"
        login = {"name": "manager", "password": (self.hub.folder / "data/page-password").read_text().strip()}
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
            await http.post(f"{page}/login", data=login)
            assert words in html.unescape(await (await http.get(f"{page}/health")).text())

    @property
    def pushes(self):
        texts = (f"{push.get('title')} {push['message']}" for push in self.home.sent_to("sam"))
        return [text for text in texts if self.name.title() in text]

    @property
    def pictures(self):
        return self._messages_from("bed")

    @property
    def sounds(self):
        return self._messages_from("bed_microphone")

    def _messages_from(self, source):
        """It is asked often, and there are too many to parse each time."""
        return sum(f'"source":"{source}"'.encode() in each for each in self.mqtt.raw(f"insension/{self.name}/signals"))


async def a_smile_and_after_two_minutes_a_cry(camera, *residents):
    entity = await add_to_home_assistant(residents[0].home, "bed", stream_source=camera.address, **LOGIN)
    await asyncio.gather(*(her.is_watched_by(entity, autonomy="act") for her in residents))
    await asyncio.sleep(WATCHED_FOR_S)
    before = {her: her.pictures for her in residents}
    await until(lambda: all(her.pictures > count + 10 for her, count in before.items()))
    assert [push for her in residents for push in her.pushes] == []
    camera.cry_switch.touch()
    for her in residents:
        await her.becomes("displeasure")
        await her.carer_is_told("may be uncomfortable")
        assert her.mqtt.heard(f"insension/{her.name}/health", failed=True) == []


async def stills_say_that_they_have_no_sound_and_are_found_frozen(her):
    async with WebCamera().running() as camera:
        entity = await add_to_home_assistant(her.home, "chair", still_image_url=f"{camera.url}/still.jpg")
        await her.is_watched_by(entity, **ONLY_OBSERVED)
        camera.is_dead = True  # Home Assistant goes on giving its last picture.
        await her.carer_is_told("passes on no sound")
        await her.health_shows("passes on no sound")
        await her.becomes("not_seen")
        await her.health_shows("The picture is frozen")


async def a_camera_with_no_sound_track_dies_and_comes_back_with_one(folder, by_address, by_entity):
    async with RtspCamera(folder).running() as camera:
        entity = await add_to_home_assistant(by_entity.home, "door", stream_source=camera.address, **LOGIN)
        await asyncio.gather(
            by_address.is_watched_by(camera.url, **ONLY_OBSERVED), by_entity.is_watched_by(entity, **ONLY_OBSERVED)
        )
        await by_address.carer_is_told("no sound track")
        await by_address.health_shows("no sound track")

        await camera.sender.stop(kill=True)
        await by_entity.becomes("not_seen")
        pictures = by_entity.pictures
        for her in (by_address, by_entity):
            await her.carer_is_told("cannot see or hear")
        await by_entity.health_shows(f"{entity}: ")
        assert by_entity.pictures == pictures, "its last seconds, which Home Assistant keeps, were shown again"

        camera.fit_a_microphone()
        camera.sender.spawn()
        await by_entity.becomes("pleasure")
        await until(lambda: by_address.sounds and by_entity.sounds, 90)


@pytest.fixture
async def camera(tmp_path):
    async with RtspCamera(tmp_path / "camera", sound=True).running() as camera:
        yield camera


@pytest.fixture
async def supervisor(home):
    async with BufferingSupervisor(home).running() as supervisor:
        yield supervisor


@pytest.fixture
async def add_on(tmp_path, supervisor):
    async for hub in serve(Hub(tmp_path / "add-on", **supervisor.settings)):
        yield hub


async def test_cameras_reach_her_state_and_a_phone_directly_and_through_the_supervisor(
    tmp_path, camera, home, home_hub, supervisor, add_on
):
    await asyncio.gather(home_hub.start(), add_on.start())
    async with Listener(home.broker.port) as mqtt, asyncio.TaskGroup() as trials:
        mila, eva, ana = (Resident(name, home, home_hub, mqtt) for name in ("mila", "eva", "ana"))
        rena, ida = (Resident(name, home, add_on, mqtt) for name in ("rena", "ida"))
        trials.create_task(a_smile_and_after_two_minutes_a_cry(camera, mila, rena))
        trials.create_task(stills_say_that_they_have_no_sound_and_are_found_frozen(ana))
        trials.create_task(a_camera_with_no_sound_track_dies_and_comes_back_with_one(tmp_path / "door", eva, ida))
    assert supervisor.unanswered <= 2, "each of its cameras has one request under way at most"
