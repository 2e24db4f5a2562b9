"""Whether a trial counts does not depend on how it went."""

import pytest

from tests.core.stage import LAMP, Stage

SUGGEST = "autonomy: suggest\n"
TURN = "responses: {turn: {ask_carer: Turn her over}}\n"


def cries(stage, seconds, *, until):
    """She cries until a time, and is calm after it."""
    for _ in range(seconds):
        stage.show(1, "cry" if stage.t < until else "")


@pytest.mark.parametrize("tap_after", [3, 25, 50])
@pytest.mark.parametrize("helps", [True, False])
def test_a_carers_prompt_resolved_discards_neither_success_nor_failure(helps, tap_after):
    stage, until = Stage(SUGGEST + LAMP), 12 if helps else 150
    cries(stage, 10, until=until)
    stage.answer("approve")
    cries(stage, tap_after, until=until)
    stage.answer("resolved")
    cries(stage, 200, until=until)
    assert stage.cases == [("lamp", helps)]


@pytest.mark.parametrize(("autonomy", "answer"), [("suggest", "approve"), ("act", "on_my_way")])
@pytest.mark.parametrize("helps", [True, False])
def test_what_a_carer_is_asked_to_do_is_a_trial_too(autonomy, answer, helps):
    stage, until = Stage(f"autonomy: {autonomy}\n{TURN}"), 40 if helps else 150
    cries(stage, 20, until=until)
    stage.answer(answer)
    cries(stage, 200, until=until)
    assert stage.cases == [("turn", helps)]


@pytest.mark.parametrize("attended", [True, False])
def test_an_episode_is_untreated_only_if_no_carer_attended(attended):
    stage = Stage()
    cries(stage, 10, until=20)
    if attended:
        stage.answer("on_my_way")
    cries(stage, 90, until=20)
    assert [case.calm for case in stage.stored.values()] == ([] if attended else [True])


CUT_SHORT = {
    "a visitor": lambda stage: stage.send("context", {"source": "camera", "people": {"gran": 0.9}}),
    "a pause": lambda stage: stage.send("pause", {"for": "10m"}),
    "a carer stops it": lambda stage: stage.verdict("stop"),
    "the hub is off": lambda stage: stage.restart(300),
    "she is lost from sight": lambda stage: stage.wait(300),
}


@pytest.mark.parametrize("how", CUT_SHORT)
@pytest.mark.parametrize("helps", [True, False])
@pytest.mark.parametrize(("after", "counts"), [(20, False), (50, True), (70, True)])
def test_a_trial_that_is_cut_short_counts_or_not_whichever_way_it_was_going(how, helps, after, counts):
    stage, until = Stage(LAMP), after - 10 if helps else 200
    cries(stage, after, until=until)
    CUT_SHORT[how](stage)
    cries(stage, 150, until=until)
    assert stage.cases == ([("lamp", helps)] if counts else [])


@pytest.mark.parametrize(("calm_for", "calm"), [(3, False), (120, True)])
def test_protest_fails_a_response_on_trial_and_leaves_one_that_has_already_calmed_her(calm_for, calm):
    stage = Stage(LAMP)
    stage.show(10, "cry")
    stage.show(calm_for)
    stage.show(2, "head_shake")
    stage.show(60)
    assert (stage.cases, stage.heard("command")[-1]["status"]) == ([("lamp", calm)], "undone")
