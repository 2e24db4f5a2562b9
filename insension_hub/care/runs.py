"""Responses that are running: each is started, confirmed, and undone unless a person has taken over."""

from dataclasses import dataclass, field

from insension_hub.care import driving, limits
from insension_hub.care.driving import Phase, Run
from insension_hub.care.helping import Order
from insension_hub.care.limits import Record
from insension_hub.care.scene import Scene
from insension_hub.cases.settings import adapted
from insension_hub.messages import journal
from insension_hub.messages.events import CallFailed
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import DAY, word
from insension_hub.room.holds import DeviceChanged, Grip
from insension_hub.rules.resident import Rules
from insension_hub.rules.responses import Response

_FAILURES_KEPT = 10


@dataclass(slots=True)
class Outturn:
    """What the stage hands on."""

    failed: list[Run] = field(default_factory=list)
    stuck: list[Run] = field(default_factory=list)
    protested: list[Run] = field(default_factory=list)
    stopped_by_a_carer: list[Run] = field(default_factory=list)
    heat_lost_its_thermometer: bool = False


@dataclass
class Runs:
    running: list[Run] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    """Each response's lasting key, by its name in the rules."""
    failures: list[str] = field(default_factory=list)
    """The latest commands that failed."""

    @property
    def active(self) -> list[Run]:
        return [run for run in self.running if run.phase is not Phase.UNDOING]

    def adopt(self, rules: Rules) -> None:
        self.keys = limits.lasting_keys(rules, self.records)
        for name, response in rules.responses.items():
            record = self.records.setdefault(self.keys[name], Record("", "", None))
            record.name, record.fingerprint, record.device = word(name), response.fingerprint, response.device

    def step(self, scene: Scene, orders: list[Order], *, protest: bool) -> Outturn:
        outturn = Outturn()
        if isinstance(scene.event, DeviceChanged) and scene.event.by_hand:
            scene.turn.emit(journal.ChangedByHand(scene.event.new.entity))
        if ruling := scene.ruling:
            scene.turn.emit(journal.Verdict(ruling.command, ruling.says, by=ruling.by))
            if ruling.says in ("never", "allow"):
                self.records[ruling.key].never = ruling.command if ruling.says == "never" else None
        for order in orders:
            self._start(scene, order)
        for run in list(self.running):
            run.phase = self._transition(scene, run, outturn, protest=protest)
            if run.phase in (Phase.UNDONE, Phase.TAKEN_OVER):
                self._finish(scene, run)
        return outturn

    def _start(self, scene: Scene, order: Order) -> None:
        response, record, now = scene.rules.responses[order.response], self.records[order.choice.key], scene.now
        run = Run(
            order.command,
            order.response,
            order.choice.key,
            response.kind,
            order.because,
            response.device or "",
            until=now + response.lasts,
            check_at=now + driving.CONFIRM_WITHIN_S,
            episode=order.episode,
        )
        call = response.call and adapted(response.call, order.choice.setting, limits.room_limits(scene))
        driving.start(scene, run, response, call)
        driving.report(scene, run, "started", run.because, run.calls)
        scene.turn.emit(journal.ResponseStarted(run.id, run.response, run.because, by=order.by, episode=run.episode))
        record.starts = [*(at for at in record.starts if now - at < DAY), now]
        if response.ask_carer:
            record.ended = now
        else:
            self.running.append(run)

    def _transition(self, scene: Scene, run: Run, outturn: Outturn, *, protest: bool) -> Phase:
        response = next((scene.rules.responses[name] for name, key in self.keys.items() if key == run.key), None)
        confirmed_by = response.confirmed_by if response else ()
        holds = scene.devices.held_by(run.id)
        if run.phase is Phase.RUNNING and driving.has_strayed(scene, run, confirmed_by):
            scene.devices.surrender(run.device, scene.now)
            return Phase.TAKEN_OVER
        if run.phase is not Phase.UNDOING and all(hold.device != run.device for hold in holds):
            return Phase.TAKEN_OVER
        if run.phase is Phase.STARTING and driving.has_obeyed(scene, run, confirmed_by):
            run.phase = Phase.RUNNING
            for hold in holds:
                scene.devices.confirm(hold, scene.now)
            scene.turn.emit(journal.ResponseConfirmed(run.id, episode=run.episode))
        if run.phase is not Phase.UNDOING:
            why = self._failure(scene, run, outturn) or self._objection(scene, run, outturn, protest=protest)
            if not (why := why or _reason_to_end(scene, run, response, outturn)):
                return run.phase
            self._stop(scene, run, why)
        if driving.undo(scene, run):
            return Phase.UNDONE
        if driving.is_stuck(scene, run):
            outturn.stuck.append(run)
        return Phase.UNDOING

    def _failure(self, scene: Scene, run: Run, outturn: Outturn) -> Phrase | None:
        if isinstance(scene.event, CallFailed) and scene.event.command == run.id:
            why = scene.event.reason
        elif run.phase is Phase.STARTING and scene.turn.wait_until(driving.confirm_by(scene, run)):
            why = phrase("{device} did not respond", device=run.device)
        else:
            return None
        run.failed, self.failures = True, [*self.failures, run.id][-_FAILURES_KEPT:]
        outturn.failed.append(run)
        driving.report(scene, run, "failed", why)
        return why

    def _objection(self, scene: Scene, run: Run, outturn: Outturn, *, protest: bool) -> Phrase | None:
        ruling = scene.ruling.says if scene.ruling and scene.ruling.key == run.key else None
        if protest or ruling == "stop":
            self.records[run.key].held_until = scene.now + scene.timing.leave_alone
        if protest:
            outturn.protested.append(run)
            return phrase("it met with protest")
        if ruling in ("stop", "never"):
            outturn.stopped_by_a_carer.append(run)
            return phrase("a carer stopped it")
        if ruling == "did_not_help" and scene.ruling and scene.ruling.command == run.id:
            return phrase("a carer said that it did not help")
        return None

    def _stop(self, scene: Scene, run: Run, why: Phrase) -> None:
        run.ending, run.check_at, run.calls = why, scene.now, ()
        for hold in scene.devices.held_by(run.id):
            scene.devices.let_go(hold)
        by = scene.ruling.by if scene.ruling else ""
        scene.turn.emit(journal.ResponseStopping(run.id, why, run.failed, by=by, episode=run.episode))

    def _finish(self, scene: Scene, run: Run) -> None:
        self.running.remove(run)
        self.records[run.key].ended = scene.now
        for hold in scene.devices.held_by(run.id):
            scene.devices.release(hold, scene.now)
        how: journal.ResponseEnding = "failed" if run.failed else "undone"
        if run.phase is Phase.TAKEN_OVER:
            how = "taken_over"
        elif run.tries or not run.failed:
            driving.report(scene, run, "undone", run.ending, run.calls)
        scene.turn.emit(journal.ResponseEnded(run.id, how, episode=run.episode))


def _reason_to_end(scene: Scene, run: Run, response: Response | None, outturn: Outturn) -> Phrase | None:
    if response is None:
        return phrase("it is no longer in the rules")
    if why := limits.broken_limit(scene, run.kind):
        outturn.heat_lost_its_thermometer |= run.kind == "heat" and not limits.has_temperature(scene)
        return why
    if any(hold.grip is Grip.RESET for hold in scene.devices.held_by(run.id)):
        return phrase("the device was reset")
    return phrase("its time was up") if scene.turn.wait_until(run.until) else None
