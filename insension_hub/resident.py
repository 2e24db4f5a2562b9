"""One resident's core: an event passes each stage once, and effects and the next deadline come out."""

import math
from collections.abc import Iterable
from dataclasses import replace

from insension_hub.care import concerns, dependencies
from insension_hub.care.choosing import Chooser
from insension_hub.care.delight import Delight
from insension_hub.care.diary import Diary
from insension_hub.care.episodes import Course
from insension_hub.care.observer import Observer
from insension_hub.care.scene import DISTRESS, REQUEST, Answer, Ruling, Scene
from insension_hub.care.state import CareState
from insension_hub.care.status import Status
from insension_hub.care.switchboard import Switchboard
from insension_hub.cases import circumstances, settings
from insension_hub.cases.reasoner import Option, Reasoner
from insension_hub.messages import events
from insension_hub.messages.effects import Case, Effect
from insension_hub.messages.events import Event, Locale, Signals
from insension_hub.messages.journal import StretchEnded
from insension_hub.messages.teaching import Label, Refit
from insension_hub.messages.turn import Turn
from insension_hub.recognition.learning import Fitted
from insension_hub.room import frigate_sounds
from insension_hub.room.room import Room
from insension_hub.room.surroundings import Surroundings
from insension_hub.rules.resident import Rules
from insension_hub.signals.buffer import CHUNK_S
from insension_hub.signals.clips import Chunk
from insension_hub.signals.current import HOLD_S

REFIT_EVERY_CHUNKS = 240


class BrokenTurnError(Exception):
    """A stage failed. What the stages before it asked for is still to be done."""

    def __init__(self, effects: list[Effect]) -> None:
        super().__init__("a turn was broken off")
        self.effects = effects


