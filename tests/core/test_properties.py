"""What holds for any rules, carers, answers, noise and restarts. Each seed makes one home and one stretch of its day.

Set CARE_SEEDS to search further.
"""

import os
import random

import pytest
import yaml

from insension_hub.messages.effects import Act, Case, Clear, Publish, Push
from insension_hub.messages.journal import Entry
from insension_hub.messages.words import AlertKind
from tests.core.stage import Stage

SEEDS = range(int(os.environ.get("CARE_SEEDS", "20")))
SIGNS = ("cry", "scream", "head_shake")
KINDS: list[AlertKind] = ["urgent", "displeasure", "suggestion", "request", "not_seen", "fault"]
AT_FIRST = {
    "light.lamp": ("on", {"brightness": 200}),
    "climate.room": ("heat", {"temperature": 18}),
    "media_player.radio": ("paused", {"volume_level": 0.8}),
    "cover.blind": ("open", {"current_position": 70}),
}
PLUG = "plug/set"
ROOMS = ["", "lives_in: nursery\n"]


def some_responses(chance):
    every = {
        "dim": {"action": "light.turn_on", "entity": "light.lamp", "data": {"brightness": chance.choice([30, 90])}},
        "dark": {"action": "light.turn_off", "entity": "light.lamp"},
        "warm": {
            "action": "climate.set_temperature",
            "entity": "climate.room",
            "data": {"temperature": chance.choice([20, 22, 23])},
        },
        "song": {"action": "media_player.media_play", "entity": "media_player.radio"},
        "shade": {"action": "cover.close_cover", "entity": "cover.blind"},
        "plug": {"kind": "other", "topic": PLUG, "payload": "ON", "undo_payload": "OFF"},
    }
    timed = {name: each | {"lasts": chance.choice([40, 150, 600]), "cool_down": 20} for name, each in every.items()}
    return dict(chance.sample([*timed.items(), ("turn", {"ask_carer": "Turn her over"})], chance.randint(0, 4)))


def some_rules(chance):
    carers = [{"name": name, "notify": f"mobile_app_{name.lower()}"} for name in ("Sam", "Alex", "Kim")]
    carers = [*carers[: chance.randint(1, 3)], *[{"name": "Chime", "action": "script.chime"}][: chance.randint(0, 1)]]
    for carer in carers:
        if chance.random() < 0.4:
            carer["only_when"] = {"time": chance.choice(["07:00-19:00", "21:00-07:00", "12:00-20:55"])}
        if chance.random() < 0.4:
            carer["kinds"] = chance.sample(KINDS, 2)
    choices = {
        "dwell": [5, 12, 40],
        "calm_for": [15, 30, 90],
        "try_for": [20, 60, 150],
        "escalate_after": [45, 120],
        "attend_within": [120, 300],
    }
    return {
        "autonomy": chance.choice(["act", "act", "suggest"]),
        "carers": chance.sample(carers, len(carers)),
        "timing": {name: chance.choice(values) for name, values in choices.items()},
        "responses": some_responses(chance),
    }


