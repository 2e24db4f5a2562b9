"""A carer's phone in the night: taps that come twice, late or offline, and teaching after the fact."""

import asyncio
from contextlib import closing

from playwright.async_api import expect

from benchmarks import bedroom
from insension_hub.storage.store import Store
from tests.perception.test_hearing import clips, heard
from tests.rig.browser import Ingress, phone
from tests.rig.servers import shared, until
from tests.web.test_page import page_hub  # noqa: F401

RULES = """
name: %s
passport: [{when: scream, means: displeasure, urgent: true, do: Turn her on her side}]
carers: [{name: Sam, notify: mobile_app_sam}]
"""


async def scream(listener, resident):
    async with listener.showing(resident, {"scream": 1}):
        await until(lambda: listener.heard(f"insension/{resident}/alert", kind="urgent"))


def answers(listener):
    alerts = (alert for name in ("ben", "mila") for alert in listener.heard(f"insension/{name}/alert"))
    return [(alert["id"], alert["answer"]) for alert in alerts if "answer" in alert]


async def test_one_tap_answers_one_alert_and_closing_can_be_undone(page_hub, listener):  # noqa: F811
    for name in ("Ben", "Mila"):
        page_hub.write(name.lower(), RULES % name)
    await page_hub.start()
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, phone(320) as page:
        await page.goto(f"{ingress.url}passport?r=mila")
        for name in ("ben", "mila"):
            await scream(listener, name)
        await expect(page.locator("#urgent")).to_contain_text("Urgent: Ben")

        await page.goto(ingress.url)
        await expect(page.get_by_text("Turn her on her side")).to_have_count(2)
        box = await page.get_by_role("button", name="On my way").first.bounding_box()
        for _ in range(3):
            await page.mouse.click(box["x"] + 9, box["y"] + 9)
            await asyncio.sleep(0.2)
        await expect(page.get_by_text("Pat is on the way.")).to_be_visible()
        assert answers(listener) == [("ben-a1", "on_my_way")]

        await asyncio.sleep(1)
        await page.get_by_label("What was it?").fill("Wet bed")
        await listener.send("insension/mila/feedback", {"alert": "mila-a1", "answer": "resolved"})
        await expect(page.locator(".alert")).to_have_count(1)
        await expect(page.get_by_label("What was it?")).to_have_value("Wet bed")
        await asyncio.sleep(1)
        await page.get_by_role("button", name="Resolved").click()
        await page.get_by_role("button", name="Undo").click()

        await page.context.set_offline(True)
        await page.get_by_role("button", name="Resolved").click()
        await expect(page.get_by_text("Your answer was not sent")).to_be_visible(timeout=10_000)
        assert ("ben-a1", "resolved") not in answers(listener)
        await page.context.set_offline(False)
        await page.get_by_role("button", name="Send again").click()
        await until(lambda: ("ben-a1", "resolved") in answers(listener))

        await expect(page.locator(".alert")).to_have_count(0)
        await page.goto(f"{ingress.url}timeline?r=ben")
        await page.get_by_text("Change what it was").click()
        await page.get_by_label("What was it?").fill("Cold feet")
        await asyncio.sleep(1)
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("It was: Cold feet")).to_be_visible()

        await page.goto(f"{ingress.url}health")
        await asyncio.sleep(1)
        await page.get_by_role("button", name="Test").first.click()
        await expect(page.get_by_text("The test did not reach Sam")).to_be_visible(timeout=10_000)
        assert page.mishaps == []


def labels(hub):
    with closing(Store(hub.folder / "data")) as store:
        return store.labels.of("mila")


async def test_a_new_sign_is_the_moment_of_the_first_tap_and_keeps_its_spelling(page_hub, listener):  # noqa: F811
    page_hub.write("mila", RULES % "Mila")
    await page_hub.start()
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, phone(320) as page:
        async with listener.showing("mila", {"scream": 0, "foot": 1}):
            await page.goto(f"{ingress.url}teach?r=mila")
            await page.get_by_text("A new word or sign").click()
            tapped = await page.evaluate("Date.now() / 1000")
            await asyncio.sleep(3)
            await page.get_by_label("What do you call it?").fill("Fuß an Ohr")
            await page.get_by_label("It is").select_option("sign")
            await page.get_by_role("button", name="Teach it").click()
            await expect(page.get_by_role("status")).to_contain_text("Fuß an Ohr")
            assert labels(page_hub)[0].end < tapped + 1.5
            await page.get_by_role("button", name="Fuß an Ohr").click()
            await until(lambda: len(listener.heard("insension/mila/taught", status="kept")) == 2)
        assert all(label.sign for label in labels(page_hub))


async def test_last_nights_sounds_and_a_recording_are_named(page_hub, listener):  # noqa: F811
    page_hub.write("mila", RULES % "Mila")
    await page_hub.start()
    for message in heard(clips("coughing")[0], bedroom.silence(1))[62:76]:
        await listener.send("insension/mila/signals", message)
        await asyncio.sleep(0.1)
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, phone(320) as page:
        await page.goto(f"{ingress.url}teach?r=mila")
        await page.get_by_role("link", name="Name last night's sounds").click()
        await page.get_by_role("button", name="Someone or something else").first.click()
        await expect(page.get_by_role("status").first).to_contain_text("Not hers")

        await page.locator("[type=file]").set_input_files(shared("data/audio/scratch/Laugh-male2.wav"))
        await page.locator("[data-upload]").get_by_role("button", name="Enjoyment").click()
        await expect(page.get_by_text("Learned from recordings")).to_be_visible(timeout=30_000)
        assert {label.word for label in labels(page_hub)} == {"not_hers", "pleasure"}

        await page.locator("[type=file]").set_input_files({"name": "a.mp3", "mimeType": "audio/mp3", "buffer": b"no"})
        await page.locator("[data-upload]").get_by_role("button", name="Calm").click()
        await expect(page.get_by_text("could not listen to this file")).to_be_visible(timeout=30_000)
