"""A resident's alerts: one for each thing that needs a person, until it has passed or a carer has closed it."""

from dataclasses import dataclass, field

from insension_hub.care import ladder, moves, telling
from insension_hub.care.alert import Alert, Move, Phase, may_tell, transition
from insension_hub.care.concerns import Concern
from insension_hub.care.scene import Answer, Scene
from insension_hub.messages import journal
from insension_hub.messages.events import AlertAnswered, PushResult
from insension_hub.messages.words import HOUR, AlertKind

FOREMOST = "open"
"""In place of an id: the open alert that matters most."""
PRIORITY: tuple[AlertKind, ...] = ("urgent", "displeasure", "suggestion", "not_seen", "request", "fault")
MILDER_PUSH_S = 15.0
"""An answer that does not say which push it is for, this soon after a worsening, was for the milder one."""
_CLOSED_KEPT = 20


@dataclass
class Alerts:
    count: int = 0
    kept: list[Alert] = field(default_factory=list)

    def get(self, alert_id: str) -> Alert | None:
        return next((alert for alert in self.kept if alert.id == alert_id), None)

    def latest(self, subject: str) -> Alert | None:
        return next((alert for alert in reversed(self.kept) if alert.subject == subject), None)

    def pressing(self) -> list[Alert]:
        """The open alerts, with the one that matters most first. Nothing lesser hides an urgent one."""
        told = [alert for alert in reversed(self.kept) if alert.is_open and alert.phase is not Phase.RECORDED]
        return sorted(told, key=lambda a: (a.kind != "urgent", a.answered_at is not None, PRIORITY.index(a.kind)))

    def answer_to(self, event: AlertAnswered, now: float) -> Answer | None:
        """What an answer would mean. It may come twice, or late, and then changes nothing."""
        alert = next(iter(self.pressing()), None) if event.alert == FOREMOST else self.get(event.alert)
        if alert is None:
            return None
        fits = {"approve": alert.offer is not None, "away": alert.kind == "not_seen"}.get(event.answer, True)
        again = event.answer == "on_my_way" and alert.phase is Phase.ACKNOWLEDGED
        counts = alert.is_open and fits and not again and not _is_for_a_milder_push(alert, event, now)
        return Answer(
            alert.id, alert.subject, alert.occasion, alert.kind, alert.offer, event.answer, event.by, event.was, counts
        )

    def step(self, scene: Scene, concerns: list[Concern], *, approval_refused: bool) -> None:
        ours = self._ours(scene, concerns)
        if scene.answer:
            self._hear_answer(scene, scene.answer, ours.get(scene.answer.subject), refused=approval_refused)
        if isinstance(scene.event, PushResult):
            self._hear_result(scene, scene.event)
        for subject in dict.fromkeys((*ours, *(alert.subject for alert in self.kept if alert.is_open))):
            alert, concern = self.latest(subject), ours.get(subject)
            if alert and alert.is_open:
                moves.keep_current(scene, alert, concern)
            if move := transition(alert, concern, scene):
                self._make(move, scene, alert, concern)

    def _ours(self, scene: Scene, concerns: list[Concern]) -> dict[str, Concern]:
        """Less those of which another resident's alert tells the same carer."""
        ours, claimed, resident = {}, [], scene.turn.resident
        for concern in concerns:
            if concern.shared_as and may_tell(scene, concern):
                claimed.append(topic := f"{concern.shared_as} {ladder.first_phone(scene, concern.kind)}")
                is_first = scene.switchboard.claim(topic, resident, scene.now, concern.claim_lasts)
                if not (is_first or concern.is_her_own):
                    continue
            ours[concern.subject] = concern
        scene.switchboard.give_up_claims(resident, keeping=claimed)
        return ours

    def _make(self, move: Move, scene: Scene, alert: Alert | None, concern: Concern | None) -> None:
        if move is Move.RAISE:
            assert concern is not None
            self._raise(scene, alert, concern)
            return
        assert alert is not None
        if move is Move.CLOSE:
            moves.close(scene, alert, "passed")
        elif move is Move.CLIMB:
            moves.climb(scene, alert)
        elif move is Move.TAKE_UP and concern:
            moves.take_up(scene, alert, concern)
        else:
            moves.call(scene, alert, concern)

    def _raise(self, scene: Scene, old: Alert | None, concern: Concern) -> None:
        if old and old.is_open:
            moves.close(scene, old, "superseded")
        self.count += 1
        alert = Alert(
            f"{scene.turn.resident}-a{self.count}", concern.subject, concern.occasion, concern.kind, scene.now
        )
        closed = [each for each in self.kept if not each.is_open][:-_CLOSED_KEPT]
        spare = {each.id for each in closed if each.kind != "fault" or scene.now - (each.told_at or 0) > HOUR}
        self.kept = [*(each for each in self.kept if each.id not in spare), alert]
        moves.adopt(alert, concern)
        if concern.only_to:
            moves.test(scene, alert, concern.only_to)
        elif concern.covered_by:
            cover = self.latest(concern.covered_by)
            alert.phase = Phase.COVERED
            telling.announce(scene, alert, list(cover.called) if cover else [])
            telling.record(scene, alert)
        else:
            moves.call(scene, alert, concern)

    def _hear_answer(self, scene: Scene, answer: Answer, concern: Concern | None, *, refused: bool) -> None:
        alert = self.get(answer.alert)
        assert alert is not None
        after, episode = round(scene.now - alert.raised_at, 1), telling.episode_of(alert)
        scene.turn.emit(journal.Answered(alert.id, answer.says, after, answer.counts, by=answer.by, episode=episode))
        missed_the_worsening = isinstance(scene.event, AlertAnswered) and _is_for_a_milder_push(
            alert, scene.event, scene.now
        )
        if refused or (missed_the_worsening and alert.phase is Phase.CALLING):
            # The carer believes that it is dealt with, and the tap has taken the push off their phone.
            moves.call(scene, alert, concern)
        elif answer.counts:
            # An answer to an urgent alert is also one to any earlier urgent alert that is still open.
            earlier = self.kept[: self.kept.index(alert)] if alert.kind == "urgent" else []
            for each in (*(old for old in earlier if old.is_open and old.kind == "urgent"), alert):
                moves.settle(scene, each, answer)

    def _hear_result(self, scene: Scene, result: PushResult) -> None:
        alert = self.get(result.alert)
        episode = telling.episode_of(alert) if alert else None
        if result.failure is None:
            scene.turn.emit(journal.PushLeft(result.alert, result.carer, result.loud, episode=episode))
            return
        scene.turn.emit(journal.PushFailed(result.alert, result.carer, result.failure, result.loud, episode=episode))
        if alert is None or alert.phase is not Phase.CALLING or alert.next_at is None or not result.is_the_phones:
            return
        alert.unreachable = list(dict.fromkeys([*alert.unreachable, result.carer]))
        uncalled = [carer for carer in ladder.on_duty(scene, alert.kind) if carer.name not in alert.called]
        if uncalled:
            alert.next_at = scene.now
        elif {*alert.called} <= {*alert.unreachable} and telling.NOTIFICATIONS not in alert.called:
            telling.push(scene, alert, telling.NOTIFICATIONS, "", loud=False)


def _is_for_a_milder_push(alert: Alert, event: AlertAnswered, now: float) -> bool:
    if alert.kind != "urgent" or event.alert == FOREMOST:
        return False
    if event.kind:
        return event.kind != "urgent"
    return alert.worsened_at is not None and now - alert.worsened_at < MILDER_PUSH_S
