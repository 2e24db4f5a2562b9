"""What residents share of carers: who is on duty, their daily pushes, and who tells of what concerns several."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from insension_hub.care.rota import Rota
from insension_hub.messages.words import DAY

DAILY_PUSHES = 500
"""The relay's limit for a phone, counted from midnight UTC."""
KEPT_FOR_URGENT = 150
TOGETHER_S = 60.0


@dataclass(slots=True)
class Claim:
    resident: str
    until: float | None
    """None for one that lasts until it is given up."""


@dataclass(slots=True)
class Unseen:
    name: str
    since: float
    phone: str = ""
    """The first that would be called about it."""
    lost_at: float = math.inf


@dataclass
class Ledger:
    day: int = 0
    pushes: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each phone, that day's pushes about each resident."""
    claims: dict[str, Claim] = field(default_factory=dict)
    on_shift: dict[str, float] = field(default_factory=dict)

    def forget(self, resident: str) -> None:
        """Her pushes still count against the phone, under no name."""
        self.claims = {topic: claim for topic, claim in self.claims.items() if claim.resident != resident}
        for counts in self.pushes.values():
            counts[""] = counts.get("", 0) + counts.pop(resident, 0)


class Switchboard:
    def __init__(self, ledger: Ledger | None = None) -> None:
        self.ledger = ledger or Ledger()
        self.rota = Rota(self.ledger.on_shift)
        self._phones: dict[str, frozenset[str]] = {}
        self.unseen: dict[str, Unseen] = {}
        """Each resident keeps her own entry."""

    def unseen_with(self, resident: str) -> dict[str, Unseen]:
        """She and those who went out of sight with her, and have the same carer. The first to be missed comes first."""
        if (hers := self.unseen.get(resident)) is None:
            return {}
        together = (
            (name, each)
            for name, each in self.unseen.items()
            if each.phone == hers.phone and abs(each.since - hers.since) <= TOGETHER_S
        )
        return dict(sorted(together, key=lambda pair: (pair[1].lost_at, pair[0])))

    def enrol(self, resident: str, phones: Iterable[str]) -> None:
        self._phones[resident] = frozenset(phones)

    def may_push(self, phone: str, resident: str, wall: float, *, urgent: bool) -> bool:
        """Half of a phone's pushes are shared out among its residents, and nobody can use another's part."""
        used = self.ledger.pushes.get(phone, {}) if self.ledger.day == wall // DAY else {}
        limit = DAILY_PUSHES if urgent else DAILY_PUSHES - KEPT_FOR_URGENT
        sharing = [name for name, phones in self._phones.items() if phone in phones]
        part = limit / 2 / max(1, len(sharing))
        promised = sum(max(0, part - used.get(other, 0)) for other in sharing if other != resident)
        if sum(used.values()) + promised < limit:
            return True
        return used.get(resident, 0) < part and sum(used.values()) < DAILY_PUSHES

    def count_push(self, phone: str, resident: str, wall: float, pushes: int) -> None:
        if self.ledger.day != (day := int(wall // DAY)):
            self.ledger.day, self.ledger.pushes = day, {}
        if phone.startswith("notify.mobile_app_"):
            used = self.ledger.pushes.setdefault(phone, {})
            used[resident] = used.get(resident, 0) + pushes

    def claim(self, topic: str, resident: str, now: float, lasts: float | None) -> bool:
        """Make this resident the one to tell of something, unless another is. Returns whether she is."""
        claims = self.ledger.claims
        for lapsed in [each for each, claim in claims.items() if claim.until is not None and claim.until <= now]:
            del claims[lapsed]
        if topic in claims and claims[topic].resident != resident:
            return False
        claims[topic] = Claim(resident, None if lasts is None else now + lasts)
        return True

    def give_up_claims(self, resident: str, keeping: Collection[str] = ()) -> None:
        for topic, claim in list(self.ledger.claims.items()):
            if claim.resident == resident and claim.until is None and topic not in keeping:
                del self.ledger.claims[topic]
