import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insension_hub.errors import HubError
from insension_hub.messages.words import seconds
from insension_hub.rules import advice, folder
from insension_hub.rules.settings import load_settings
from insension_hub.rules.values import Hours, hours
from tests.core.stage import load

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "rules/mila.yaml").read_text()


def response(text):
    return f"name: Mila\nresponses:\n  it: {{{text}}}"


@pytest.mark.parametrize("path", ["rules", "rules/care_home"])
def test_the_examples_load_without_advice(path):
    found = folder.load(ROOT / path)
    assert found.rules
    assert not found.errors
    assert [each for rules in found.rules.values() for each in advice.on(rules)] == []


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("", 1, "name is missing"),
        ("name: Mila\nname: Ben", 2, "already set on line 1"),
        ("name: Mila\n\ntimings: {}", 3, "Did you mean `timing`?"),
        ("name: Mila\ntiming:\n  dwell: soon", 3, "like 30s, 5m or 2h"),
        ("name: Mila\ntiming:\n\tdwell: 5s", 3, "not tabs"),
        ("name:\xa0Mila\nautonomy: act", 2, "Line 1 has a no-break space"),
        ("name: Mila\npassport:\n- {when: a, means: pleasure}\n- {when: a, means: joy}", 4, "'pleasure'"),
        ("name: Mila\npassport:\n- {when: a, means: demand, wants: song}", 3, "no response `song`"),
        ("name: Mila\npassport:\n- {when: a, means: protest, times: 3}", 3, "`within`"),
        ("name: Mila\npassport:\n- when: a\n  means: protest\n  only_when:\n    fed: on", 6, "not under `room`"),
        ("name: Mila\nsituations:\n  night: {when: {time: 22:30}}", 3, '"20:30-06:30"'),
        ("name: Mila\ncarers:\n- {name: Sam}", 3, "`notify`"),
        ("name: Mila\ncarers:\n- {name: Sam, notify: !secret sam}", 3, "no secret `sam`"),
        ("name: !!python/object/apply:os.getcwd []", 1, "not supported"),
        ("name: " + "[" * 5000, 1, "levels"),
        ("name: &a [*a]", 1, "aliases"),
        ("name: Mila\n#" + "x" * 600_000, 1, "larger than"),
        (response("action: lock.unlock, entity: lock.door"), 3, "never drives"),
        (response("action: cover.open_cover, entity: cover.mila_bed_head"), 3, "never drives"),
        (response("kind: other, topic: hoist/set, payload: up"), 3, "never drives"),
        (response("action: light.turn_on, entity: light.a, data: {flash: short}"), 3, "seizures"),
        (response("kind: light, topic: a/set, payload: {effect: blink}"), 3, "seizures"),
        (response("""kind: light, topic: a/set, payload: '{"effect": "blink"}'"""), 3, "seizures"),
        (response("action: light.turn_on, entity: light.a, data: {transition: 0}"), 3, "must fade"),
        (response("action: light.turn_on, entity: light.a, data: {area_id: all}"), 3, "under `entity`"),
        (response("action: light.toggle, entity: light.a"), 3, "could not undo"),
        (response("action: climate.set_temperature, entity: climate.a, data: {temperature: 80}"), 3, "26.67 °C"),
        (response("action: climate.turn_on, entity: climate.a, kind: other"), 3, "`heat`"),
        (response("action: media_player.volume_set, entity: media_player.a, data: {volume_level: 0.8}"), 3, "volume"),
        (response("action: light.turn_on, entity: light.a, data: {brightness_pct: 200%}"), 3, "from 0 to 100"),
        (response("action: climate.set_temperature, entity: climate.a"), 3, "needs `temperature`"),
        (response("action: media_player.play_media, entity: media_player.a"), 3, "needs `media_content_id`"),
        (response("ask_carer: Look, only_when: {time: ''}"), 3, "nothing to compare"),
        (response("topic: a/set, payload: on"), 3, "needs `kind`"),
        (response("kind: heat, topic: a/set, payload: on"), 3, "`undo_payload`"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_mistake_is_told_with_its_file_line_and_fix(text, line, says):
    error = str(load(mila=text).errors["mila"])
    assert f"mila.yaml:{line}: " in error
    assert says in error


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        EXAMPLE.replace('"on"', "on").replace('"20:30-06:30"', "20:30-06:30").encode(),
        EXAMPLE.replace('"on"', "yes").replace("20:30-06:30", "8.30 pm \u2013 6.30 am").encode(),
        EXAMPLE.replace("means: displeasure", "Means: Displeasure").replace("3m", "3 minutes").encode(),
        ("---\n" + EXAMPLE + "\n\ntiming:\n").encode(),
    ],
    ids=range(6),
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    (tmp_path / "Mila.YML").write_bytes(saved)
    assert folder.load(tmp_path).rules["mila"].model_dump() == load(mila=EXAMPLE).rules["mila"].model_dump()


