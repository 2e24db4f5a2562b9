"""Every key of the rules can be set on the page, and every edit can be taken back."""

import re
import typing
from pathlib import Path

import aiohttp
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.async_api import expect

from insension_hub.errors import HubError
from insension_hub.rules import document, editing, folder, versions
from insension_hub.rules.resident import Rules
from insension_hub.rules.sources import Camera, Microphone
from insension_hub.rules.values import Part
from insension_hub.web.forms import answers
from insension_hub.web.forms.questions import ITSELF
from insension_hub.web.forms.sections import SECTIONS
from tests.rig.browser import Ingress, phone
from tests.rig.servers import until
from tests.web.test_page import page_hub  # noqa: F401

FILE = Path(__file__).with_name("every_key.yaml")
EVERY_KEY = document.read(FILE).plain()


def parts_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Part):
        yield annotation
        annotations = [field.annotation for field in annotation.model_fields.values()]
    else:
        annotations = typing.get_args(annotation)
    for each in annotations:
        yield from parts_in(each)


def keys_set(value):
    if isinstance(value, Part):
        yield from ((Camera if isinstance(value, Camera) else type(value), key) for key in value.model_fields_set)
        value = dict(value)
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ():
        yield from keys_set(each)


def typed_again(name, item):
    """What an empty form gives when it is filled in as this item's form shows it."""
    whole = name in ("signs", "words")
    fields = answers.fields_of(SECTIONS[name], {ITSELF: item} if whole else item)
    secrets = {key: item[key] for key in ("source", "password") if not whole and key in item}
    typed = answers.answered(SECTIONS[name], {}, fields | secrets)
    return typed[ITSELF] if whole else typed


def test_every_key_of_the_rules_can_be_set_on_the_page():
    rules = Rules.model_validate(EVERY_KEY)
    known = {(part, key) for part in parts_in(Rules) if part is not Microphone for key in part.model_fields}
    assert known - set(keys_set(rules)) == set()
    typed = typed_again("about", EVERY_KEY)
    for name, section in SECTIONS.items():
        if section.shape == "single":
            typed[name] = typed_again(name, EVERY_KEY[name])
        elif section.shape == "list":
            typed[name] = [typed_again(name, item) for item in EVERY_KEY[name]]
        elif section.shape == "named":
            typed[name] = {key: typed_again(name, item) for key, item in EVERY_KEY[name].items()}
    again = Rules.model_validate(typed)
    for key in Rules.model_fields.keys() - {"passport"}:
        assert getattr(again, key) == getattr(rules, key), key
    assert [{**dict(each), "only_when": {*each.only_when}} for each in again.passport] == [
        {**dict(each), "only_when": {*each.only_when}} for each in rules.passport
    ]


async def test_each_form_carries_all_that_is_written(page_hub):  # noqa: F811
    page_hub.write("mila", FILE.read_text())
    await page_hub.start()
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, phone(320) as page:
        await page.goto(f"{ingress.url}settings?r=mila")
        for address in [
            await each.get_attribute("href") for each in await page.get_by_role("link", name="Change").all()
        ]:
            await page.goto(ingress.url + address)
            assert "more than this form can show" not in await page.content(), address
            assert await page.evaluate("document.documentElement.scrollWidth") <= 320, address
            await page.get_by_role("button", name="Save").click()
            await expect(page.get_by_role("status")).to_contain_text("Saved")
            assert (page_hub.rules / "mila.yaml").read_text() == FILE.read_text(), address


@pytest.fixture
async def post(page_hub):  # noqa: F811
    """Submits a form as a manager, and gives the text of the page that follows."""
    page_hub.write("mila", FILE.read_text())
    page_hub.write("ben", "name: Ben")
    await page_hub.start()
    async with Ingress(page_hub.page_port, "1", "Pat") as ingress, aiohttp.ClientSession() as http:
        token = re.search('name="token" value="(\\w+)', await (await http.get(f"{ingress.url}add")).text())[1]

        async def post(path, **form):
            if path == "edit" and (name := form["section"]):
                item = EVERY_KEY if name == "about" else EVERY_KEY[name]
                is_one = SECTIONS[name].shape in ("top", "single")
                item = {} if "remove" in form else item[form["key"]] if "key" in form else item if is_one else {}
                form = answers.fields_of(SECTIONS[name], item) | form
            reply = await http.post(ingress.url + path, data={"token": token, "r": "mila", **form})
            return re.sub(r"\s+", " ", re.sub("<.*?>", " ", await reply.text(), flags=re.DOTALL))

        yield post


