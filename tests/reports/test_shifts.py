"""For random shifts across midnight, a clock change and restarts, what the pages say agrees with what was done."""

import random
import re
from collections import Counter
from zoneinfo import ZoneInfo

import pytest

from insension_hub.messages.effects import Minute, Push
from insension_hub.messages.events import Locale, PushResult
from insension_hub.messages.journal import Entry
from insension_hub.messages.phrases import verbatim
from insension_hub.reports import happenings
from insension_hub.storage.store import Batch, Store
from insension_hub.web.handover import Sheet
from insension_hub.web.wording import Plain
from tests.core.stage import Stage

BERLIN = ZoneInfo("Europe/Berlin")
PASSPORT = (
    "passport: [{when: cry, means: displeasure, certainty: always}, {when: scream, means: displeasure, urgent: on}]"
)


def shift(chance):
    """The stage, and a tally that is kept without looking at the hub."""
    stage, done = Stage(PASSPORT, start="2026-10-24T23:00+02:00"), Counter()
    stage.household.tell_all(Locale(0, BERLIN), stage.now)
    while stage.t < 5 * 3600:
        stage.show(chance.randint(700, 1300), step=2.5)
        what = chance.choice(["cry", "cry", "scream", "pause", "restart"])
        if what == "restart":
            stage.restart(chance.choice([0, 120]))
        elif what == "pause":
            stage.send("pause", {"for": "1h"})
            stage.wait(seconds := chance.randint(2, 100))
            stage.send("pause", {"for": 0})
            done[f"Paused, {seconds} s" if seconds != 60 else "Paused, 1 min"] += 1
        else:
            stage.show(20, what)
            push, left, answer = (
                stage.of(Push)[-1],
                chance.random() < 0.7,
                chance.choice(["Resolved", "False alarm", None]),
            )
            answer = answer or ("Resolved" if what == "scream" or not left else None)
            if answer:
                stage.answer(answer, by="Alex")
                done[f"Alex answered after … {answer}"] += 1
            result = PushResult(push.alert, push.carer, push.loud, None if left else verbatim("no"))
            stage.household.tell("mila", result, stage.now)
            done[
                "Could not be reached: Sam" if not left else "Called: Sam" if answer else "Called, with no answer: Sam"
            ] += 1
            done.update(episodes=answer != "False alarm", urgent=what == "scream" and answer != "False alarm", upset=20)
    stage.show(120)
    return stage, done


@pytest.mark.parametrize("seed", range(5))
def test_what_is_told_of_a_shift_is_what_happened(seed):
    (stage, done), store = shift(random.Random(seed)), Store(None)
    kept = [("mila", stage.start + t, each) for t, each in stage.effects if isinstance(each, Entry | Minute)]
    store.commit(Batch(records=kept))
    happened = happenings.read(store, "mila", stage.start, stage.now)
    html = Plain("en", BERLIN).render("happenings", happened=happened, start=stage.start)
    text = re.sub(r"after \d+ s:", "after …", " ".join(re.sub("<.*?>", "", html).split()))
    sheet, upset = Sheet(happened, Counter(), 0), done.pop("upset")
    assert (sheet.episodes, sheet.urgent) == (done.pop("episodes"), done.pop("urgent"))
    assert (
        Counter(re.findall(r"Paused, \d+ (?:s|min)|Alex answered after … (?:Resolved|False alarm)|C[\w, ]+: Sam", text))
        == done
    )
    [totals] = store.totals("mila", stage.start - 3600, stage.now, 86_400).values()
    assert totals["displeasure"] == pytest.approx(upset, rel=0.1)
