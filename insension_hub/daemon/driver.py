"""The household on a real clock. Every service reaches the cores through here, and sees them only as views."""

import logging
import math
from collections.abc import Iterable
from typing import Any

from msgspec import structs

from insension_hub.care.rota import Rota
from insension_hub.care.state import CareState
from insension_hub.care.switchboard import Ledger
from insension_hub.daemon.clock import Clock
from insension_hub.household import Deliver, Household
from insension_hub.messages.effects import Case
from insension_hub.messages.events import EntityState, Event, Locale
from insension_hub.messages.phrases import phrase
from insension_hub.messages.views import ResidentView
from insension_hub.rules.resident import Rules

STALLED_AFTER_S = 30.0

log = logging.getLogger(__name__)


class Driver:
    def __init__(self, clock: Clock, locale: Locale, ledger: Ledger, deliver: Deliver) -> None:
        self.clock = clock
        self._household = Household(deliver, log.warning, self._log_failure, ledger)
        self._household.locale = locale
        self._alarm_at = math.inf
        self._logged: set[str] = set()

    @property
    def locale(self) -> Locale:
        return self._household.locale

    @property
    def rules(self) -> dict[str, Rules]:
        return self._household.rules

    @property
    def topics(self) -> list[str]:
        return self._household.topics

    @property
    def entities(self) -> set[str]:
        return self._household.entities

    @property
    def is_stalled(self) -> bool:
        return self._household.deadline < self.clock.now() - STALLED_AFTER_S

    def rota(self) -> Rota:
        rota = self._household.switchboard.rota
        return Rota(dict(rota.on_shift), dict(rota.calendars))

    def view(self, resident: str) -> ResidentView[Rules]:
        try:
            return self._household.view(resident, self.clock.now())
        except Exception as error:  # noqa: BLE001 - the others must still be shown, and the rules followed
            rules = self.rules[resident]
            self._log_failure(resident, error)
            fault = phrase("The hub has an internal fault and cannot show {name}. Check in person.", name=rules.name)
            return ResidentView(resident, rules, faults={"core": fault})

    def capture(self, changed: Iterable[str]) -> dict[str, CareState]:
        """Less any core that is too broken to give its state. Her last snapshot then stays."""
        states: dict[str, CareState] = {}
        for resident in changed:
            try:
                states |= self._household.capture([resident], self.clock.now())
            except Exception as error:  # noqa: BLE001 - the call about that core waits for this commit
                self._log_failure(resident, error)
        return states

    def is_undoing(self, resident: str) -> bool:
        return self._household.has_running_responses(resident)

    def admit(
        self,
        resident: str,
        rules: Rules,
        state: CareState | None = None,
        cases: Iterable[Case] = (),
        stopped_at: float = 0,
    ) -> None:
        self._household.admit(resident, rules, self.clock.now(), state, cases, stopped_at)
        self._set_alarm()

    def dismiss(self, resident: str) -> None:
        self._household.dismiss(resident, self.clock.now())

    def receive(self, topic: str, payload: bytes, now: float, *, retained: bool) -> None:
        self._household.receive(topic, payload, now, retained=retained)
        self._set_alarm()

    def report(self, event: EntityState) -> None:
        self._household.report(event, self.clock.now())
        self._set_alarm()

    def tell(self, resident: str, event: Event) -> None:
        self._household.tell(resident, event, self.clock.now())
        self._set_alarm()

    def tell_all(self, event: Event) -> None:
        self._household.tell_all(event, self.clock.now())
        self._set_alarm()

    def relocate(self, **changes: Any) -> None:
        if (locale := structs.replace(self.locale, **changes)) != self.locale:
            self.tell_all(locale)

    def warn(self, text: str) -> None:
        self._household.warn(text, self.clock.now())

    def _set_alarm(self) -> None:
        if (deadline := self._household.deadline) < self._alarm_at:
            self._alarm_at = deadline
            self.clock.alarm(deadline, self._ring)

    def _ring(self) -> None:
        self._alarm_at = math.inf
        self._household.advance(self.clock.now())
        self._set_alarm()

    def _log_failure(self, resident: str, error: BaseException) -> None:
        if (signature := f"{resident} {type(error).__name__}") not in self._logged:
            self._logged.add(signature)
            log.error("%s: an event could not be handled. Please report this", resident, exc_info=error)
