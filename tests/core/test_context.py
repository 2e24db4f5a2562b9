"""The knowledge base: readings, people, objects, Frigate and situations."""

import os
import time

import pytest

from insension_hub.messages.events import Locale
from tests.core.stage import HEAT, LAMP, SONG, Stage


def holds(stage):
    return stage.mila.surroundings.holding


def situation(stage):
    return stage.mila.surroundings.situation


def test_a_person_outlasts_a_missed_detection_ends_on_evidence_and_fades_without_any():
    stage = Stage()

    def sees(people, then):
        stage.send("context", {"source": "camera", "people": people})
        stage.wait(then)
        return "person:sam" in holds(stage)

    assert sees({"Sam": 0.9}, 1)
    assert sees({}, 2)
    assert sees({"Sam": 0.9}, 200)
    assert stage.mila.surroundings.timeline.since("person:sam") == stage.start
    assert not sees({"Sam": 0.0}, 10)
    assert not sees({"Sam": 0.9}, 400)
    assert "person:sam" in stage.mila.surroundings.timeline.then(stage.start + 100)
    assert "person:sam" not in stage.mila.surroundings.timeline.then(stage.start + 211)


def test_a_doubtful_name_never_adds_up_to_a_person():
    stage = Stage()
    for _ in range(100):
        stage.send("context", {"source": "camera", "people": {"Sam": 0.3}})
    assert holds(stage) == {}


def test_a_carer_in_the_room_is_called_first_and_the_hub_only_offers():
    stage = Stage(LAMP)
    stage.send("context", {"source": "camera", "people": {"alex": 0.9}})
    stage.show(10, "cry")
    assert stage.calls == []
    assert stage.summary("alert", "to", "offer") == [(["Alex"], "lamp")]


def test_a_presence_sensor_can_put_a_carer_in_the_room():
    stage = Stage(
        "room: {badge: {entity: sensor.alex_room}}\n"
        "carers: [{name: Sam, notify: a}, {name: Alex, notify: b, in_room_when: {badge: mila}}]"
    )
    stage.entity("sensor.alex_room", "Mila")
    stage.show(1, "scream")
    assert stage.pushes == [(0.3, "Alex")]


@pytest.mark.parametrize(
    ("condition", "payload", "expected"),
    [
        ("temperature: {below: 19}", {"temperature": "18.5"}, True),
        ("temperature: {below: 66}", {"temperature": 18.5}, True),
        ("temperature: {above: 60 F, below: 18 C}", {"temperature": 18.5}, False),
        ("light: {above: 100}", {"lux": 150}, True),
        ("light: {not: 150}", {"lux": 150}, False),
        ("light: [dim, on]", {"lux": True}, True),
        ("light: {not: 150}", {}, False),
        ("people: none", {}, True),
        ("people: {above: 0}", {}, False),
        ("time: 11:00-12:01", {}, True),
    ],
)
def test_the_condition_grammar(condition, payload, expected):
    stage = Stage("situations: {so: {when: {" + condition + "}}}")
    stage.send("room", payload)
    assert (situation(stage) == "so") == expected


def test_a_condition_can_ask_for_how_long():
    stage = Stage("situations: {dark: {when: {light: {below: 10}, for: 10m}}}")
    for lux, seconds in ((5, 500), (50, 10), (5, 300), (3, 400)):
        stage.send("room", {"lux": lux})
        stage.wait(seconds)
    assert stage.summary("state", "t", situation="dark") == [(1110,)]


def test_a_situation_changes_the_timing_and_a_carer_can_set_one_for_a_while():
    stage = Stage("situations: {bath: {timing: {dwell: 60s}}}")
    stage.send("situation", {"name": "Bath", "for": "5m"})
    stage.show(50, "cry")
    stage.show(300)
    stage.show(10, "cry")
    [(called,)] = stage.summary("alert", "t")
    assert 351 < called <= 355


def test_away_stops_capture_outlasts_a_brief_unavailable_and_was_true_from_the_start():
    stage = Stage("room: {at: {entity: person.mila}}\nsituations: {out: {when: {at: not_home}, watch: false}}")
    stage.entity("person.mila", "not_home")
    stage.wait(5 * 3600)
    stage.entity("person.mila", "unavailable")
    stage.wait(20)
    stage.entity("person.mila", "not_home")
    stage.show(100, "cry")
    assert [line.payload for line in stage.out if line.topic.endswith("capture")] == [True, False]
    assert stage.heard("alert") == []


def test_a_retained_reading_does_not_stop_the_watch():
    stage = Stage("room: {at: {topic: owntracks/mila}}\nsituations: {out: {when: {at: away}, watch: false}}")
    stage.send("owntracks/mila", "away", retain=True)
    assert situation(stage) is None


