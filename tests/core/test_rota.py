"""Who is on duty."""

from datetime import UTC, date

import pytest

from insension_hub.care.rota import Rota
from insension_hub.messages.events import OnShift, RotaRead, Shift
from tests.core.stage import Stage, rules


def team(sam="", alex=""):
    return f"carers: [{{name: Sam, notify: sam, {sam}}}, {{name: Alex, notify: alex, {alex}}}]\n"


def first_called(stage):
    stage.show(2, "scream")
    return stage.pushes[0][1]


def test_agency_staff_are_on_duty_while_they_say_so_even_across_a_restart():
    assert first_called(Stage(team("agency: true"))) == "Alex"
    for later, called in ((60, "Sam"), (3700, "Alex")):
        stage = Stage(team("agency: true"))
        stage.household.tell("mila", OnShift("Sam", 3600), stage.now)
        stage.restart(down=later)
        assert first_called(stage) == called


def test_a_carer_who_has_left_is_never_called():
    stage = Stage(team("until: 2027-01-04", "until: 2027-01-05"))
    stage.show(900, "scream")
    assert {carer for _, carer in stage.pushes} == {"Alex"}


@pytest.mark.parametrize(
    ("titles", "called"),
    [(None, "Sam"), (["Late: ALEX"], "Alex"), (["Samira", "Alex/Kim"], "Alex"), (["Late"], "Sam"), ([], "Sam")],
)
def test_a_calendar_names_who_is_on_duty_and_a_gap_calls_everyone(titles, called):
    stage = Stage(team(*["rota: calendar.rota"] * 2))
    wall = stage.now + stage.household.locale.offset
    if titles is not None:
        shifts = tuple(Shift(wall - 60, wall + 60, title) for title in titles)
        stage.household.tell_all(RotaRead("calendar.rota", shifts), stage.now)
    assert first_called(stage) == called


@pytest.mark.parametrize(("title", "called"), [("Sam B", "Sam B"), ("Sam, late", "Sam"), ("kim", "Kim Lee")])
def test_the_longest_name_wins_and_a_first_name_of_her_own_is_enough(title, called):
    carers = (f"{{name: {name}, notify: a, rota: calendar.rota}}" for name in ("Sam", "Sam B", "Kim Lee"))
    stage = Stage(f"carers: [{', '.join(carers)}]")
    stage.household.tell_all(RotaRead("calendar.rota", (Shift(0, 1e12, title),)), stage.now)
    assert first_called(stage) == called


def test_the_cover_of_a_day_shows_its_gap_and_a_night_belongs_to_the_day_before():
    carers = rules(team('only_when: {days: mon, time: "21:00-07:00"}', 'only_when: {time: "07:30-21:00"}')).carers
    cover = Rota().cover(carers, carers, date(2027, 1, 5), UTC)
    assert [((each.end - each.start) / 3600, each.carers) for each in cover] == [
        (7, ("Sam",)),
        (0.5, ()),
        (13.5, ("Alex",)),
        (3, ()),
    ]
