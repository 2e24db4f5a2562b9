"""All the residents of one hub: their rooms, which message is whose, and whose deadline is next."""

import heapq
import math
from collections.abc import Callable, Iterable
from typing import Any

from insension_hub import viewing
from insension_hub.care import sight
from insension_hub.care.alerts import FOREMOST
from insension_hub.care.state import CareState
from insension_hub.care.switchboard import Ledger, Switchboard
from insension_hub.messages import wire
from insension_hub.messages.effects import PREFIX, Case, Clear, Effect, Publish, Warn
from insension_hub.messages.events import (
    AlertAnswered,
    EntityState,
    Event,
    Locale,
    Recalled,
    Resumed,
    RoomMessage,
    SaidToBeOut,
    Sighting,
    Signals,
)
from insension_hub.messages.turn import Turn
from insension_hub.messages.views import ResidentView
from insension_hub.resident import BrokenTurnError, Resident
from insension_hub.room.holds import Devices
from insension_hub.room.room import Room, RoomNews
from insension_hub.rules.resident import Rules
from insension_hub.standby import Standby

REPEAT_WARNINGS_AFTER_S = 600.0
_MOST_WARNINGS = 200
_RETRY_S = 1.0
_TICK = Event()

Deliver = Callable[[str, list[Effect], float], None]
Crashed = Callable[[str, BaseException], None]