ZIGBEE = HEAT + "room: {temperature: {topic: zigbee2mqtt/room, field: temperature}}"


@pytest.mark.parametrize("health", ["zigbee2mqtt/bridge/state", "zigbee2mqtt/room/availability"])
def test_zigbee_going_offline_ends_the_heat_and_its_cached_values_are_not_fresh(health):
    stage = Stage(ZIGBEE)
    stage.send("zigbee2mqtt/room", {"temperature": 17, "linkquality": 80})
    stage.show(10, "cry")
    stage.send(health, {"state": "offline"})
    stage.send("zigbee2mqtt/room", {"temperature": 17})
    assert stage.summary("command", "status") == [("started",), ("undone",)]
    assert not stage.mila.surroundings.readings["temperature"].fresh


@pytest.mark.parametrize(("last_seen", "runs"), [("2027-01-05T11:59:00Z", 1), ("2027-01-05T06:00:00Z", 0)])
def test_last_seen_gives_a_zigbee_reading_its_age(last_seen, runs):
    stage = Stage(ZIGBEE)
    stage.send("zigbee2mqtt/room", {"temperature": 17, "last_seen": last_seen}, retain=True)
    stage.show(10, "cry")
    assert len(stage.calls) == runs


FRIGATE = "frigate: {camera: cam}\n"


def test_frigate_counts_leave_her_out_and_names_need_a_sure_score():
    stage = Stage(FRIGATE)
    stage.send("frigate/cam/person", "1")
    assert stage.mila.surroundings.others == 0
    stage.send("frigate/cam/person", "2")
    stage.send("frigate/cam/dog", "1")
    stage.send("frigate/cam/motion", "ON")
    stage.send(
        "frigate/tracked_object_update", {"type": "face", "id": "1", "camera": "cam", "name": "Alex", "score": 0.07}
    )
    seen = {"id": "1", "camera": "cam", "label": "person", "sub_label": ["Sam", 0.95]}
    stage.send("frigate/events", {"type": "update", "after": seen})
    stage.send("frigate/events", {"type": "new", "after": seen | {"camera": "hall", "sub_label": ["Alex", 1]}})
    assert (set(holds(stage)), stage.mila.surroundings.others) == ({"person:someone_1", "person:sam", "object:dog"}, 1)
    stage.send("frigate/events", {"type": "end", "after": seen})
    stage.wait(10)
    assert "person:sam" not in holds(stage)
    stage.send("frigate/available", "offline")
    stage.wait(20)
    assert holds(stage) == {}


def test_frigate_going_offline_is_not_calm():
    stage = Stage(FRIGATE)
    stage.send("frigate/cam/audio/rms", 12.5)
    stage.wait(30)
    stage.send("frigate/cam/status/audio", "offline")
    stage.wait(700)
    assert stage.summary("state", "state") == [("not_seen",), ("neutral",), ("not_seen",)]
    assert stage.heard("alert", kind="not_seen")


@pytest.fixture
def berlin():
    before, os.environ["TZ"] = os.environ.get("TZ"), "Europe/Berlin"
    time.tzset()
    yield
    os.environ.pop("TZ") if before is None else os.environ.update(TZ=before)
    time.tzset()


@pytest.mark.parametrize(
    ("start", "hours"), [("2027-03-27T22:00", 8), ("2027-10-30T22:00", 10), ("2027-06-01T22:00", 9)]
)
def test_hours_follow_the_zone_through_midnight_and_both_clock_changes(berlin, start, hours):
    stage = Stage("autonomy: observe\nsituations: {night: {when: {time: 21:00-07:00}}}", start=start)
    stage.wait(12 * 3600)
    assert stage.summary("state", "t", "situation")[-1] == (hours * 3600, None)


def test_setting_the_clock_moves_quiet_hours_and_no_timer():
    stage = Stage(SONG)
    stage.show(70, "cry")
    stage.household.tell_all(Locale(10 * 3600, stage.household.locale.zone), stage.now)
    stage.show(130, "cry")
    assert stage.summary("command", "t", "status") == [(5, "started"), (70, "undone")]
    assert stage.pushes == [(65, "Sam"), (185, "Alex")]


def test_a_reading_outlasts_a_change_to_what_is_asked_of_it():
    body = "body: {oxygen: {topic: oximeter/oxygen}}\n"
    stage = Stage(body)
    stage.send("oximeter/oxygen", 78)
    stage.reload(
        body + "signs: {low: {oxygen: {below: 90}}}\npassport: [{when: low, means: displeasure, urgent: true}]"
    )
    stage.wait(3)
    assert stage.pushes
