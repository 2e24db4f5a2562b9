"""A simulated week at home, with the example rules, noisy signs and a taught model, calls only for real episodes."""

import random
from datetime import datetime
from pathlib import Path

from insension_hub.messages.effects import Push
from insension_hub.messages.recording import Line
from insension_hub.rules import folder
from insension_hub.simulation.replay import Replay

HOUR, DAY, STEP = 3600, 86_400, 2.5
REAL = [0 * DAY + 17 * HOUR, 2 * DAY + 2 * HOUR, 3 * DAY + 7.5 * HOUR, 5 * DAY + 11 * HOUR]
"""When she cries for five minutes, and nothing in the room helps."""


def test_a_week_with_a_day_centre_nights_and_dystonia_calls_only_for_real_episodes():
    chance, pushes, alerts = random.Random(7), [], []

    class Week(Replay):
        def deliver(self, resident, effects, now):
            pushes.extend((now - self.start, effect) for effect in effects if isinstance(effect, Push))
            alerts.extend(effect.alert for effect in effects if isinstance(effect, Push))
            super().deliver(resident, effects, now)

    rules = folder.load(Path(__file__).parents[2] / "rules").rules
    week = Week(rules, datetime.fromisoformat("2027-01-04T00:00+03:00"), lambda line: None, pushes.append)
    week.play(Line(0, entity="input_boolean.mila_feed", state="off"))
    where, twitch, blind = None, (0, 0), (0, 0)
    for step in range(int(7 * DAY / STEP)):
        t = step * STEP
        hour = t % DAY / HOUR
        place = "not_home" if t < 5 * DAY and 9 <= hour < 15.5 else "home"
        if place != where:
            week.play(Line(t, entity="person.mila", state=(where := place)))
        if t % 1800 == 0:
            week.play(Line(t, "zigbee2mqtt/mila_room", {"temperature": 21, "illuminance": 200}))
        if place != "home":
            continue
        if t > twitch[1]:
            twitch = (begins := t + chance.uniform(900, 3600), begins + chance.uniform(1, 90))
        if t > blind[1]:
            blind = (begins := t + chance.uniform(600, 7200), begins + chance.uniform(5, 400))
        crying = any(at <= t < at + 300 for at in REAL)
        week.play(Line(t, "insension/mila/signals", {"source": "microphone", "signals": {"cry": crying, "groan": 0}}))
        if 6.5 <= hour < 20.5:
            signs = {
                "arch_back": twitch[0] <= t,
                "smile": chance.random() < 0.01,
                "eyes_closed": chance.random() < 0.03,
            }
            signs = {sign: 0.7 * shows + 0.3 * chance.random() for sign, shows in signs.items()}
            signs["brows_raised"] = 0.3 * chance.random() + 0.7 * (t % HOUR < 60)
            week.play(
                Line(t, "insension/mila/signals", {"source": "camera", "signals": {} if blind[0] <= t else signs})
            )
        if t < DAY and 16 <= hour < 20 and t % HOUR in (30, 1830):
            week.play(Line(t, "insension/mila/feedback", {"label": "pleasure" if t % HOUR < 60 else "neutral"}))
        if alerts and t % 60 == 0:
            week.play(Line(t, "insension/mila/feedback", {"alert": alerts.pop(), "answer": "on_my_way"}))
        if chance.random() < 0.05:  # A stray second.
            week.play(Line(t + 1.5, "insension/mila/signals", {"source": "microphone", "signals": {"cry": 1}}))
    episodes = [next((at for at in REAL if at <= t < at + 300), t) for t, _ in pushes]
    assert sorted(set(episodes)) == REAL
    assert len({push.alert for _, push in pushes}) == len(REAL)
