"""Telling of an alert: on MQTT, in the journal and on carers' phones."""

from collections.abc import Sequence

from insension_hub.care.alert import Alert
from insension_hub.care.scene import DISTRESS, Scene
from insension_hub.messages import pushes
from insension_hub.messages.effects import Clear, Push
from insension_hub.messages.journal import AlertCalled
from insension_hub.messages.phrases import say
from insension_hub.messages.words import AlertAnswer, word
from insension_hub.rules.parts import Carer

NOTIFICATIONS = ""
"""In place of a carer: Home Assistant's own notifications."""


def episode_of(alert: Alert) -> int | None:
    return alert.occasion if alert.subject == DISTRESS else None


def described(alert: Alert, name: str, language: str) -> dict[str, object]:
    """The `alert` and `open_alert` messages."""
    shown = {"id": alert.id, "kind": alert.kind, "status": alert.status, "message": say(alert.message(name), language)}
    details = {
        "offer": alert.offer,
        "because": alert.because,
        "do": alert.instruction,
        "found_before": alert.found_before,
    }
    return {**shown, **{key: value for key, value in details.items() if value}}


def announce(scene: Scene, alert: Alert, to: Sequence[str], **more: object) -> None:
    shown = described(alert, scene.rules.name, scene.turn.locale.language)
    scene.turn.publish("alert", {**shown, "to": [name for name in to if name != NOTIFICATIONS], **more})


def record(
    scene: Scene, alert: Alert, to: Sequence[str] = (), *, loud: bool = False, only_recorded: bool = False
) -> None:
    about = alert.text if alert.kind == "fault" else None
    signs = alert.because if alert.subject != DISTRESS and alert.kind != "fault" else ()
    scene.turn.emit(
        AlertCalled(alert.id, alert.kind, tuple(to), loud, only_recorded, about, signs, episode=episode_of(alert))
    )


def call(scene: Scene, alert: Alert, carers: Sequence[Carer], *, loud: bool) -> None:
    names = [carer.name for carer in carers]
    announce(scene, alert, names, **({"loud": True} if loud else {}))
    record(scene, alert, names, loud=loud)
    for name, action in [(carer.name, carer.reached_by) for carer in carers] or [(NOTIFICATIONS, "")]:
        push(scene, alert, name, action, loud=loud)


def push(scene: Scene, alert: Alert, carer: str, action: str, *, loud: bool) -> None:
    turn, name, language = scene.turn, scene.rules.name, scene.turn.locale.language
    alert.called[carer] = action
    if action in alert.cleared:
        alert.cleared.remove(action)
        alert.showings[action] = alert.showings.get(action, 0) + 1
    showing = alert.showings.get(action, 0)
    # A loud push to an Android phone is followed by a spoken one.
    scene.switchboard.count_push(action, turn.resident, turn.wall, 2 if loud else 1)
    title, message = (
        say(each, language) for each in (pushes.title(alert.kind, alert.names or name), alert.message(name))
    )
    raised_at = alert.raised_at + turn.locale.offset
    turn.emit(Push(alert.id, carer, action, alert.kind, title, message, _buttons(alert), loud, raised_at, showing))


def clear(scene: Scene, alert: Alert, by: str = "") -> None:
    for name, action in alert.called.items():
        # An urgent alert is left with the carer who is on the way, who still has to close it.
        if not (alert.is_open and alert.kind == "urgent" and by and word(name) == word(by)):
            scene.turn.emit(Clear(alert.id, action, alert.showings.get(action, 0)))
            alert.cleared = list(dict.fromkeys([*alert.cleared, action]))


def _buttons(alert: Alert) -> tuple[AlertAnswer, ...]:
    if alert.kind == "not_seen":
        return "on_my_way", "away", "resolved"
    if alert.kind == "fault":
        return "on_my_way", "resolved"
    return "on_my_way", "approve" if alert.offer else "resolved", "false_alarm"
