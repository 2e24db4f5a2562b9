"""How each device is, which responses hold it, and whether a change was a person's.

Responses of several residents may hold one device, each on top of the one before. Only the top one drives it, and one
that ends beneath another hands up what it would have returned the device to.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum

from msgspec import structs

from insension_hub.messages.events import EntityState, Event
from insension_hub.messages.words import MINUTE
from insension_hub.room import devices
from insension_hub.room.devices import Device, Settings
from insension_hub.rules.responses import FADE_S

SETTLE_S = 3.0
"""After its fade a device may go on reporting for this long. Later changes are a person's."""
TRAVEL_REPORTS_S = 15.0
LONGEST_TRAVEL_S = 2 * MINUTE


class Grip(StrEnum):
    DRIVING = "driving"
    RESET = "reset"
    """While nobody was looking, the device went back to how it was."""
    LETTING_GO = "letting_go"
    """Its response has ended, and no undo has been sent yet."""
    UNDOING = "undoing"


@dataclass(slots=True)
class Hold:
    resident: str
    run: str
    device: str
    since: float
    before: Settings
    target: Settings
    settles_at: float
    settled: Settings | None = None
    """As the hub left it, once that has been confirmed."""
    grip: Grip = Grip.DRIVING
    driven_at: float = 0.0


@dataclass
class HeldDevices:
    """What one resident's snapshot keeps of the devices."""

    holds: list[Hold] = field(default_factory=list)
    changed_by_hand_at: dict[str, float] = field(default_factory=dict)
    echo_until: dict[str, float] = field(default_factory=dict)


class DeviceChanged(Event, frozen=True):
    old: Device | None
    new: Device
    by_hand: bool


class Devices:
    def __init__(self) -> None:
        self.states: dict[str, Device] = {}
        self.changed_by_hand_at: dict[str, float] = {}
        self._holds: dict[str, list[Hold]] = {}
        self._echo_until: dict[str, float] = {}
        """Devices whose reports are still the echo of an undo."""

    def top(self, device: str) -> Hold | None:
        return stack[-1] if (stack := self._holds.get(device)) else None

    def beneath(self, hold: Hold) -> Hold | None:
        stack = self._holds[hold.device]
        return stack[place - 1] if (place := stack.index(hold)) else None

    def members(self, entity: str) -> list[str]:
        return devices.members(entity, self.states.get)

    def held_by(self, run: str) -> list[Hold]:
        return [hold for stack in self._holds.values() for hold in stack if hold.run == run]

    def hear(self, event: EntityState, now: float) -> DeviceChanged:
        """After a gap nobody knows who changed it: that is not reverted, but the hub does not keep off the device."""
        old, new = self.states.get(event.entity), devices.device(event)
        if old and new.volume is None:
            new = structs.replace(new, volume=old.volume)
        self.states[event.entity] = new
        live = not event.resync and old is not None and old.available
        if not new.available:
            changed = False
        elif hold := self.top(new.entity):
            changed = _taken_over(hold, new, now)
            if changed and not live and not devices.differs(hold.before, new.settings):
                hold.grip = Grip.RESET
            elif changed:
                del self._holds[new.entity]
        else:
            changed = (
                old is not None
                and now > self._echo_until.get(new.entity, now - 1)
                and devices.differs(old.settings, new.settings)
                and not devices.ended_by_itself(old.settings, new)
            )
        if changed and live:
            self.changed_by_hand_at[new.entity] = now
        return DeviceChanged(old, new, changed and live)

    def grasp(self, hold: Hold) -> None:
        if beneath := self.top(hold.device):
            beneath.target = {key: value for key, value in beneath.target.items() if key == "payload"}
        hold.driven_at = hold.since
        self._holds.setdefault(hold.device, []).append(hold)

    def confirm(self, hold: Hold, now: float) -> None:
        hold.settles_at = max(hold.settles_at, now + SETTLE_S)
        hold.settled = self.states[hold.device].settings if hold.device in self.states else {}

    def let_go(self, hold: Hold) -> None:
        hold.grip = Grip.LETTING_GO

    def undo(self, hold: Hold, now: float, *, capped_volume: bool = False) -> None:
        hold.grip, hold.driven_at, hold.settles_at = Grip.UNDOING, now, now + FADE_S + SETTLE_S
        if capped_volume:
            hold.before = {key: value for key, value in hold.before.items() if key != "volume_level"}

    def release(self, hold: Hold, now: float) -> None:
        stack = self._holds[hold.device]
        place = stack.index(hold)
        del stack[place]
        if place < len(stack):
            stack[place].before = hold.before
            return
        self._echo_until[hold.device] = now + SETTLE_S + (FADE_S if hold.grip is Grip.UNDOING else 0)
        if stack:
            stack[-1].settles_at = self._echo_until[hold.device]
            self.confirm(stack[-1], now)
        else:
            del self._holds[hold.device]

    def surrender(self, device: str, now: float) -> None:
        """A person has taken it from every response."""
        self._holds.pop(device, None)
        self.changed_by_hand_at[device] = now

    def forget(self, resident: str, now: float) -> None:
        for hold in self.memory_for(resident, ()).holds:
            self.release(hold, now)

    def memory_for(self, resident: str, hers: Collection[str]) -> HeldDevices:
        members = [member for name in hers for member in self.members(name)]
        return HeldDevices(
            [hold for stack in self._holds.values() for hold in stack if hold.resident == resident],
            {name: at for name, at in self.changed_by_hand_at.items() if name in hers or name in members},
            {name: at for name, at in self._echo_until.items() if name in hers or name in members},
        )

    def restore(self, memory: HeldDevices) -> None:
        for hold in memory.holds:
            others = [other for other in self._holds.get(hold.device, ()) if other.run != hold.run]
            self._holds[hold.device] = sorted([*others, hold], key=lambda each: each.since)
        for kept, remembered in (
            (self.changed_by_hand_at, memory.changed_by_hand_at),
            (self._echo_until, memory.echo_until),
        ):
            kept |= {name: max(at, kept.get(name, at)) for name, at in remembered.items()}


def _taken_over(hold: Hold, current: Device, now: float) -> bool:
    """Follow a device's new report, and say whether a person has changed it."""
    if current.moving and now < hold.driven_at + TRAVEL_REPORTS_S + LONGEST_TRAVEL_S and now <= hold.settles_at + 1:
        hold.settles_at = now + TRAVEL_REPORTS_S
    if hold.grip is Grip.UNDOING:
        ours = (hold.before, hold.settled or hold.before)
        resting = now > hold.settles_at and not current.moving and current.domain != "media_player"
        return resting and all(devices.differs(known, current.settings) for known in ours)
    if hold.settled is None:
        elsewhere = devices.differs(hold.before, current.settings) and not devices.meets(current, hold.target)
        return hold.grip is Grip.LETTING_GO and elsewhere
    wanted_state = {key: value for key, value in hold.target.items() if key == "state"}
    if now <= hold.settles_at and devices.meets(current, wanted_state):
        hold.settled = current.settings
        return False
    return devices.differs(hold.settled, current.settings) and not devices.ended_by_itself(hold.settled, current)