class Household:
    """`deliver` gets each turn's effects and must not call back in. `crashed` hears of each failure of a core."""

    def __init__(self, deliver: Deliver, warn: wire.Warner, crashed: Crashed, ledger: Ledger | None = None) -> None:
        self.residents: dict[str, Resident] = {}
        self.switchboard = Switchboard(ledger)
        self.locale = Locale()
        self._deliver, self._warn, self._crashed = deliver, warn, crashed
        self._devices = Devices()
        self._rooms: dict[str, Room] = {}
        self._standbys: dict[str, Standby] = {}
        self._inboxes: dict[str, tuple[Resident, str]] = {}
        self._listeners: dict[str, list[Room]] = {}
        self._deadlines: list[tuple[float, str]] = []
        self._resuming: dict[str, Resumed] = {}
        self._warned: dict[str, float] = {}

    @property
    def deadline(self) -> float:
        """No later than the next core's deadline."""
        return self._deadlines[0][0] if self._deadlines else math.inf

    @property
    def topics(self) -> list[str]:
        return [*self._inboxes, *self._listeners]

    @property
    def entities(self) -> set[str]:
        devices = {entity for resident in self.residents.values() for entity in resident.entities}
        return devices.union(*(room.readings.entities for room in self._rooms.values()))

    @property
    def rules(self) -> dict[str, Rules]:
        return {name: resident.rules for name, resident in self.residents.items()}

    def view(self, resident_id: str, now: float) -> ResidentView[Rules]:
        resident, standby = self.residents[resident_id], self._standbys.get(resident_id)
        if standby and standby.is_standing_in:
            alert = standby.view(resident.rules)
            return ResidentView(resident_id, resident.rules, alerts=(alert,), faults={"core": alert.message})
        return viewing.view_of(resident, now)

    def capture(self, changed: Iterable[str], now: float) -> dict[str, CareState]:
        """With all who hold a device, since one response that ends may hand something to another's."""
        holders = (name for name in self.residents if self.has_running_responses(name))
        return {name: self.residents[name].capture(now) for name in {*changed, *holders} if name in self.residents}

    def has_running_responses(self, resident_id: str) -> bool:
        return bool(self.residents[resident_id].state.runs.running)

    def admit(
        self,
        resident_id: str,
        rules: Rules,
        now: float,
        state: CareState | None = None,
        cases: Iterable[Case] = (),
        stopped_at: float = 0.0,
    ) -> None:
        """Add a resident, or give one new rules."""
        resident = self.residents.get(resident_id)
        name = f"room {rules.lives_in}" if rules.lives_in else resident_id
        room = self._rooms.setdefault(name, Room(name, self._devices))
        memory = state.room if state else None
        if resident and resident.room is not room:
            memory = resident.room.memory_for(resident_id)
            memory.people, memory.objects = [], []
            resident.room.leave(resident_id)
        room.house(resident_id, rules)
        if memory:
            room.restore(resident_id, memory)
        if resident:
            resident.move(rules, room)
        else:
            resident = Resident(resident_id, rules, room, self.switchboard, state or CareState(), cases)
            resident.locale, self.residents[resident_id] = self.locale, resident
        self._route()
        if state is None:
            self._turn(resident, _TICK, now)
            return
        # Her first turn waits until her roommates, and what they hold, have been restored too.
        self._resuming[resident_id], resident.deadline = Resumed(stopped_at), now
        heapq.heappush(self._deadlines, (now, resident_id))

    def dismiss(self, resident_id: str, now: float) -> None:
        resident = self.residents.pop(resident_id)
        pushed = ((alert, action) for alert in resident.state.alerts.pressing() for action in alert.called.values())
        self._deliver(resident_id, [Clear(a.id, action, a.showings.get(action, 0)) for a, action in pushed], now)
        self.switchboard.unseen.pop(resident_id, None)
        resident.room.leave(resident_id)
        self._standbys.pop(resident_id, None)
        self._resuming.pop(resident_id, None)
        self._devices.forget(resident_id, now)
        self.switchboard.enrol(resident_id, ())
        self.switchboard.ledger.forget(resident_id)
        self._route()

    def receive(self, topic: str, payload: Any, now: float, *, retained: bool = False) -> None:
        """Take an MQTT message, as bytes or already decoded."""
        inbox = self._inboxes.get(topic)
        rooms = None if inbox else self._listeners.get(topic) or self._listeners.get(_wildcard(topic))
        if (not rooms and (inbox is None or retained)) or payload == b"":
            return
        event = None
        try:
            if type(payload) is bytes:
                payload = wire.decode(payload)
            if inbox:
                problems: list[str] = []
                event = wire.parse(inbox[1], payload, now + self.locale.offset, problems.append, self.locale.zone)
                if problems:
                    self.warn(f"{topic}: {'; '.join(problems[:3])}", now)
        except wire.BadPayloadError as error:
            self.warn(f"{topic}: ignored a message: {error}", now)
            return
        if inbox and event is not None:
            self.tell(inbox[0].id, event, now)
        for room in rooms or ():
            self._tell_room(room, RoomMessage(topic, payload, retained), now)

    def report(self, event: EntityState, now: float) -> None:
        self.advance(now)
        for room in self._rooms.values():
            if event.entity in room.readings.entities:
                self._tell_room(room, event, now)
        if users := [resident for resident in self.residents.values() if event.entity in resident.entities]:
            change = self._devices.hear(event, now)
            for resident in users:
                self._turn(resident, change, now)

    def tell_all(self, event: Event, now: float) -> None:
        if isinstance(event, Locale):
            self.locale = event
        for resident_id in self.residents:
            self.tell(resident_id, event, now)

    def tell(self, resident_id: str, event: Event, now: float) -> None:
        if (resident := self.residents.get(resident_id)) is None:
            return
        if self._deadlines and self._deadlines[0][0] <= now:
            self.advance(now)
        if type(event) is Signals:
            self._turn(resident, event, now)
            if len(resident.room.residents) > 1:
                self._tell_roommates(resident, event, now)
        elif isinstance(event, Sighting | Recalled):
            self._tell_room(resident.room, event, now)
        elif isinstance(event, AlertAnswered) and event.answer == "away":
            self._say_they_are_out(resident, event, now)
        else:
            self._turn(resident, event, now)

    def advance(self, now: float) -> None:
        """Run every deadline up to `now`, each at its own time."""
        while self._deadlines and self._deadlines[0][0] <= now:
            due, resident_id = heapq.heappop(self._deadlines)
            if (resident := self.residents.get(resident_id)) and resident.deadline == due:
                self._turn(resident, _TICK, due)

    def warn(self, text: str, now: float) -> None:
        """Say a thing once in a while, however often a sender repeats its mistake."""
        while self._warned and now - next(iter(self._warned.values())) >= REPEAT_WARNINGS_AFTER_S:
            del self._warned[next(iter(self._warned))]
        if text not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned[text] = now
            self._warn(text)

    def _say_they_are_out(self, resident: Resident, answer: AlertAnswered, now: float) -> None:
        """The alert that was answered named everyone who went out of sight with her."""
        was_out = resident.state.sight.phase is sight.Phase.OUT
        others = [self.residents[name] for name in self.switchboard.unseen_with(resident.id) if name != resident.id]
        self._turn(resident, answer, now)
        if not was_out and resident.state.sight.phase is sight.Phase.OUT:
            for other in others:
                self._turn(other, SaidToBeOut(answer.by), now)

    def _tell_roommates(self, resident: Resident, signals: Signals, now: float) -> None:
        """A microphone hears the whole room, unless a roommate has her own of the same name."""
        if resident.rules.declared_sources.get(signals.source) == "microphone":
            for name, rules in resident.room.residents.items():
                if signals.source not in rules.declared_sources:
                    self._turn(self.residents[name], signals, now)

    def _tell_room(self, room: Room, news: RoomNews, now: float) -> None:
        self.advance(now)
        turn = Turn(room.name, now, self.locale)
        try:
            room.hear(news, turn)
        except Exception as error:  # noqa: BLE001 - one bad message must not end anyone's care
            self._crashed(room.name, error)
        for warning in (effect for effect in turn.effects if isinstance(effect, Warn)):
            self.warn(warning.text, now)
        for name in room.residents:
            self._turn(self.residents[name], _TICK, now)

    def _turn(self, resident: Resident, event: Event, now: float) -> None:
        if self._resuming and (resumed := self._resuming.pop(resident.id, None)):
            self._turn(resident, resumed, now)
        before, failure = resident.deadline, None
        try:
            effects = resident.handle(event, now)
        except Exception as error:  # noqa: BLE001 - one resident's fault must not end another's care
            broken_off = isinstance(error, BrokenTurnError)
            effects = error.effects if isinstance(error, BrokenTurnError) else []
            failure = error.__cause__ or error if broken_off else error
            resident.deadline = now + _RETRY_S
        if failure or resident.id in self._standbys:
            effects = self._stand_by(resident, event, effects, now, has_failed=failure is not None)
        if resident.deadline != before:
            heapq.heappush(self._deadlines, (resident.deadline, resident.id))
        if effects:
            self._deliver(resident.id, effects, now)
        if failure:
            self._crashed(resident.id, failure)

    def _stand_by(
        self, resident: Resident, event: Event, effects: list[Effect], now: float, *, has_failed: bool
    ) -> list[Effect]:
        """Whatever the core still manages goes out, except for any claim about how she is."""
        standby = self._standbys.setdefault(resident.id, Standby(-math.inf))
        turn, was_standing_in = Turn(resident.id, now, self.locale), standby.is_standing_in
        if has_failed:
            standby.note_failure(turn)
        if isinstance(event, AlertAnswered) and event.alert in (standby.id, FOREMOST):
            standby.hear(turn, resident.rules, event)
        standby.step(turn, resident.rules)
        if standby.is_standing_in:
            claims = (f"{PREFIX}/{resident.id}/state", f"{PREFIX}/{resident.id}/open_alert")
            effects = [each for each in effects if not (isinstance(each, Publish) and each.topic in claims)]
        elif was_standing_in:
            resident.status.repeat(turn)
        resident.deadline = min(resident.deadline, turn.deadline)
        return [*effects, *turn.effects]

    def _route(self) -> None:
        self._rooms = {name: room for name, room in self._rooms.items() if room.residents}
        self._inboxes = {
            f"{PREFIX}/{resident.id}/{subtopic}": (resident, subtopic)
            for resident in self.residents.values()
            for subtopic in wire.INBOUND
        }
        self._listeners = {}
        for room in self._rooms.values():
            for topic in room.topics:
                self._listeners.setdefault(topic, []).append(room)
        for topic, rooms in self._listeners.items():
            rooms += [room for room in self._listeners.get(_wildcard(topic), []) if room not in rooms]


def _wildcard(topic: str) -> str:
    return f"{topic.rpartition('/')[0]}/+"