async def test_a_mistake_is_told_in_the_words_of_the_form_and_nothing_is_saved(post, page_hub):  # noqa: F811
    for form, said in [
        ({"section": "carers", "name": "Kim", "notify": "a", "only_when_from": "07:00"}, "On duty: Give both"),
        ({"section": "timing", "dwell": "3", "dwell_unit": ""}, "seconds, minutes or hours"),
        ({"section": "consent", "review_by": "2025-01-01"}, "review is due before it was given"),
        ({"section": "about", "name": "ben"}, "That name is taken"),
        ({"section": "passport", "when": "smile", "means": "pleasure", "urgent": "on"}, "cannot be urgent"),
        ({"section": "passport", "key": 1, "means": "demand", "wants": "kite"}, "What is being asked for?: there is"),
        ({"section": "room", "key": "lamp", "remove": "1"}, "still depends on it"),
        ({"section": "cameras", "_name": "?", "source": "rtsp://127.0.0.1:9/"}, "Give it a name"),
    ]:
        assert said in await post("edit", **form)
    assert (page_hub.rules / "mila.yaml").read_text() == FILE.read_text()


async def test_what_refers_to_a_renamed_part_follows_and_every_change_is_taken_back(post, page_hub):  # noqa: F811
    for section, key, name in [
        ("responses", "song", "Her song"),
        ("cameras", "bed", "Jonas's bed"),
        ("room", "lamp", "night light"),
        ("situations", "night", "Bedtime"),
    ]:
        assert "Saved" in await post("edit", section=section, key=key, _name=name)
    await post("move", section="carers", place=1)
    rules = document.read(page_hub.rules / "mila.yaml").validate(Rules)
    assert (rules.passport[1].wants, rules.needs, rules.carers[0].name) == ("her_song", ("jonass_bed", "cot"), "Hall")
    listed = await post("changes", number=1)
    assert ("Pat" in listed, "tulips" in listed) == (True, False)
    assert (page_hub.rules / "mila.yaml").read_text() == FILE.read_text()
    await post("erase", name="Mila")
    assert list(page_hub.rules.rglob("*.json")) == []


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["\n", "\r\n"]), st.data())
def test_any_edits_once_taken_back_give_the_same_file(tmp_path_factory, newline, data):
    file = tmp_path_factory.mktemp("rules") / "mila.yaml"
    texts = [FILE.read_text().replace("\n", newline)]
    for _ in range(data.draw(st.integers(1, 3))):
        wanted = document.parse(file, texts[-1].encode()).plain()
        wanted[data.draw(st.sampled_from(sorted(wanted)))] = data.draw(st.sampled_from(["Zoë", {"a": [1]}, [], "#"]))
        texts.append(editing.rewritten(file, texts[-1], wanted))
        versions.save(file, versions.Change(0, "Pat", "about", *texts[-2:]))
    number = data.draw(st.integers(1, len(texts) - 1))
    versions.save(file, versions.Change(0, "Pat", "restored", texts[-1], versions.of(file)[number].before))
    assert file.read_bytes() == texts[number - 1].encode()


COMMENTED = """# Mila's rules
passport:
  # Since her operation.
  - when:
      - cry  # loud
      - frown  # faint
    urgent: true  # says the nurse
    means: displeasure
  # From her teacher.
  - {when: smile, means: pleasure}  # mostly

# The team
carers: [{name: Sam}, {name: Alex}]
"""


