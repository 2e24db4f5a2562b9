"""The page in a real browser, behind a proxy that plays ingress."""

import asyncio
import re
import zipfile
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from insension_hub.storage.store import Store
from tests.rig import lived_in
from tests.rig.browser import PROXY_ADDRESS, Ingress, phone
from tests.rig.fixtures import serve
from tests.rig.servers import Hub, Listener, until

EXAMPLE = (Path(__file__).parents[2] / "rules/mila.yaml").read_text()
VIEWS = [
    "",
    "handover",
    "health",
    "add",
    "rota",
    "logins",
    "settings",
    "changes?r=mila",
    "setup?r=mila",
    "her_day?r=mila&ago=1",
    "meanings?r=mila",
    "answer_times",
    *(
        f"{view}?r=mila"
        for view in ("now", "teach", "sounds", "diary", "report", "timeline", "trends", "passport", "print", "data")
    ),
]
VIEWS += ["timeline?r=mila&hour=0", "edit?r=mila&section=about", "edit?r=mila&section=passport&key=5", "now?r=nobody"]
VIEWS += [
    f"edit?r=mila&section={section}"
    for section in ("responses", "room", "cameras", "microphones", "carers", "consent", "body", "signs", "situations")
]
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture
async def page_hub(tmp_path, broker):
    web = {"ingress_from": PROXY_ADDRESS, "managers": ["pat"], "users": {"Sam": {"password": "a long password"}}}
    async for hub in serve(Hub(tmp_path / "hub", mqtt={"host": "127.0.0.1", "port": broker.port}, web=web)):
        yield hub


@pytest.fixture
async def hub(tmp_path, home):
    async for hub in serve(Hub(tmp_path / "hub", **home.settings, web={"ingress_from": PROXY_ADDRESS})):
        yield hub


async def test_from_an_empty_folder_to_an_answered_alert_and_a_changed_model(hub, home):
    owner = (await home.command("auth/current_user"))["id"]
    await hub.start()
    async with (
        Ingress(hub.page_port, owner, "Owner") as ingress,
        phone() as page,
        Listener(home.broker.port) as mqtt,
    ):

        async def tap(name, role="button"):
            await page.get_by_role(role, name=re.compile(rf"\b{re.escape(name)}")).first.click()

        await page.goto(ingress.url)
        await tap("Add a resident", "link")
        await page.get_by_label("Name").first.fill("Zoë")
        await tap("Next")
        await tap("Go on to the passport", "link")
        await tap("How does Zoë show pain or discomfort?", "link")
        await page.get_by_label("Sign", exact=True).first.fill("Eyes closed")
        await tap("Save")
        await tap("Who should be called?", "link")
        await expect(page.locator("#phones option[value=mobile_app_sam]")).to_be_attached()
        await page.get_by_label("Name", exact=True).fill("Sam")
        await page.get_by_label("Phone").first.fill("mobile_app_sam")
        await tap("Save")

        await tap("Now", "link")
        async with mqtt.showing("zoe", {"eyes_closed": 1, "rub": 0}):
            await until(lambda: home.sent_to("sam"))
            await tap("On my way")
            await until(lambda: mqtt.heard("insension/zoe/alert", status="acknowledged", by="Owner"))
        for signals, said in (({"eyes_closed": 0, "rub": 0}, "Calm"), ({"eyes_closed": 0, "rub": 1}, "Enjoyment")):
            async with mqtt.showing("zoe", signals):
                await asyncio.sleep(5.5)
                await expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("calm|Hard to tell"))
                await tap("Teach", "link")
                await tap(said)
                await expect(page.get_by_role("status")).to_contain_text(said)
                await tap("Now", "link")
        async with mqtt.showing("zoe", {"eyes_closed": 0, "rub": 1}):
            await expect(page.get_by_role("heading", level=1)).to_have_text("Seems happy", timeout=20_000)
            await tap("Teach", "link")
            await page.get_by_text("A new word or sign").click()
            await page.get_by_label("What do you call it?").fill("giggly")
            await page.get_by_label("It is").select_option("pleasure")
            await tap("Teach it")
            await tap("Giggly")
            await until(lambda: len(mqtt.heard("insension/zoe/taught", label="giggly")) == 2)
            with closing(Store(hub.folder / "data")) as store:
                assert [label.means for label in store.labels.of("zoe")[-2:]] == ["pleasure", None]

        await page.goto(f"{ingress.url}edit?r=zoe&section=passport&key=0")
        await page.get_by_label("Sign", exact=True).first.fill("frown")
        await tap("Save")
        await expect(page.locator(".compare")).to_have_text(re.compile(r"1\s*as it is now\s*0\s*with this change"))
        await expect(page.get_by_text("would be missed: 1")).to_be_visible()
        await tap("Cancel", "link")

        await page.goto(f"{ingress.url}health")
        await tap("Test")
        await until(lambda: "test" in home.sent_to("sam")[-1]["message"])
        await home.tap("sam", home.sent_to("sam")[-1], "Resolved")
        await expect(page.get_by_text("Last answered")).to_be_visible(timeout=10_000)
        await hub.stop()
        await expect(page.get_by_text("No connection to the hub")).to_be_visible(timeout=15_000)
    assert (page.mishaps, ingress.strays) == ([], [])
    assert (hub.rules / "zoe.yaml").read_text() == (
        "name: Zoë\nautonomy: suggest\n\npassport:\n  - {when: eyes_closed, means: displeasure}\n\n"
        "carers:\n  - {name: Sam, notify: mobile_app_sam}\n"
    )


