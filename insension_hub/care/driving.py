"""Driving the devices of one running response: starting them, seeing that they obeyed, and putting them back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from insension_hub.care import limits
from insension_hub.care.scene import Scene
from insension_hub.messages.addresses import redacted
from insension_hub.messages.effects import Act, Call, Publish
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.words import MINUTE, number
from insension_hub.retry import doubled
from insension_hub.room import devices
from insension_hub.room.devices import Device, Settings
from insension_hub.room.holds import LONGEST_TRAVEL_S, SETTLE_S, Hold
from insension_hub.rules.conditions import Clauses
from insension_hub.rules.responses import SOUNDING, Kind, Response

CONFIRM_WITHIN_S = 15.0
LONGEST_RETRY_S = 5 * MINUTE
STUCK_AFTER_TRIES = 3


class Phase(StrEnum):
    STARTING = "starting"
    """Its device has not yet shown the result."""
    RUNNING = "running"
    UNDOING = "undoing"
    UNDONE = "undone"
    TAKEN_OVER = "taken_over"


@dataclass(slots=True)
class Run:
    id: str
    response: str
    key: str
    kind: Kind
    because: Phrase
    device: str
    until: float
    check_at: float
    phase: Phase = Phase.STARTING
    episode: int | None = None
    calls: tuple[Call, ...] = ()
    """The latest that were sent."""
    undo_script: str | None = None
    undo_payload: Any = None
    by_topic: bool = False
    ending: Phrase | None = None
    """Why it is being undone."""
    failed: bool = False
    tries: int = 0


def report(scene: Scene, run: Run, status: str, because: Phrase | None, calls: tuple[Call, ...] = ()) -> None:
    """The `command` message."""
    shown = [Call(call.action, call.entity, redacted(call.data, scene.rules.secrets)) for call in calls]
    telling = [call for call in shown if status == "started" or "volume" not in call.action] or shown[:1]
    sent: dict[str, Any] = {"action": None, "entity": None, "data": {}}
    if telling:
        sent = {"action": telling[-1].action, "entity": telling[-1].entity, "data": telling[-1].data}
    if len(shown) > 1:
        sent["steps"] = shown
    told = {"id": run.id, "response": run.response, "status": status, "because": str(because or "")}
    scene.turn.publish("command", told | sent)


def start(scene: Scene, run: Run, response: Response, call: Call | None) -> None:
    known, now = scene.devices, scene.now

    def grasp(device: str, before: Settings, target: Settings, fade: float = 0.0) -> None:
        known.grasp(Hold(scene.turn.resident, run.id, device, now, before, target, now + fade + SETTLE_S))

    if call:
        current, fade = known.states[call.entity], number(call.data.get("transition")) or 0
        run.device, run.undo_script = call.entity, response.undo_script
        run.calls = devices.plan(call, current, limits.room_limits(scene), scene.turn.locale.fahrenheit)
        for member in known.members(call.entity):
            grasp(member, known.states[member].settings, {}, fade)
        grasp(call.entity, _to_return_to(call, current), devices.target(run.calls), fade)
        scene.turn.emit(Act(run.id, run.calls, starts=True))
    elif response.topic:
        run.by_topic, run.undo_payload = True, response.undo_payload
        beneath = known.top(response.topic)
        grasp(
            response.topic, beneath.before if beneath else {"payload": run.undo_payload}, {"payload": response.payload}
        )
        scene.turn.emit(Publish(response.topic, response.payload, starts=True))


def _to_return_to(call: Call, current: Device) -> Settings:
    """What was playing before cannot be brought back once something else has been played, so that ends in silence."""
    if call.action == "media_player.play_media" and current.settings["state"] == "playing":
        return current.settings | {"state": "idle"}
    return current.settings if current.volume is None else current.settings | {"volume_level": current.volume}


def has_obeyed(scene: Scene, run: Run, confirmed_by: Clauses) -> bool:
    if run.by_topic:
        return scene.room.holds(confirmed_by, fresh=True)
    present = _present(scene, run)
    return len(present) == len(scene.devices.held_by(run.id)) and all(_obeyed(*each) for each in present)


def confirm_by(scene: Scene, run: Run) -> float:
    return run.check_at + (LONGEST_TRAVEL_S if any(device.moving for _, device in _present(scene, run)) else 0)


def has_strayed(scene: Scene, run: Run, confirmed_by: Clauses) -> bool:
    """Whether a person has changed its device in a way that no single report gave away."""
    if run.by_topic:
        # A heater's own thermostat switches it off and on, so heat stays the hub's to end.
        hold = scene.devices.top(run.device)
        on_top = hold is not None and hold.run == run.id and scene.turn.wait_until(hold.settles_at)
        return (
            on_top and run.kind != "heat" and scene.room.can_tell(confirmed_by) and not scene.room.holds(confirmed_by)
        )
    # A turn of the dial during a fade looks like part of it. Where the device comes to rest tells them apart.
    strayed = (hold for hold, device in _present(scene, run) if not devices.meets(device, hold.target))
    return any(scene.now <= hold.settles_at + 1 and scene.turn.wait_until(hold.settles_at) for hold in strayed)


def undo(scene: Scene, run: Run) -> bool:
    """Send what is due to put its devices back, and return whether they are."""
    known = scene.devices
    for hold in known.held_by(run.id):
        if known.top(hold.device) is not hold:
            known.release(hold, scene.now)
    holds = known.held_by(run.id)
    if run.by_topic:
        for hold in holds:
            # A response that lay beneath may have ended first after a restart, so only one still there counts.
            beneath = known.beneath(hold)
            payload = (beneath.target if beneath else hold.before)["payload"]
            if (payload := run.undo_payload if payload is None else payload) is not None:
                scene.turn.emit(Publish(run.device, payload))
        return True
    present = _present(scene, run)
    reachable, moving = len(present) == len(holds), any(device.moving for _, device in present)
    steps = [(hold, _restoring(scene, run, hold, device)) for hold, device in present]
    calls = tuple(call for _, restoring in steps for call in restoring)
    if run.undo_script and reachable and not run.tries:
        calls += (Call("script.turn_on", run.undo_script),)
    if calls and not (moving and run.tries) and scene.turn.wait_until(run.check_at):
        scene.turn.emit(Act(run.id, calls))
        for hold, restoring in steps:
            known.undo(hold, scene.now, capped_volume=any(map(_sounds, restoring)))
        run.check_at = scene.now + doubled(CONFIRM_WITHIN_S, run.tries, LONGEST_RETRY_S)
        run.calls, run.tries = calls, run.tries + 1
        scene.turn.wait_until(run.check_at)
    return reachable and not (calls or moving)


def is_stuck(scene: Scene, run: Run) -> bool:
    """Whether its undo is not working. It goes on all the same."""
    return run.tries >= STUCK_AFTER_TRIES or scene.turn.is_past(run.check_at + LONGEST_RETRY_S)


def _present(scene: Scene, run: Run) -> list[tuple[Hold, Device]]:
    """Its holds on devices that are available."""
    held = ((hold, scene.devices.states.get(hold.device)) for hold in scene.devices.held_by(run.id))
    return [(hold, device) for hold, device in held if device and device.available]


def _obeyed(hold: Hold, current: Device) -> bool:
    if "ran" in hold.before:
        return bool(current.settings["ran"] != hold.before["ran"])
    return not current.moving and devices.meets(current, hold.target)


def _sounds(call: Call) -> bool:
    return call.action.startswith("media_player.") and call.action.partition(".")[2] in SOUNDING


def _restoring(scene: Scene, run: Run, hold: Hold, current: Device) -> tuple[Call, ...]:
    # A slow device may yet obey after it was given up on, so it is told to go back all the same.
    assumed = devices.obeying(current, hold.target) if run.failed and not run.tries else current
    may_sound = not limits.is_quiet_hours(scene)
    steps = devices.restore(hold.before, assumed, may_sound=may_sound)
    if may_sound and not run.tries:
        steps = devices.switched_on_again(hold.before, hold.target, current) or steps
    if any(map(_sounds, steps)) and current.can("volume_set"):
        # Sound that the hub brings back is capped like any other.
        steps = tuple(step for step in steps if step.action != "media_player.volume_set")
        steps = devices.plan(steps[0], current, limits.room_limits(scene), None)[:-1] + steps
    # What a device cannot report back, such as an exact colour, is sent once and not waited for.
    return () if run.tries and devices.meets(current, devices.target(steps)) else steps
