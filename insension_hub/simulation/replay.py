"""Running a recording through the cores in simulated time. Nothing is sent and nothing is stored."""

from collections import deque
from collections.abc import Callable, Sequence
from datetime import datetime

from msgspec import structs

from insension_hub.household import Household
from insension_hub.messages.effects import Act, Effect, Publish, Warn
from insension_hub.messages.events import EntityState, Locale
from insension_hub.messages.recording import Line
from insension_hub.messages.teaching import Refit
from insension_hub.recognition.learning import Fitted, Taught, learn
from insension_hub.rules.resident import Rules
from insension_hub.signals.clips import Chunk
from insension_hub.simulation.devices import SimulatedDevices
from insension_hub.storage import filing
from insension_hub.storage.history import History
from insension_hub.storage.store import Store


class Replay:
    def __init__(
        self, rules: dict[str, Rules], start: datetime, write: Callable[[Line], None], warn: Callable[[str], None]
    ) -> None:
        self.start = self.now = start.timestamp()
        self.household = Household(self.deliver, warn, self.crashed)
        # A start in this machine's own zone follows its changes to and from summer time.
        self.household.locale = Locale(
            zone=None if start.utcoffset() in (None, start.astimezone().utcoffset()) else start.tzinfo
        )
        self.has_crashed = False
        self.devices = SimulatedDevices()
        self.history, self.labels = History(None), Store(None).labels
        self._outdated: set[str] = set()
        self._write = write
        self._echoes: deque[EntityState] = deque()
        self._known: set[str] = set()
        for resident, hers in rules.items():
            self.household.admit(resident, hers, self.now)
            self._echoes += self.devices.assume(hers)
        self._settle()

    def play(self, line: Line) -> None:
        household = self.household
        if self._outdated and not str(line.topic).endswith("/feedback"):
            self._refit()
        self.advance(self.start + line.t)
        if line.topic is not None:
            payload = line.payload.encode(errors="surrogatepass") if type(line.payload) is str else line.payload
            household.receive(line.topic, payload, self.now, retained=line.retain)
        elif line.entity is not None:
            # The first word on a device that the hub has not touched tells how it is, not that someone changed it.
            self.devices.states[line.entity] = event = line.entity_state(resync=line.entity not in self._known)
            self._known.add(line.entity)
            followed = household.entities
            household.report(event, self.now)
            # As the daemon does, it reads a group's members once it knows of them.
            while members := (household.entities - followed) & self.devices.states.keys():
                followed |= members
                for member in sorted(members):
                    household.report(structs.replace(self.devices.states[member], resync=True), self.now)
        if self._echoes:
            self._settle()

    def advance(self, until: float) -> None:
        while self.household.deadline <= until:
            self.now = max(self.now, self.household.deadline)
            self.household.advance(self.now)
            self._settle()
        self.now = max(self.now, until)

    def deliver(self, resident: str, effects: list[Effect], now: float) -> None:
        for effect in effects:
            if isinstance(effect, Publish):
                self._write(Line(round(now - self.start, 3), effect.topic, effect.payload, effect.retain))
            elif isinstance(effect, Act):
                self._known.update(call.entity for call in effect.calls)
                self._echoes += (state for call in effect.calls for state in self.devices.obey(call))
            elif isinstance(effect, Warn):
                self.household.warn(effect.text, now)
            elif isinstance(effect, Chunk):
                self.history.add(resident, effect.clip)
            elif isinstance(effect, filing.Filed):
                rules = self.household.residents[resident].rules
                self.deliver(resident, filing.file(resident, effect, rules, self.labels, self.history), now)
            elif isinstance(effect, Refit):
                self.history.prune(now)
                self._outdated.add(resident)

    def crashed(self, resident: str, error: BaseException) -> None:
        self.has_crashed = True
        self.household.warn(f"{resident}: an event could not be handled ({error!r}). Please report this", self.now)

    def teach(self, resident: str, taught: Sequence[Taught]) -> None:
        """Start from what she has been taught before."""
        self.labels.keep(resident, taught)
        self._outdated.add(resident)

    def _refit(self) -> None:
        """Fitting takes no simulated time. Labels that arrive together are fitted together."""
        outdated, self._outdated = self._outdated, set()
        for name in sorted(outdated):
            rules = self.household.residents[name].rules
            material = self.labels.material(
                name, self.history, rules, rules.learning_starts(self.household.locale.zone)
            )
            self.household.tell(name, Fitted(learn(material, rules)), self.now)
        self._settle()

    def _settle(self) -> None:
        while self._echoes:
            self.household.report(self._echoes.popleft(), self.now)
