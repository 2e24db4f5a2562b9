"""What each move does to an alert. Only `Alerts` makes them."""

from insension_hub.care import ladder, telling
from insension_hub.care.alert import Alert, Phase, is_worse, may_tell
from insension_hub.care.concerns import Concern
from insension_hub.care.scene import DISTRESS, REQUEST, SETTLE_S, Answer, Scene
from insension_hub.messages import journal
from insension_hub.rules.parts import Carer


def keep_current(scene: Scene, alert: Alert, concern: Concern | None) -> None:
    """What the page shows of an open alert follows its cause, and calls nobody."""
    if concern is None or concern.occasion != alert.occasion:
        alert.calm_since = alert.calm_since or scene.now
        return
    adopt(alert, concern)
    if alert.answered_at is None:
        alert.alarms = concern.alarms
    if alert.phase is Phase.COVERED:
        # If what covered it passes and this does not, nobody has been told. It gets a moment to pass too.
        alert.next_at = None if concern.covered_by else alert.next_at or scene.now + SETTLE_S


def adopt(alert: Alert, concern: Concern) -> None:
    alert.calm_since = None
    if alert.kind == "urgent" and concern.kind != "urgent":
        return
    alert.text, alert.names, alert.offer = concern.text, concern.names, concern.offer
    alert.because, alert.instruction, alert.found_before = concern.because, concern.instruction, concern.found_before


def call(scene: Scene, alert: Alert, concern: Concern | None) -> None:
    """Raise it, worsen it or call again. Any acknowledgement is cancelled."""
    was_told = alert.is_open and alert.told_at is not None
    if concern:
        afresh = concern.occasion != alert.occasion and not concern.returns
        kind = "displeasure" if concern.kind == "suggestion" and alert.answered_at is not None else concern.kind
        if is_worse(kind, alert.kind):
            alert.kind, alert.worsened_at = kind, scene.now if alert.called else None
        alert.occasion, alert.alarms = concern.occasion, concern.alarms
        alert.raised_at, alert.next_at = (scene.now, None) if afresh else (alert.raised_at, alert.next_at)
        adopt(alert, concern)
        if not may_tell(scene, concern) and not alert.called:
            telling.record(scene, alert, only_recorded=True)
            return
    waiting = alert.next_at if alert.answered_at is None else None
    alert.rounds = 0
    _ring(scene, alert, ladder.first_rung(scene, alert.kind, alert.called), was_told=was_told)
    if waiting is not None and alert.next_at is not None and scene.now < waiting < alert.next_at:
        alert.next_at = waiting
        scene.turn.wait_until(waiting)


def climb(scene: Scene, alert: Alert, *, reopened: bool = False) -> None:
    """With `reopened`, those called before are told again, since it was taken off their phones."""
    carers, is_top = ladder.next_rung(scene, alert.kind, alert.called), False
    if not carers:
        carers, is_top = ladder.top_rung(scene, alert.kind), True
        alert.rounds += 1
    elif reopened:
        carers = [*(carer for carer in ladder.on_duty(scene, alert.kind) if carer.name in alert.called), *carers]
    _ring(scene, alert, carers, was_told=alert.is_open, is_top=is_top)


def take_up(scene: Scene, alert: Alert, concern: Concern) -> None:
    reopened, next_at = not alert.is_open, alert.next_at
    alert.occasion, alert.alarms = concern.occasion, concern.alarms
    alert.comes_in_bouts |= alert.answered_at is None and alert.subject == DISTRESS
    adopt(alert, concern)
    if alert.answered_at is None and (next_at is None or scene.turn.wait_until(next_at)):
        climb(scene, alert, reopened=reopened)
    elif reopened:
        _ring(scene, alert, ladder.first_rung(scene, alert.kind, alert.called), was_told=False)
        alert.next_at = next_at
    else:
        telling.record(scene, alert)


def _ring(scene: Scene, alert: Alert, carers: list[Carer], *, was_told: bool, is_top: bool = False) -> None:
    alert.phase, alert.status = Phase.CALLING, "escalated" if was_told else "raised"
    alert.told_at, alert.answered_at, alert.answered_by = scene.now, None, ""
    alert.next_at = scene.now + ladder.gap(scene, alert.kind, alert.rounds)
    scene.turn.wait_until(alert.next_at)
    loud = alert.kind == "urgent" or (is_top and alert.kind != "fault")
    telling.call(scene, alert, carers, loud=loud)


def test(scene: Scene, alert: Alert, name: str) -> None:
    """The ordinary push and the loud one, to one carer alone."""
    alert.phase, alert.told_at = Phase.CALLING, scene.now
    carers = [carer for carer in scene.rules.carers if carer.name == name]
    telling.call(scene, alert, carers, loud=False)
    for carer in carers:
        telling.push(scene, alert, carer.name, carer.reached_by, loud=True)


def settle(scene: Scene, alert: Alert, answer: Answer) -> None:
    was_told = alert.phase is not Phase.RECORDED
    closes = answer.closes or (answer.says == "approve" and alert.subject == REQUEST)
    alert.phase, alert.status = (Phase.CLOSED, "resolved") if closes else (Phase.ACKNOWLEDGED, "acknowledged")
    alert.answered_at, alert.answered_by = scene.now, answer.by
    alert.offer = None if answer.says == "approve" else alert.offer
    if closes:
        scene.turn.emit(journal.AlertClosed(alert.id, "answered", by=answer.by, episode=telling.episode_of(alert)))
    if was_told:
        telling.announce(scene, alert, list(alert.called), answer=answer.says, by=answer.by)
        telling.clear(scene, alert, answer.by)


def close(scene: Scene, alert: Alert, how: journal.AlertEnding) -> None:
    was_told = alert.phase is not Phase.RECORDED
    alert.phase, alert.status = Phase.CLOSED, "resolved"
    scene.turn.emit(journal.AlertClosed(alert.id, how, episode=telling.episode_of(alert)))
    if was_told:
        telling.announce(scene, alert, list(alert.called))
        telling.clear(scene, alert)
