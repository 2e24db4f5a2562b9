"""A home and a ward are set up in Chromium against real Core, with no file edited."""

import asyncio
import contextlib
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from insension_hub.rules import folder
from insension_hub.rules.days import DAYS
from tests.rig import cameras
from tests.rig.browser import Ingress, phone
from tests.rig.cameras import RtspCamera
from tests.rig.servers import Listener, until
from tests.web.test_page import hub  # noqa: F401

ALWAYS = "".join(
    f"    {day}day: [{{from: '00:00:00', to: '24:00:00'}}]\n"
    for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
)
HOME = ("metric", f"automation: !include automations.yaml\nschedule:\n  always:\n    name: Always\n{ALWAYS}")


@contextlib.asynccontextmanager
async def as_owner(hub, home):  # noqa: F811
    owner = (await home.command("auth/current_user"))["id"]
    await hub.start()
    async with Ingress(hub.page_port, owner, "Owner") as ingress, phone() as page:

        async def tap(name, role="button", **options):
            await page.get_by_role(role, name=name, **options).first.click()

        async def fill(**answers):
            for label, text in answers.items():
                await page.get_by_label(label.replace("_", " ")).first.fill(text)

        async def save():
            await tap("Save", exact=True)
            if await page.get_by_role("heading", name="Before you save").count():
                await tap("Save", exact=True)
            await expect(page.get_by_text("Saved. It is in use now.")).to_be_visible()

        page.tap_on, page.fill_in, page.save, page.start = tap, fill, save, ingress.url
        await page.goto(ingress.url)
        yield page
    assert (page.mishaps, ingress.strays) == ([], [])


def alerts_to(home, name):
    return [push for push in home.sent_to(name) if "test" not in push["message"]]


@pytest.mark.parametrize("home", [HOME], indirect=True)
async def test_a_child_with_a_camera_an_oximeter_a_night_and_a_school_day(hub, home, tmp_path):  # noqa: F811
    async with RtspCamera(tmp_path / "camera", sound=True).running() as camera, as_owner(hub, home) as page:
        login = {"username": cameras.USERNAME, "password": cameras.PASSWORD}
        await cameras.add_to_home_assistant(home, "cot", stream_source=camera.address, **login)
        await home.api("states/sensor.oxygen", {"state": "97"})
        await page.tap_on("Add a resident", "link")
        await page.fill_in(Name="Mila")
        await page.get_by_label("Name").first.press("Enter")
        await expect(page.locator("#covered")).to_contain_text("No phone can be called")

        await page.locator("[value='camera.cot']").check()
        await page.tap_on("Use this camera")
        await expect(page.get_by_text("It listens too.")).to_be_visible()
        await page.tap_on("Show the live picture")
        drawn = "document.querySelector('canvas').getContext('2d').getImageData(99, 99, 1, 1).data[3]"
        await until(lambda: page.evaluate(drawn), 40)
        box = await page.locator("#zone").bounding_box()
        await page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 0.05 * box["height"])
        await page.mouse.down()
        await page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + box["height"] + 9)
        await page.mouse.up()
        await page.tap_on("Save the zone")
        await page.tap_on("Call for these")
        await expect(page.locator("#moving meter[aria-label=cry]")).to_be_visible(timeout=60_000)
        await page.get_by_label("Alex", exact=True).first.check()
        await page.tap_on("Call these phones")
        await page.tap_on("Test")
        await expect(page.locator("#test")).to_contain_text("took two pushes for Alex", timeout=15_000)
        await page.tap_on("Install the warning")
        await expect(page.locator("#covered")).to_contain_text("Home Assistant calls if the hub itself stops")

        await page.tap_on("Body sensor", "link")
        await expect(page.get_by_text("Keep the device's own alarm on")).to_be_visible()
        await page.fill_in(What_does_it_measure="Oxygen", Which_one="sensor.oxygen")
        await page.save()
        await page.get_by_label("Comparison").first.select_option("below")
        await page.fill_in(What_do_you_call_it="Low oxygen", Value="90")
        await page.save()
        await page.get_by_label("It is urgent").check()
        await page.save()
        await expect(page.locator("#covered")).to_contain_text("Calls at once: scream, low oxygen", timeout=30_000)

        await page.tap_on("School", "link")
        now = datetime.now(UTC)
        await page.fill_in(From=f"{now - timedelta(hours=1):%H:%M}", To=f"{now + timedelta(hours=1):%H:%M}")
        for day in ("Sat", "Sun"):
            await page.get_by_label(day, exact=True).first.check()
        await page.save()
        await page.tap_on("Night", "link")
        await page.save()
        await expect(page.locator("#covered")).to_contain_text("Mila is not being watched now")
        await home.api("states/sensor.oxygen", {"state": "78"})
        camera.cry_switch.touch()
        await asyncio.sleep(8)
        assert alerts_to(home, "alex") == []

        await page.goto(f"{page.start}edit?r=mila&section=situations&key=school")
        await page.fill_in(From=f"{now + timedelta(hours=1):%H:%M}", To=f"{now + timedelta(hours=2):%H:%M}")
        await page.save()
        await until(lambda: alerts_to(home, "alex"))
        await page.goto(f"{page.start}timeline?r=mila")
        await expect(page.get_by_text("The live picture was looked at")).to_be_visible()
    assert home.sent_to("sam") == []
    assert folder.load(hub.rules).rules["mila"].cameras["camera"].zone == pytest.approx((0.1, 0.05, 0.9, 1), abs=0.02)


