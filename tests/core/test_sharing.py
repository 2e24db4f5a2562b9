"""Residents who share a room, a device or a phone."""

import pytest

from insension_hub.messages.effects import Push
from insension_hub.messages.journal import ChangedByHand
from tests.core.stage import SONG, Stage

TOGETHER = "lives_in: nursery\n"


def warming(degrees, minutes):
    warm = f"action: climate.set_temperature, entity: climate.room, data: {{temperature: {degrees}}}"
    return f"responses: {{warm: {{{warm}, lasts: {minutes}m}}}}\n"


def heater(minutes):
    return (
        f"responses: {{fan: {{kind: other, topic: plug/set, payload: 'ON', undo_payload: 'OFF', lasts: {minutes}m}}}}\n"
    )


def upset(stage, who):
    """Ten seconds of crying, and then enough calm to end the episode."""
    for second in range(70):
        signals = {"cry": float(second < 10), "scream": 0}
        stage.send(f"insension/{who}/signals", {"source": "camera", "signals": signals})
        stage.wait(1)


def warmed_twice(room, hers, his):
    stage = Stage(room + warming(21, hers), others={"noah": room + warming(23, his)})
    stage.entity("climate.room", "heat", temperature=17)
    stage.send("room", {"temperature": 17})
    upset(stage, "mila")
    upset(stage, "noah")
    return stage


@pytest.mark.parametrize("room", ["", TOGETHER], ids=["two rooms", "one room"])
@pytest.mark.parametrize(("hers", "his", "settings"), [(20, 5, [21, 23, 21, 17]), (5, 20, [21, 23, 17])])
@pytest.mark.parametrize("down", [None, 0, 60])
def test_a_shared_thermostat_goes_back_to_before_either_response(room, hers, his, settings, down):
    stage = warmed_twice(room, hers, his)
    if down is not None:
        stage.restart(down)
    stage.wait(1800)
    assert [data["temperature"] for _, data in stage.calls] == settings
    assert stage.of(ChangedByHand) == []


def test_a_hand_takes_a_shared_device_from_both():
    stage = warmed_twice("", 20, 5)
    stage.entity("climate.room", "heat", temperature=19)
    stage.wait(1800)
    assert [data["temperature"] for _, data in stage.calls] == [21, 23]


@pytest.mark.parametrize(("hers", "his"), [(20, 5), (5, 20), (5, 5)])
@pytest.mark.parametrize("down", [0, 600, 3000])
def test_a_shared_plug_ends_off_whichever_response_ran_out_while_the_hub_was_down(hers, his, down):
    stage = Stage(heater(hers), others={"noah": heater(his)})
    upset(stage, "mila")
    upset(stage, "noah")
    stage.restart(down)
    stage.wait(1800)
    sent = [line.payload for line in stage.out if line.topic == "plug/set"]
    assert (sent[:2], sent[-1]) == (["ON", "ON"], "OFF")


@pytest.mark.parametrize(("room", "plays"), [("", True), (TOGETHER, False)])
def test_a_roommates_quiet_hours_hold_for_both(room, plays):
    stage = Stage(room + SONG, others={"noah": room + "limits: {quiet_hours: '11:00-13:00'}"})
    upset(stage, "mila")
    assert bool(stage.calls) == plays


@pytest.mark.parametrize(("room", "called_for"), [("", {"mila"}), (TOGETHER, {"mila", "noah"})])
def test_a_microphone_hears_everyone_who_lives_in_its_room(room, called_for):
    stage = Stage(
        room + "microphones: {ear: {source: 'rtsp://127.0.0.1:9/ear'}}",
        others={"noah": room + "carers: [{name: Kim, notify: mobile_app_kim}]"},
    )
    stage.show(2, "scream", source="ear")
    assert {push.alert.partition("-")[0] for push in stage.of(Push)} == called_for


def test_a_roommate_is_not_company_and_a_carer_who_comes_in_is_there_for_both():
    stage = Stage(TOGETHER + SONG, others=["noah"])
    stage.send("insension/noah/context", {"source": "camera", "people": {"Noah": 0.9, "Alex": 0.9}})
    stage.show(8, "cry")
    assert (stage.pushes, stage.calls) == ([(5.1, "Alex")], [])
    assert list(stage.mila.surroundings.people) == ["alex"]
