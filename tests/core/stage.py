"""Plays a resident through the replay driver, in simulated time."""

import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import msgspec
import yaml

from insension_hub.household import Household
from insension_hub.messages.effects import Act, Case, Clear, Push
from insension_hub.messages.events import EntityState
from insension_hub.messages.recording import Line
from insension_hub.rules import folder
from insension_hub.simulation.replay import Replay
from insension_hub.storage import snapshots

BASE = """
name: Mila
autonomy: act
passport:
  - {when: smile, means: pleasure}
  - {when: cry, means: displeasure}
  - {when: scream, means: displeasure, urgent: true}
  - {when: head_shake, means: protest}
room:
  temperature: {topic: room, field: temperature}
  light: {topic: room, field: lux}
carers:
  - {name: Sam, notify: mobile_app_sam}
  - {name: Alex, notify: mobile_app_alex}
"""
LAMP = "responses: {lamp: {action: light.turn_on, entity: light.lamp, data: {brightness: 100}}}\n"
HEAT = (
    "responses: {warm: {action: climate.set_temperature, entity: climate.room, data: {temperature: 22}, lasts: 3h}}\n"
)
SONG = "responses: {song: {action: media_player.media_play, entity: media_player.radio}}\n"
SIGNS = ("smile", "cry", "scream", "head_shake", "reach", "arch_back", "groan", "eyes_closed")


def load(**files):
    with tempfile.TemporaryDirectory() as path:
        for name, text in files.items():
            Path(path, f"{name}.yaml").write_text(text)
        return folder.load(Path(path))


def rules(changes=""):
    """The base rules, with these sections in place of its own."""
    replaced = yaml.safe_load(changes) or {}
    kept = {key: value for key, value in yaml.safe_load(BASE).items() if key not in replaced}
    found = load(mila=yaml.safe_dump(kept) + changes)
    assert not found.errors
    return found.rules["mila"]


class Stage(Replay):
    def __init__(self, changes="", start="2027-01-05T12:00+00:00", others=()):
        self.out, self.warnings, self.effects, self.stored = [], [], [], {}
        self.obeys, self._others_cases = True, defaultdict(dict)
        theirs = others if isinstance(others, dict) else dict.fromkeys(others, changes)
        everyone = {"mila": rules(changes)} | {
            name: rules(f"name: {name.title()}\n{text}") for name, text in theirs.items()
        }
        super().__init__(everyone, datetime.fromisoformat(start), self.out.append, self.warnings.append)

    @property
    def t(self):
        return round(self.now - self.start, 3)

    @property
    def mila(self):
        return self.household.residents["mila"]

    @property
    def view(self):
        return self.household.view("mila", self.now)

    @property
    def state(self):
        return self.heard("state")[-1]["state"]

    def deliver(self, resident, effects, now):
        self.effects += [(round(now - self.start, 3), effect) for effect in effects]
        self._cases_of(resident).update({effect.id: effect for effect in effects if isinstance(effect, Case)})
        super().deliver(resident, [e for e in effects if self.obeys or not isinstance(e, Act)], now)

    def _cases_of(self, resident):
        return self.stored if resident == "mila" else self._others_cases[resident]

    def crashed(self, resident, error):
        raise error

    def send(self, topic, payload, retain=False):
        """A topic with no slash is one of Mila's own, except for `room`."""
        topic = topic if "/" in topic or topic == "room" else f"insension/mila/{topic}"
        self.play(Line(self.t, topic, payload, retain))

    def entity(self, entity, state, **attributes):
        self.play(Line(self.t, entity=entity, state=state, attributes=attributes))

    def show(self, seconds, *present, source="camera", observed=SIGNS, step=1.0):
        """These signs are present for a while, and the other observed ones absent."""
        end = self.t + seconds
        while self.t < end - 1e-6:
            self.send("signals", {"source": source, "signals": {sign: float(sign in present) for sign in observed}})
            self.wait(min(step, end - self.t))

    def wait(self, seconds):
        self.advance(self.start + self.t + seconds)

    def answer(self, answer, **more):
        self.send("feedback", {"alert": self.heard("alert")[-1]["id"], "answer": answer, **more})

    def verdict(self, answer):
        self.send("feedback", {"command": self.heard("command", status="started")[-1]["id"], "answer": answer})

    def reload(self, changes):
        followed = self.household.entities
        self.household.admit("mila", rules(changes), self.now)
        self._resync(self.household.entities - followed)
        self._echoes += self.devices.assume(self.mila.rules)
        self._settle()

    def restart(self, down=0):
        """Go on from what would be on disk."""
        before, stopped_at = self.household, self.now
        stored = {name: snapshots.dump(state) for name, state in before.capture(before.residents, self.now).items()}
        self.household = Household(self.deliver, self.warnings.append, self.crashed, before.switchboard.ledger)
        self.household.locale = before.locale
        self.wait(down)
        for name, hers in before.rules.items():
            cases = list(self._cases_of(name).values())
            self.household.admit(name, hers, self.now, snapshots.load(stored[name]), cases, stopped_at)
        self.advance(self.now)
        self._resync(self.devices.states)
        self._refit()
        self._settle()

    def _resync(self, entities):
        for known in [state for state in self.devices.states.values() if state.entity in entities]:
            self.household.report(EntityState(known.entity, known.state, known.attributes, resync=True), self.now)

    def heard(self, subtopic, **fields):
        """Payloads, each with the `t` at which it went out."""
        lines = [line for line in self.out if line.topic.endswith(f"/{subtopic}")]
        found = [{**msgspec.json.decode(msgspec.json.encode(line.payload)), "t": line.t} for line in lines]
        return [payload for payload in found if all(payload.get(key) == value for key, value in fields.items())]

    def summary(self, subtopic, *keys, **fields):
        return [tuple(payload[key] for key in keys) for payload in self.heard(subtopic, **fields)]

    def of(self, kind):
        return [effect for _, effect in self.effects if isinstance(effect, kind)]

    @property
    def pushes(self):
        return [(t, effect.carer) for t, effect in self.effects if isinstance(effect, Push)]

    @property
    def cleared(self):
        return [effect.action for effect in self.of(Clear)]

    @property
    def calls(self):
        return [(call.action, call.data) for act in self.of(Act) for call in act.calls]

    @property
    def cases(self):
        return [
            (case.response.partition("#")[0], case.calm)
            for case in self.stored.values()
            if case.response and case.weight
        ]
