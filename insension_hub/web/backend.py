"""What the page needs of the running hub."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple, Protocol, TypeVar

from insension_hub.care.rota import Rota
from insension_hub.messages.events import EntityState, Event, Locale
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.views import ResidentView
from insension_hub.room import devices
from insension_hub.room.devices import Device
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import Settings
from insension_hub.rules.sources import Camera
from insension_hub.simulation.what_if import Comparison

T = TypeVar("T")
Resident = ResidentView[Rules]
OFFLINE_WARNING, OFFLINE_WARNING_ID = "INSENSION Hub is offline", "insension_offline_"


class LinkState(NamedTuple):
    name: Phrase
    up: bool
    problem: Phrase | None
    where: str | None = None


class Glimpse(NamedTuple):
    jpeg: bytes
    has_sound: bool


def offline_warning_id(resident: str, phone: str) -> str:
    """Of the automation. It goes by one resident's sensor, so it stops working when she leaves."""
    return f"{OFFLINE_WARNING_ID}{sha256(f'{resident} {phone}'.encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Choices:
    """What Home Assistant has, for pickers and for telling who its administrators are."""

    entities: dict[str, EntityState] = field(default_factory=dict)
    actions: frozenset[str] = frozenset()
    users: list[dict[str, Any]] = field(default_factory=list)
    known: bool = False

    @property
    def phones(self) -> list[str]:
        return sorted(name.removeprefix("notify.") for name in self.actions if name.startswith("notify.mobile_app_"))

    def named(self, *domains: str) -> dict[str, str]:
        """The entities of these domains, with their names."""
        found = (each for _, each in sorted(self.entities.items()) if each.entity.partition(".")[0] in domains)
        return {each.entity: str(each.attributes.get("friendly_name") or each.entity) for each in found}

    def lacks(self, name: str) -> bool:
        return self.known and name not in self.actions and name not in self.entities

    def device(self, entity: str) -> Device | None:
        return devices.device(self.entities[entity]) if entity in self.entities else None


class Backend(Protocol):
    settings: Settings

    @property
    def locale(self) -> Locale: ...

    def wall(self) -> float: ...

    def rules(self) -> dict[str, Rules]: ...

    def view(self, resident: str) -> Resident: ...

    def tell(self, resident: str, event: Event) -> None: ...

    def links(self) -> list[LinkState]: ...

    def rules_errors(self) -> dict[str, Phrase]: ...

    def why_not_alive(self) -> str | None: ...

    def rota(self) -> Rota: ...

    async def choices(self, *, fresh: bool = False) -> Choices: ...

    async def add_user(self, name: str, password: str) -> None:
        """In Home Assistant, and not as an administrator."""

    async def install_offline_warning(self, phones: dict[str, str]) -> None:
        """For just these phones. Each comes with the resident whose sensor it is to go by."""

    async def glimpse(self, resident: str, camera: Camera) -> Glimpse: ...

    async def reload(self) -> None: ...

    async def settled(self) -> None:
        """Wait until the labels and answers given so far are stored."""

    async def compute(self, work: Callable[..., T], *arguments: object) -> T:
        """In another process, so that no alert waits for it."""

    async def what_if(self, resident: str, rules: Rules) -> Comparison | None: ...

    async def see_off(self, resident: str, *, erase: bool) -> Phrase | None:
        """Stop watching her at once. Returns what the rest still waits for, if anything."""

    def departures(self) -> dict[str, Phrase]: ...