class Home(Stage):
    """Mila and Noah, who has the same kind of rules and the same devices."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.hers, his = some_rules(chance), some_rules(chance)
        his["responses"] |= {name: dict(each) for name, each in self.hers["responses"].items() if chance.random() < 0.6}
        room = chance.choice(ROOMS)
        start = f"2027-01-05T{chance.choice(['12:00', '20:50', '23:50'])}+00:00"
        super().__init__(room + yaml.safe_dump(self.hers), start, {"noah": room + yaml.safe_dump(his)})
        self.after_each_event = lambda: None
        for entity, (state, attributes) in AT_FIRST.items():
            self.entity(entity, state, **attributes)
        self.send("room", {"temperature": 17})

    def both_show(self, seconds, hers=(), his=()):
        for _ in range(seconds // 2):
            for who, signs in (("mila", hers), ("noah", his)):
                signals = {sign: float(sign in signs) for sign in SIGNS}
                self.send(f"insension/{who}/signals", {"source": "camera", "signals": signals})
                self.after_each_event()
            self.wait(2)

    def go_about(self, steps, *, outages):
        chance = self.chance
        for _ in range(steps):
            shown = [chance.choice([(), (), ("cry",), ("cry",), ("cry",), ("head_shake",)]) for _ in range(2)]
            self.both_show(chance.choice([4, 16, 44, 70]), *shown)
            luck, who = chance.random(), chance.choice(["mila", "noah"])
            if luck < 0.45:
                answer = chance.choice(["approve", "approve", "on_my_way", "resolved"])
                self.send(f"insension/{who}/feedback", {"alert": "open", "answer": answer, "by": "Sam"})
            elif luck < 0.52:
                self.both_show(2, ["scream"])
            elif luck < 0.58:
                self.send(f"insension/{who}/pause", {"for": 30})
            elif luck < 0.68:
                self.wait(chance.choice([10, 200]))
            elif luck < 0.85 and outages:
                self.restart(chance.choice([0, 20, 130, 500]))
            elif luck < 0.92:
                self.hers = some_rules(chance)
                self.reload(chance.choice(ROOMS) + yaml.safe_dump(self.hers))
            self.after_each_event()

    def reached_a_person(self, since):
        return [
            t
            for t, push in self.effects
            if isinstance(push, Push) and push.alert.startswith("mila") and push.action.startswith("notify.")
            if t >= since and push.kind in ("displeasure", "urgent", "suggestion")
        ]


@pytest.mark.parametrize("seed", SEEDS)
def test_sustained_distress_reaches_a_person_in_bounded_time_whatever_came_before(seed):
    home = Home(seed)
    home.go_about(8, outages=True)
    home.send("pause", {"for": 0})
    timing, chance = home.hers["timing"], home.chance
    for _ in range(2):
        began, lull = home.t, chance.choice([0, 0, 10, 40])
        # An answer buys `attend_within`, and a ladder that was already far up waits for its next round.
        alert = home.mila.state.alerts.latest("distress")
        waiting = alert.next_at - home.now if alert and alert.answered_at is None else 0
        assert waiting <= 3600
        bound = 3 * (timing["dwell"] + 2) * (1 + lull / 18) + timing["try_for"] + 3 * lull
        bound += max(timing["attend_within"], waiting)
        while not home.reached_a_person(began) and home.t < began + bound:
            home.both_show(20, ["cry"])
            home.both_show(lull)
            if chance.random() < 0.1:
                home.restart()
        assert home.reached_a_person(began)
        answer = chance.choice(["approve", "on_my_way", "resolved", "false_alarm"])
        home.wait(0.1)
        home.send("feedback", {"alert": "open", "answer": answer})


@pytest.mark.parametrize("seed", SEEDS)
def test_calm_with_stray_frames_never_reaches_a_person(seed):
    home = Home(seed)
    chance = home.chance
    share, step = chance.choice([0.01, 0.03, 0.03]), chance.choice([0.1, 0.2, 0.5])
    home.send("insension/noah/pause", {"for": "1h"})
    for _ in range(1500):
        home.show(step, *(sign for sign in ("cry", "head_shake") if chance.random() < share), observed=SIGNS)
        if chance.random() < 0.002:
            home.restart(chance.choice([0, 20]))
    assert (home.pushes, home.calls) == ([], [])


@pytest.mark.parametrize("seed", SEEDS)
def test_every_device_ends_where_it_began(seed):
    home = Home(seed)
    home.go_about(16, outages=True)
    home.wait(1500)
    for entity, (state, attributes) in AT_FIRST.items():
        now = home.devices.states[entity]
        assert (entity, now.state, now.attributes) == (entity, state, attributes)
    assert [line.payload for line in home.out if line.topic == PLUG][-1:] in ([], ["OFF"])
    assert not any(map(home.household.has_running_responses, home.household.residents))


def outcomes(home):
    """All that reaches a phone, a device, the journal or the cases."""
    lasting = (Push, Clear, Act, Case, Entry)
    return sorted(
        (round(t, 1), repr(effect))
        for t, effect in home.effects
        if isinstance(effect, lasting) or (isinstance(effect, Publish) and effect.topic == PLUG)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_restart_at_any_event_changes_no_outcome(seed):
    steady, restarted, when = Home(seed), Home(seed), random.Random(-seed)
    seen = 0

    def maybe_restart():
        nonlocal seen
        something_happened = any(isinstance(effect, Entry) for _, effect in restarted.effects[seen:])
        if something_happened or when.random() < 0.03:
            restarted.restart()
        seen = len(restarted.effects)

    restarted.after_each_event = maybe_restart
    for home in (steady, restarted):
        home.go_about(10, outages=False)
        home.wait(700)
    assert outcomes(steady)
    assert outcomes(restarted) == outcomes(steady)
