"""What the page needs of the running hub."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from insension_hub.messages.events import Event, Locale
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.views import ResidentView
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import Settings
from insension_hub.simulation.what_if import Comparison

Resident = ResidentView[Rules]


class LinkState(NamedTuple):
    name: Phrase
    up: bool
    problem: Phrase | None
    where: str | None = None


@dataclass(frozen=True)
class Choices:
    """What Home Assistant has, for pickers and for telling who its administrators are."""

    entities: dict[str, str] = field(default_factory=dict)
    """Their names, by id."""
    actions: frozenset[str] = frozenset()
    users: list[dict[str, Any]] = field(default_factory=list)
    known: bool = False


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

    async def choices(self) -> Choices: ...

    async def reload(self) -> None: ...

    async def settled(self) -> None:
        """Wait until the labels and answers given so far are stored."""

    async def what_if(self, resident: str, rules: Rules) -> Comparison | None: ...

    async def see_off(self, resident: str, *, erase: bool) -> Phrase | None:
        """Stop watching her at once. Returns what the rest still waits for, if anything."""

    def departures(self) -> dict[str, Phrase]: ...