@pytest.mark.parametrize(("scheme", "locale"), [("light", "en-GB"), ("dark", "de-DE")])
async def test_every_view_is_accessible_fits_a_small_phone_and_keeps_markup_as_text(page_hub, listener, scheme, locale):
    page_hub.write("mila", EXAMPLE.replace("name: Mila", f'name: "{MARKUP}"').replace("name: Sam", f'name: "{MARKUP}"'))
    lived_in.fill(page_hub.folder / "data", "mila", 22)
    await page_hub.start()
    async with (
        Ingress(page_hub.page_port, "1", "Pat") as ingress,
        phone(color_scheme=scheme, locale=locale) as page,
        listener.showing("mila", {"cry": 1, "smile": 0, MARKUP: 1}),
    ):
        await listener.send("insension/mila/situation", {"name": "day_centre", "for": 0})
        await asyncio.sleep(1)
        await listener.send("insension/mila/feedback", {"label": MARKUP, "means": "pleasure", "by": MARKUP})
        await listener.send("insension/mila/context", {"source": MARKUP, "people": [MARKUP], "objects": [MARKUP]})
        await until(lambda: listener.heard("insension/mila/taught"))
        for view in VIEWS:
            assert (await page.goto(ingress.url + view)).status == (404 if "nobody" in view else 200), view
            found = (await Axe().run(page)).response["violations"]
            assert [
                (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
            ] == []
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360, view
            assert await page.locator("img").count() == 0, view
        await page.goto(ingress.url)
        await expect(page.get_by_role("heading", level=2)).to_have_text(MARKUP)
    assert (page.mishaps, ingress.strays) == ([], [])


async def test_saving_a_form_untouched_changes_nothing_and_a_mistake_is_explained(page_hub):
    page_hub.write("mila", EXAMPLE)
    await page_hub.start()
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, phone() as page:
        await page.goto(f"{ingress.url}passport?r=mila")
        for address in [
            await link.get_attribute("href") for link in await page.get_by_role("link", name="Change").all()
        ]:
            await page.goto(ingress.url + address)
            await page.get_by_role("button", name="Save").click()
            await expect(page.get_by_role("status")).to_contain_text("Saved")
        assert (page_hub.rules / "mila.yaml").read_text() == EXAMPLE
        await page.goto(f"{ingress.url}edit?r=mila&section=responses&key=warm_up")
        await page.get_by_label("Its setting").fill("35")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("alert").first).to_contain_text("outside the limits")
        await page.get_by_label("Its setting").fill("21")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("status")).to_contain_text("Saved")
        assert (page_hub.rules / "mila.yaml").read_text() == EXAMPLE.replace("{temperature: 22}", "{temperature: 21}")

        await page.goto(f"{ingress.url}edit?r=mila&section=passport")
        await page.get_by_label("Sign", exact=True).first.fill("crying")
        await page.get_by_label("Discomfort").check()
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("alert").first).to_contain_text(re.compile("did you mean cry", re.IGNORECASE))
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("status")).to_contain_text("Saved")

        await page.goto(f"{ingress.url}data?r=mila")
        async with page.expect_download() as download:
            await page.get_by_role("button", name="Export").click()
        assert "journal.jsonl" in zipfile.ZipFile(await (await download.value).path()).namelist()
        await page.get_by_label("Type the name").fill("mila")
        await page.get_by_role("button", name="Erase for good").click()
        await until(lambda: "has been erased" in page_hub.log)


async def test_who_may_see_and_do_what(page_hub):
    page_hub.write("mila", EXAMPLE)
    page_hub.write("ben", "name: Ben")
    await page_hub.start()
    direct = f"http://127.0.0.1:{page_hub.page_port}/"
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:

        async def get(url, **headers):
            async with http.get(url, headers=headers) as reply:
                return reply.status, await reply.text()

        async def post(url, **form):
            async with http.post(url, data=form) as reply:
                return reply.status

        async with Ingress(page_hub.page_port, "1", "Pat") as manager:
            status, text = await get(direct, **manager.user, **{"X-Forwarded-For": PROXY_ADDRESS})
            assert (status, "Mila" in text) == (401, False)
            assert "Ben" in (await get(manager.url))[1]
        async with Ingress(page_hub.page_port, "2", "Guest") as guest:
            assert {(await get(guest.url + view))[0] for view in VIEWS} == {403}

        assert await post(f"{direct}login", name="sam", password="a guess") == 401
        assert await post(f"{direct}login", name="sam", password="a long password") == 200
        text = (await get(direct))[1]
        assert ("Mila" in text, "Ben" in text) == (True, False)
        assert [
            (await get(direct + view))[0] for view in ("now?r=ben", "edit?r=mila&section=about", "data?r=mila")
        ] == [404, 403, 403]
        assert (await get(direct, Host="elsewhere.example"))[0] == 403

        token = re.search('name="token" value="(.*?)"', (await get(f"{direct}now?r=mila"))[1])[1]
        assert await post(f"{direct}act", r="mila", answer="pause", seconds=600) == 403
        assert await post(f"{direct}erase", r="mila", name="Mila", token=token) == 403
        assert await post(f"{direct}act", r="mila", answer="pause", seconds=600, token=token) == 200
        await until(lambda: _journalled(get, direct))
        assert [await post(f"{direct}login", name="sam", password="x") for _ in range(10)][-1] == 429


async def _journalled(get, direct):
    return re.search(r"Paused</strong>, still going on.*?>Sam<", (await get(f"{direct}handover"))[1], re.DOTALL)