@pytest.mark.parametrize("home", [HOME], indirect=True)
async def test_a_ward_of_twelve_with_a_shared_room_and_a_weekly_rota(hub, home):  # noqa: F811
    today = DAYS[datetime.now(UTC).weekday()]
    async with as_owner(hub, home) as page, Listener(home.broker.port) as mqtt:
        for number in range(12):
            await page.goto(f"{page.start}add")
            await page.fill_in(Name=f"Resident {number}", **{"The room's name": "Blue room" * (number < 2)})
            await page.tap_on("Next")
        await page.goto(f"{page.start}edit?section=passport&when=scream&means=displeasure")
        await page.get_by_label("It is urgent").check()
        await page.save()

        for name, days in (("Sam", {*DAYS} - {today}), ("Alex", {today})):
            await page.tap_on("Rota", "link")
            await page.tap_on("Add a carer", "link")
            await page.fill_in(Name=name, Phone=f"mobile_app_{name.lower()}")
            for day in days:
                await page.get_by_label(day.title(), exact=True).first.check()
            await page.save()
            await expect(page.get_by_text("The week has gaps")).to_have_count(int(name == "Sam"))
        async with mqtt.showing("resident_11", {"scream": 1}):
            await until(lambda: alerts_to(home, "alex"))
        assert home.sent_to("sam") == []

        await page.goto(f"{page.start}logins")
        await page.fill_in(Name="Kim", Password="a long password")
        await page.tap_on("Add", exact=True)
        await page.fill_in(Phone="mobile_app_sam", And_only_in_the_shifts="schedule.always")
        await page.save()
        for _ in range(2):
            await page.tap_on("Move Kim up")
        await expect(page.locator(".week p").first).to_contain_text("Kim, Alex")
        async with mqtt.showing("resident_5", {"scream": 1}):
            await until(lambda: alerts_to(home, "sam"))
        kim = next(user["id"] for user in await home.command("config/auth/list") if user["username"] == "kim")
        async with Ingress(hub.page_port, kim, "Kim") as hers:
            await page.goto(f"{hers.url}rota")
            await page.tap_on("I am on shift")
            await expect(page.get_by_text("Kim is on shift until")).to_be_visible()

        await page.goto(f"{page.start}setup?r=resident_3")
        await page.tap_on("Install the warning")
        await expect(page.locator("#covered")).to_contain_text("Home Assistant calls if the hub itself stops")
        await page.goto(f"{page.start}edit?section=carers&key=2")
        await page.fill_in(Phone="persistent_notification")
        await page.save()
        await page.goto(f"{page.start}setup?r=resident_3")
        await page.tap_on("Install the warning")
        await expect(page.locator("#covered")).to_contain_text("Home Assistant calls if the hub itself stops")
        assert "mobile_app_alex" not in (home.folder / "automations.yaml").read_text()

        await page.goto(f"{page.start}edit?r=resident_0&section=responses")
        await page.get_by_label("What should happen?").select_option("cover.open_cover")
        await page.fill_in(What_do_you_call_it="Air", With_which_device="cover.garage_door")
        await page.tap_on("Save")
        await expect(page.get_by_role("alert").first).to_contain_text("will never run")

        await page.goto(f"{page.start}edit?section=carers&key=0&back=rota")
        await page.fill_in(And_only_in_the_shifts="calendar.calendar_1")
        await page.save()

        async def is_off_duty():
            await page.reload()
            return "Kim" not in await page.locator(".week li").last.inner_text()

        await until(is_off_duty)
    assert [rules.lives_in for rules in folder.load(hub.rules).rules.values()].count("blue_room") == 2