@pytest.mark.parametrize(
    ("change", "gone", "come"),
    [
        (lambda entries: entries[0].pop("urgent"), "    urgent: true  # says the nurse\n", "    # says the nurse\n"),
        (lambda entries: entries[0]["when"].pop(), "      - frown  # faint\n", ""),
        (lambda entries: entries.pop(0), COMMENTED[COMMENTED.index("  # Since") : COMMENTED.index("  # From")], ""),
        (lambda entries: entries.pop(), "  # From her teacher.\n  - {when: smile, means: pleasure}  # mostly\n", ""),
    ],
)
def test_a_comment_stays_with_what_it_is_about(change, gone, come):
    wanted = document.parse(FILE, COMMENTED.encode()).plain()
    change(wanted["passport"])
    assert editing.rewritten(FILE, COMMENTED, wanted) == COMMENTED.replace(gone, come)


def test_an_entry_that_moves_takes_its_comments_along():
    lines = COMMENTED.splitlines(keepends=True)
    assert editing.moved_up(FILE, COMMENTED, "passport", 1) == "".join(
        lines[:2] + lines[8:10] + lines[2:8] + lines[10:]
    )
    assert "[{name: Alex}, {name: Sam}]" in editing.moved_up(FILE, COMMENTED, "carers", 1)
    with pytest.raises(HubError):
        editing.moved_up(FILE, "a: &team [b, c]\ncarers: *team\n", "carers", 1)


def test_a_block_of_text_is_changed_in_place():
    text = "about_me:\n  medical: |\n    No latex\n\n  content: Hums\n"
    changed = editing.rewritten(FILE, text, {"about_me": {"medical": "No nuts", "content": "Hums"}})
    assert changed == "about_me:\n  medical: No nuts\n\n  content: Hums\n"


def test_two_rows_on_one_sensor_both_count_and_a_new_login_replaces_the_old():
    rows = {f"{ITSELF}_{row}{part}": text for row in "01" for part, text in (("", "mat"), ("_value", f"v{row}"))}
    assert answers.answered(SECTIONS["signs"], {}, rows) == {ITSELF: {"mat": ["v0", "v1"]}}
    old = {"source": "rtsp://old/", "username": "a", "password": "old"}
    typed = answers.fields_of(SECTIONS["cameras"], old) | {"source": "rtsp://b:new@new/"}
    assert answers.answered(SECTIONS["cameras"], old, typed) == {"source": "rtsp://b:new@new/"}


async def test_no_edit_breaks_what_another_file_relies_on_and_a_shared_answer_can_be_overruled(post, page_hub):  # noqa: F811
    page_hub.write("ben", "name: Ben\nlives_in: blue_room\nsigns: {lit: {lamp: 'on'}}")
    page_hub.write("_shared", "autonomy: observe\nwalks: true")
    await until(lambda: "ben: rules reloaded" in page_hub.log)
    assert "still depends on it" in await post("edit", section="room", key="lamp", _name="light")
    page_hub.write("mila", "name: Mila\nlives_in: blue_room\nroom: {lamp: {entity: light.lamp}}")
    page_hub.write("ben", "name: Ben\npassport: [{when: lit, means: displeasure}]\nsigns: {lit: {people: none}}")
    await until(lambda: page_hub.log.count("ben: rules reloaded") >= 2)
    assert "still relies on" in await post("edit", r="ben", section="signs", key="lit", remove="1")
    own = dict.fromkeys(("walks", "lives_in", "needs", "readers", "learn_from"), "") | {"model": "auto"}
    await post("edit", r="ben", section="about", name="Ben", autonomy="suggest", **own)
    rules = folder.load(page_hub.rules).rules["ben"]
    assert (rules.autonomy, rules.walks) == ("suggest", False)


async def test_a_new_order_is_in_use_at_once_and_a_misshapen_shared_file_breaks_no_view(post, page_hub):  # noqa: F811
    always = '{when: {time: "00:00-24:00"}'
    page_hub.write("ben", f"name: Ben\nsituations:\n  school: {always}, watch: false}}\n  night: {always}}}\n")
    await until(lambda: "ben: rules reloaded" in page_hub.log)
    assert "Not being watched" in await post("act", r="ben", answer="pause", seconds=0)
    await post("move", r="ben", section="situations", place=1)
    assert "Night" in (now := await post("act", r="ben", answer="pause", seconds=0))
    assert "Not being watched" not in now
    page_hub.write("_shared", "carers: [Sam]")
    assert "has a mistake" in await post("move", r="", section="carers", place=1)
    assert "is on shift until" in await post("rota", carer="Sam", seconds=600)
