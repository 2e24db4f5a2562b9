"""Whatever is thrown at the core, in whatever order, no care rule breaks.

The checks read only what went in and what came out, never the core's own state.
"""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from insension_hub.messages.effects import Act, Push
from insension_hub.messages.events import Locale
from insension_hub.messages.teaching import Label
from tests.core.stage import Stage

RULES = """
responses:
  lamp: {action: light.turn_on, entity: light.lamp, data: {brightness: 100}, lasts: 4m, cool_down: 1m}
  song: {action: media_player.media_play, entity: media_player.radio, lasts: 4m, runs_per_day: 3}
  warm: {action: climate.set_temperature, entity: climate.room, data: {temperature: 22}, lasts: 4m}
room:
  temperature: {topic: room, field: temperature, stale_after: 10m}
passport:
  - {when: smile, means: pleasure}
  - {when: cry, means: displeasure, certainty: always}  # So no label may weaken it: rule 2.
  - {when: scream, means: displeasure, urgent: true}
  - {when: head_shake, means: protest}
"""
DEVICES = {"lamp": "light.lamp", "song": "media_player.radio", "warm": "climate.room"}
SHOWN = st.sampled_from([(), (), ("cry",), ("cry",), ("scream",), ("smile", "cry"), ("head_shake",), ("smile",)])
SECONDS = st.sampled_from([1, 4, 7, 40, 80, 200, 700])
RANK = {"suggestion": 0, "displeasure": 1, "urgent": 2}


