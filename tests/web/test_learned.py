"""From an annotated file on the page to the table, a passport entry and the printed sheet."""

import random
from datetime import UTC, date, datetime

import numpy as np
from playwright.async_api import expect

from insension_hub.annotations import reading
from insension_hub.messages import journal
from insension_hub.messages.effects import Minute
from insension_hub.recognition import learning
from insension_hub.reports import answering, meanings, period, readiness
from insension_hub.signals.clips import Clip, Track
from insension_hub.storage.store import Batch, Store
from tests.core.stage import rules
from tests.rig.browser import Ingress, phone
from tests.web.test_page import page_hub  # noqa: F401

NOON = datetime(2027, 1, 5, 12, tzinfo=UTC).timestamp()


def annotated(path):
    """She frowns and goes pale in distress, smiles in pleasure, and blinks at any time."""
    chance, rows = random.Random(1), ["tier,start,end,value"]
    for number in range(24):
        state, signs = [("displeasure", ["frown", "pale"]), ("pleasure", ["smile"]), ("neutral", [])][number % 3]
        span = f"{10 * number},{10 * number + 10}"
        rows += [f"state,{span},{state}", *(f"face,{span},{sign}" for sign in signs + ["blink"] * chance.randint(0, 1))]
    path.write_text("\n".join(rows))
    return path


async def test_a_file_taught_on_the_page_gives_a_table_and_entries_that_one_press_accepts(page_hub, tmp_path):  # noqa: F811
    page_hub.write("jo", "name: Jo\ncameras: {bed: {source: a.mp4, remote: true}}\nabout_me: {medical: No <latex>}")
    await page_hub.start()
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, phone() as page:
        await page.goto(f"{ingress.url}meanings?r=jo")
        await page.locator("[type=file]").set_input_files(annotated(tmp_path / "jo.csv"))
        await page.get_by_role("button", name="Teach it").click()
        await expect(page.get_by_role("row", name="Frown")).to_have_text("Frown0 of 88 of 80 of 8", timeout=30_000)
        await expect(page.get_by_text("Not yet known well enough")).to_be_visible()
        await expect(page.locator(".next li")).to_have_count(3)
        for left in (2, 1, 0):
            await page.get_by_role("button", name="Add").first.click()
            await expect(page.locator(".next li")).to_have_count(left)
        await page.goto(f"{ingress.url}print?r=jo")
        await expect(page.locator(".side-by-side section").last).to_contain_text("Pale")
        await expect(page.locator(".essentials")).to_contain_text("No <latex>")
    written = (page_hub.rules / "jo.yaml").read_text()
    assert "{when: frown, means: displeasure}" in written
    assert "{sign: pale, means: displeasure}" in written


def test_annotated_signs_are_kept_beside_the_recognisers_and_only_those_are_learned_from(tmp_path):
    times = np.arange(0, 240, 0.1)
    seen = Clip(0, 240, (Track("camera_0", ("still",), times, (times // 10 % 3 == 0)[:, None].astype("f")),))
    taught = reading.read(annotated(tmp_path / "a.csv"), "mila", rules(), None, lambda _: seen).taught
    assert {name for each in learning.examples(taught) for name in each.windows[0].names} == {"still", "speed:still"}
    found = meanings.of(taught, {}, [], rules(), ["still"])
    assert found.table["pale"]["displeasure"] == found.table["still"]["displeasure"] == (8, 8)
    assert ("still",) in [each.signs for each in found.proposals]
    all_day = meanings.of(taught, {}, seen.windows(80), rules(), ["still"])
    assert ("still",) not in [each.signs for each in all_day.proposals]


def a_week(noticed, answers=()):
    records = [(NOON - 60 * n, Minute(int(NOON) - 60 * n, {"neutral": 60}, (), {})) for n in range(1500)]
    for number in range(1, 7):
        at = NOON - 3600 * number
        records += [(at, journal.LabelKept(f"{number}{tap}", "displeasure", "carer", at, at + 5)) for tap in "ab"]
        if number <= noticed:
            records += [
                (at - 9, journal.EpisodeOpened(episode=number)),
                (at + 60, journal.EpisodeEnded(30, episode=number)),
            ]
            records.append((at, journal.AlertCalled(f"a{number}", "urgent", ("Sam",), episode=number)))
    for number, after in enumerate(answers, 1):
        answer = journal.Answered(f"a{number}", "on_my_way", after, episode=number)
        records.append((NOON - 3600 * number + after, answer))
    store = Store(None)
    store.commit(Batch(records=[("mila", *record) for record in records]))
    return period.read(store, "mila", date(2027, 1, 1), date(2027, 1, 5), UTC, NOON)


def test_readiness_goes_by_what_the_hub_had_noticed_before_it_was_told():
    found = [readiness.of(a_week(noticed), {}, can_protest=True) for noticed in (4, 5)]
    assert [(each.marked, each.noticed, each.ready_for) for each in found] == [(6, 4, "observe"), (6, 5, "suggest")]


def test_times_to_answer_count_the_calls_that_nobody_answered():
    ward = answering.across({"Mila": a_week(6, [10, 20, 300]).happened}, UTC)
    waits = ward.by_resident["Mila"]
    assert (waits.calls, waits.usual, max(waits.answered), waits.unanswered) == (6, 20, 300, 3)
    assert [ward.by_kind[kind].calls for kind in ("all", "urgent", "day", "night")] == [6, 6, 5, 1]