class Resident:
    """Touches no network, disk or clock. A driver calls `handle` with every event, and at `deadline` with none."""

    def __init__(
        self,
        resident_id: str,
        rules: Rules,
        room: Room,
        switchboard: Switchboard,
        state: CareState,
        cases: Iterable[Case] = (),
    ) -> None:
        self.id, self.rules, self.room = resident_id, rules, room
        self.deadline = -math.inf
        self.locale = Locale()
        self.state = state
        self.surroundings = Surroundings(room, rules, state.true_since, state.attention.situation)
        self.observer = Observer(state.observed)
        self.reasoner = Reasoner(cases)
        self.status = Status()
        self.delight = Delight()
        self.scene: Scene | None = None
        """That of the latest turn."""
        self._switchboard = switchboard
        self._diary = Diary()
        self._adopted: Rules | None = None
        self._awaits_models = state.at is not None
        self._chunks, self._refit_after = 0, 2

    @property
    def entities(self) -> set[str]:
        """The Home Assistant entities that are her devices."""
        devices = self.room.devices
        members = (member for name in self.rules.devices for member in devices.members(name))
        held = (hold.device for run in self.state.runs.running if not run.by_topic for hold in devices.held_by(run.id))
        return {*self.rules.devices, *members, *held}

    def move(self, rules: Rules, room: Room) -> None:
        """The next turn takes these up."""
        self.rules, self.room = rules, room

    def capture(self, now: float) -> CareState:
        room, true_since = self.room.memory_for(self.id), self.surroundings.true_since
        return replace(self.state, at=now, room=room, true_since=true_since, observed=self.observer.observed)

    def chooser(self, scene: Scene) -> Chooser:
        runs = self.state.runs
        return Chooser(scene, self.reasoner, self.observer.signals, runs.keys, runs.records, self.state.likes)

    def handle(self, event: Event, now: float) -> list[Effect]:
        if type(event) is Signals:
            is_microphone = self.rules.declared_sources.get(event.source) == "microphone"
            signals = self.room.sources[self.id].hear(event, now, is_microphone=is_microphone)
            if not self.observer.hear(signals, now, self.state.attention, self.surroundings) and now < self.deadline:
                return []
        turn = Turn(self.id, now, event if isinstance(event, Locale) else self.locale)
        try:
            self._prepare(event, turn)
            self.scene = self._look(event, turn)
            self._care(self.scene)
        except Exception as error:
            raise BrokenTurnError(turn.effects) from error
        self.deadline = turn.deadline
        return turn.effects

    def _prepare(self, event: Event, turn: Turn) -> None:
        """What changes the core itself: new rules, a new place or time, new models, a restart."""
        if self._adopted is not self.rules or turn.locale.zone != self.locale.zone:
            self._adopt(turn)
        self.locale = turn.locale
        match event:
            case Fitted(models):
                self.observer.recogniser.adopt(models)
                self._awaits_models = False
            case events.Health():
                self.room.sources[self.id].hear_health(event, turn.now)
            case events.OnShift() | events.RotaRead():
                self._switchboard.rota.hear(event, self.rules.carers, turn)
            case events.Journalled(entry):
                turn.emit(entry)
            case events.Resumed(stopped_at) if self.state.at is not None and turn.now - self.state.at > HOLD_S:
                self.state.lose_sight(self.state.at, turn.now)
                self.observer.passport.lose_sight(self.state.at)
                turn.emit(StretchEnded("hub_off", round(turn.now - max(stopped_at, self.state.at), 1)))

    def _adopt(self, turn: Turn) -> None:
        rules, state = self.rules, self.state
        if self._adopted and rules.learn_from != self._adopted.learn_from:
            state.likes.forget()
        self.surroundings.adopt(self.room, rules)
        self.observer.adopt(rules)
        state.runs.adopt(rules)
        options = [
            Option(state.runs.keys[name], circumstances.belief_name(each.likely_when), settings.written(each.call))
            for name, each in rules.responses.items()
        ]
        self.reasoner.consider(options, rules.learning_starts(turn.locale.zone))
        self._switchboard.enrol(self.id, (carer.reached_by for carer in rules.carers))
        listens_to_frigate = [frigate_sounds.SOURCE] if rules.frigate and rules.frigate.sounds else []
        for name in (*rules.declared_sources, *listens_to_frigate):
            self.room.sources[self.id].expect(name, turn.now)
        self._adopted = rules
        turn.emit(Refit())

    def _look(self, event: Event, turn: Turn) -> Scene:
        """Bring the room and her signs up to date, and say how she seems."""
        rules, attention, room = self.rules, self.state.attention, self.surroundings
        answer = self._answer(event, turn) if isinstance(event, events.AlertAnswered) else None
        ruling = self._ruling(event, turn) if isinstance(event, events.CommandAnswered) else None
        if answer and answer.counts and answer.closes and answer.subject.startswith(dependencies.SOURCE):
            self._forget_if_undeclared(answer.subject.partition("/")[2])
        attention.hear(event, rules, turn)
        seems_asleep = self.observer.seems_asleep(turn)
        room.update(turn, attention.chosen[0] if attention.chosen else None, seems_asleep=seems_asleep)
        attention.follow(room.situation, event, rules, turn)
        seems = self.observer.assess(turn, rules, attention, room)
        timing = rules.timings[room.situation]
        return Scene(
            turn, event, rules, timing, room, self._switchboard, seems, attention.watched_since, answer, ruling
        )

    def _care(self, scene: Scene) -> None:
        """The stages, left to right."""
        state, models = self.state, self.observer.recogniser.models
        running = [run.response for run in state.runs.active]
        state.evidence.step(scene, in_episode=state.episodes.is_pursuing(scene))
        course = state.episodes.step(
            scene, state.evidence, has_model=self._awaits_models or models.feelings is not None
        )
        state.requests.step(scene, something_runs=bool(running))
        shared = self.delight.step(scene, in_episode=course.current is not None)
        help_ = state.helping.step(self.chooser(scene), course, state.requests.latest, running, shared)
        outturn = state.runs.step(scene, help_.orders, protest=state.requests.is_protesting)
        state.sight.step(scene)
        state.faults.step(scene, outturn, models.signs)
        state.alerts.step(scene, self._concerns(scene, course), approval_refused=help_.approval_refused)
        # Learning and showing come last, so that no fault in them can keep a carer from being called.
        state.trials.note_occasion(scene, DISTRESS, state.helping.for_episode)
        state.trials.note_occasion(scene, REQUEST, state.helping.for_request)
        state.trials.step(
            scene, self.reasoner, state.runs.keys, course, state.helping.for_episode, help_.orders, outturn
        )
        state.teaching.step(scene, running, self._false_alarm_from(scene.answer))
        self._show(scene)
        self._keep_history(scene.turn, at_once=isinstance(scene.event, events.SaveHistory))

    def _concerns(self, scene: Scene, course: Course) -> list[concerns.Concern]:
        state, found = self.state, []
        if course.current and (attempt := state.helping.for_episode):
            failed = attempt.command in state.runs.failures
            found.append(concerns.distress(scene, course.current, attempt, has_failed=failed))
        if state.requests.latest and (attempt := state.helping.for_request):
            failed = attempt.command in state.runs.failures
            found.append(concerns.request(scene, state.requests.latest, attempt, has_failed=failed))
        return [*found, *concerns.not_working(scene, state.sight, state.faults)]

    def _show(self, scene: Scene) -> None:
        state = self.state
        seems = self.status.show(scene, state)
        self._diary.write(scene, seems, state.evidence)
        things = [run.key for run in state.runs.running]
        pleased = seems.state == "pleasure" if seems.seen else None
        state.likes.follow(scene.now, scene.room.holding, things, pleased=pleased)

    def _keep_history(self, turn: Turn, *, at_once: bool) -> None:
        """A label needs its frames in the history first. A refit now and then follows her ordinary range."""
        since = self.observer.history.unsaved_since
        labelled = any(isinstance(effect, Label) for effect in turn.effects)
        if since is None or not (at_once or labelled or turn.wait_until(since + CHUNK_S)):
            return
        if chunk := self.observer.cut_history(turn.now, turn.locale.offset):
            turn.effects.insert(0, Chunk(chunk))
        if (likes := sorted(self.state.likes.in_words(self.state.runs.keys)[:10])) or "likes" in self.status.retained:
            self.status.keep(turn, "likes", {"likes": likes})
        self._chunks += 1
        if self._chunks >= self._refit_after:
            self._chunks, self._refit_after = 0, min(2 * self._refit_after, REFIT_EVERY_CHUNKS)
            turn.emit(Refit())

    def _answer(self, event: events.AlertAnswered, turn: Turn) -> Answer | None:
        if (answer := self.state.alerts.answer_to(event, turn.now)) is None:
            turn.warn(f"ignored an answer to the alert {event.alert!r}, which is not open")
        return answer

    def _ruling(self, event: events.CommandAnswered, turn: Turn) -> Ruling | None:
        runs, command = self.state.runs, event.command
        tried = self.state.trials.find(command) or self.reasoner.table.find(command)
        candidates = (
            tried.response if tried else None,
            runs.keys.get(self.rules.response_named(command) or ""),
            *(run.key for run in runs.running if run.id == command),
            *(key for key, record in runs.records.items() if record.never == command),
        )
        if key := next((key for key in candidates if key in runs.records), None):
            return Ruling(command, key, event.answer, event.by)
        turn.warn(f"there is no command or response {command!r}")
        return None

    def _forget_if_undeclared(self, source: str) -> None:
        """A carer's "resolved" for a source that stays silent means that it has been taken away."""
        frigate = self.rules.frigate
        if source not in self.rules.declared_sources and not (
            source == frigate_sounds.SOURCE and frigate and frigate.sounds
        ):
            self.room.sources[self.id].forget(source)

    def _false_alarm_from(self, answer: Answer | None) -> float | None:
        if answer and answer.counts and answer.says == "false_alarm" and answer.subject == DISTRESS:
            occasion = self.state.trials.occasion_of(answer)
            return occasion.at if occasion else None
        return None