class Care(RuleBasedStateMachine):
    @initialize(autonomy=st.sampled_from(["act", "act", "suggest"]), hour=st.sampled_from(["12:00", "20:50"]))
    def begin(self, autonomy, hour):
        self.stage = Stage(f"autonomy: {autonomy}\n{RULES}", start=f"2027-01-05T{hour}+00:00")
        self.stage.household.tell_all(Locale(0, UTC), self.stage.now)
        self.offset, self.paused_until, self.thermometer = 0, 0, (-1e9, 0)
        self.by_hand, self.never, self.answered, self.given = {}, set(), {}, 0
        self.checked = 0
        self.reading(17)

    @property
    def watched(self):
        return self.stage.t >= self.paused_until

    def statuses(self, subtopic):
        latest = {}
        for message in self.stage.heard(subtopic):
            latest[message["id"]] = message
        return latest

    def running(self):
        started = (message for message in self.statuses("command").values() if message["status"] == "started")
        return [m for m in started if self.by_hand.get(DEVICES[m["response"]], -1) < m["t"]]

    def carer_knows(self, kinds):
        """An alert is open, or was answered so recently that it is not yet time to call again."""
        return any(
            alert["kind"] in kinds
            and (alert["status"] != "resolved" or self.answered.get(name, -1e9) >= self.stage.t - 601)
            for name, alert in self.statuses("alert").items()
        )

    @rule(signs=SHOWN, seconds=SECONDS)
    def show(self, signs, seconds):
        watched = self.watched
        self.stage.show(1, *signs)
        if "scream" in signs:
            assert self.carer_knows({"urgent"}), "rule 1: an urgent sign alerts"
        self.stage.show(seconds, *signs, step=2)
        if watched and "cry" in signs and seconds >= 80:
            assert self.carer_knows({"urgent", "displeasure", "suggestion"}), "rule 1: distress is never hidden"
        if watched and "head_shake" in signs:
            assert not self.running(), "rule 6: her protest undoes"

    @rule(seconds=SECONDS)
    def lose_sight(self, seconds):
        began, watched = self.stage.t, self.watched
        self.stage.wait(seconds)
        ended = [a for a in self.stage.heard("alert", status="resolved") if a["t"] > began + 3 and a["kind"] in RANK]
        assert not ended, "rule 3: not seen is never calm"
        if watched and seconds >= 7:
            assert self.stage.state == "not_seen"
        if watched and seconds >= 700:
            told = [a["t"] for a in self.stage.heard("alert", kind="not_seen")]
            assert told, "rule 3: a carer is told"
            assert max(told[-1], *self.answered.values(), 0) >= self.stage.t - 3601

    @precondition(lambda self: self.stage.heard("alert"))
    @rule(answer=st.sampled_from(["on_my_way", "resolved", "false_alarm", "approve"]), pick=st.integers(1, 3))
    def answer(self, answer, pick):
        names = list(self.statuses("alert"))
        before = len(self.stage.heard("alert"))
        self.stage.send("feedback", {"alert": names[-min(pick, len(names))], "answer": answer})
        self.answered |= {
            alert["id"]: self.stage.t for alert in self.stage.heard("alert")[before:] if "answer" in alert
        }
        self.given += answer == "false_alarm"

    @rule(label=st.sampled_from(["neutral", "pleasure"]))
    def label(self, label):
        self.stage.send("feedback", {"label": label})
        self.given += 1

    @rule(name=st.sampled_from(list(DEVICES)), answer=st.sampled_from(["never", "allow"]))
    def forbid(self, name, answer):
        self.stage.send("feedback", {"command": name, "answer": answer})
        self.never.add(name) if answer == "never" else self.never.discard(name)

    @rule(seconds=st.sampled_from([0, 60, 900]))
    def pause(self, seconds):
        self.stage.send("pause", {"for": seconds})
        self.paused_until = self.stage.t + seconds

    @rule(degrees=st.sampled_from([17, 17, 26]))
    def reading(self, degrees):
        self.stage.send("room", {"temperature": degrees})
        self.thermometer = (self.stage.t, degrees)

    @precondition(lambda self: any(m["response"] == "lamp" and m["t"] < self.stage.t - 6 for m in self.running()))
    @rule(brightness=st.sampled_from([20, 240]))
    def change_by_hand(self, brightness):
        self.stage.entity("light.lamp", "on", brightness=brightness)
        self.by_hand["light.lamp"] = self.stage.t

    @rule(old=st.sampled_from([("signals", {"source": "x", "signals": ["scream"]}), ("pause", {"for": "1h"})]))
    def old_news(self, old):
        self.stage.show(0.1)  # Any labels are fitted first.
        before = len(self.stage.effects)
        self.stage.send(*old, retain=True)
        self.stage.send(old[0], {**old[1], "at": self.stage.now + self.offset - 120})
        assert len(self.stage.effects) == before, "rule 7"

    @rule(down=st.sampled_from([0, 30, 400]))
    def restart(self, down):
        self.stage.restart(down)

    @rule(offset=st.sampled_from([0, -86_400, 3600, 10 * 3600]))
    def set_the_clock(self, offset):
        self.offset = offset
        self.stage.household.tell_all(Locale(offset, UTC), self.stage.now)
        self.stage.send("room", {})  # The devices' answers come with the next line.

    def quiet(self, t):
        return not 7 <= datetime.fromtimestamp(self.stage.start + t + self.offset, UTC).hour < 21

    @invariant()
    def only_listed_responses_run_within_limits_and_people_win(self):
        for t, effect in self.stage.effects[self.checked :]:
            if isinstance(effect, Push):
                assert not any(sign in effect.message for sign in ("cry", "scream")), "rule 9"
            for call in effect.calls if isinstance(effect, Act) else ():
                assert call.entity in DEVICES.values()
                assert t >= self.by_hand.get(call.entity, -1e9) + 3600, "rule 6: a change by hand stays"
                if effect.starts:
                    assert call.entity not in [DEVICES[name] for name in self.never], "rule 6: never"
                    assert not (call.entity == DEVICES["song"] and self.quiet(t)), "rule 5: quiet hours"
                    assert call.data.get("volume_level", 0) <= 0.5
                    assert call.entity != DEVICES["warm"] or (
                        t - self.thermometer[0] <= 600 and self.thermometer[1] <= 24
                    )
        self.checked = len(self.stage.effects)
        assert len(self.stage.heard("command", response="song", status="started")) <= 3 or self.stage.t > 86_400

    @invariant()
    def what_was_started_is_undone_in_time(self):
        for command in self.running():
            name, now = command["response"], self.stage.t
            assert now <= command["t"] + 240, "rule 5: lasts"
            assert name not in self.never
            assert not (name == "song" and self.quiet(now))
            assert name != "warm" or (now - self.thermometer[0] <= 600 and self.thermometer[1] <= 24)

    @invariant()
    def alerts_keep_rule_four(self):
        histories, hourly = defaultdict(list), defaultdict(list)
        for alert in self.stage.heard("alert"):
            histories[alert["id"]].append(alert)
            if alert["kind"] == "fault" and alert["status"] in ("raised", "escalated"):
                hourly[alert["message"]].append(alert["t"])
        assert all(later - earlier >= 3600 for times in hourly.values() for earlier, later in pairwise(times))
        for history in histories.values():
            ranks = [RANK.get(alert["kind"], 0) for alert in history]
            assert ranks == sorted(ranks), "a kind only rises"
            assert all("answer" in a for a in history if a["kind"] == "urgent" and a["status"] == "resolved")
        unanswered = [h[-1] for h in histories.values() if h[-1]["kind"] == "urgent" and "answer" not in h[-1]]
        assert not unanswered or max(alert["t"] for alert in unanswered) >= self.stage.t - 1800, "it keeps calling"

    @invariant()
    def labels_come_only_from_carers(self):
        assert len(self.stage.of(Label)) <= self.given, "rule 8"


TestCare = Care.TestCase
TestCare.settings = settings(max_examples=40, stateful_step_count=30)
