"""How long calls for help waited for an answer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from statistics import median
from typing import NamedTuple

from insension_hub.reports.happenings import Happening
from insension_hub.reports.patterns import EVENING, MORNING

CALLS_FOR_HELP = ("urgent", "displeasure", "suggestion")


@dataclass
class Waits:
    answered: list[float] = field(default_factory=list)
    unanswered: int = 0

    @property
    def calls(self) -> int:
        return len(self.answered) + self.unanswered

    @property
    def usual(self) -> float | None:
        return median(self.answered) if self.answered else None


class Ward(NamedTuple):
    by_kind: dict[str, Waits]
    """`all`, `urgent`, `day` and `night`."""
    by_resident: dict[str, Waits]


def across(told: Mapping[str, list[Happening]], zone: tzinfo | None) -> Ward:
    """An alert that went on through several episodes is one call, timed from its first push."""
    ward = Ward({kind: Waits() for kind in ("all", "urgent", "day", "night")}, {name: Waits() for name in told})
    for name, happened in told.items():
        alerts = defaultdict(list)
        for each in (each for each in happened if each.calls and each.alert_kind in CALLS_FOR_HELP):
            alerts[each.alert].append(each)
        for parts in alerts.values():
            called = parts[0].calls[0].at
            answered = min((reply.at for each in parts for reply in each.answers), default=None)
            kinds = ["all", "day" if MORNING <= datetime.fromtimestamp(called, zone).hour < EVENING else "night"]
            kinds += ["urgent"] * any(each.alert_kind == "urgent" for each in parts)
            for waits in (ward.by_resident[name], *(ward.by_kind[kind] for kind in kinds)):
                waits.answered += [] if answered is None else [answered - called]
                waits.unanswered += answered is None
    return ward