def test_shared_rules_come_after_her_own_and_secrets_are_filled_in():
    found = load(
        _shared="carers: [{name: Nurse, notify: !secret ward}, {name: Sam, notify: b}]\n"
        "timing: {dwell: 9s, try_for: 9s}",
        secrets="ward: mobile_app_ward",
        mila="name: Mila\ncarers: [{name: Sam, notify: a}]\ntiming: {dwell: 1s}",
        ben="name: [",
    )
    mila = found.rules["mila"]
    assert [carer.reached_by for carer in mila.carers] == ["notify.a", "notify.mobile_app_ward"]
    assert (mila.timing.dwell, mila.timing.try_for) == (1, 9)
    assert list(found.errors) == ["ben"]


def test_a_mistake_in_the_shared_file_is_told_once_at_its_own_line():
    [message] = load(_shared="\ntiming: {dwell: x}", mila="name: Mila", ben="name: Ben").messages
    assert "_shared.yaml:2: timing.dwell" in message


def test_a_lamp_by_the_bed_is_not_a_bed():
    assert not load(mila=response("action: switch.turn_on, entity: switch.bed_lamp")).errors


def test_the_example_settings_load_with_paths_from_their_own_folder():
    assert load_settings(ROOT / "config.example.yaml").rules_dir == ROOT / "rules"
    with pytest.raises(HubError, match="No such file"):
        load_settings(ROOT / "missing.yaml")


@given(st.integers(0, 99), st.integers(0, 59), st.sampled_from(["{}h{}m", "{} h {} min", "{}:{:02}:00"]))
def test_lengths_of_time(hour, minute, spelling):
    assert seconds(spelling.format(hour, minute)) == hour * 3600 + minute * 60


@given(st.integers(0, 1439), st.integers(1, 1439), st.integers(0, 1439))
def test_a_stretch_of_the_day_holds_its_own_minutes(start, length, minute):
    end = (start + length) % 1440
    stretch = hours(f"{start // 60}:{start % 60:02}-{end // 60}:{end % 60:02}")
    assert stretch == Hours(start, end)
    assert stretch.contains(minute) == ((minute - start) % 1440 < length)


WORDS = list(re.finditer(r'\{[^{}]*\}|"[^"]*"|[\w.]+', re.sub(r"(?m)#.*$", lambda m: " " * len(m[0]), EXAMPLE)))


@settings(max_examples=300)
@given(
    st.sampled_from(WORDS),
    st.sampled_from(["", "[]", "{}", "-1", "1e999", "on", "[[1]]", "{a: {}}", "'", "*x", ".nan"]),
)
def test_any_damage_to_a_file_gives_rules_or_a_message_with_a_line(place, damage):
    found = load(mila=EXAMPLE[: place.start()] + damage + EXAMPLE[place.end() :])
    assert found.rules or re.search(r"mila\.yaml:\d+: ", str(found.errors["mila"]))
