"""A range of days, for her family, her therapist and her doctor."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import DAY, HOUR, MINUTE, timestamp
from insension_hub.reports import happenings, patterns
from insension_hub.reports.happenings import Happening
from insension_hub.reports.patterns import Pattern
from insension_hub.storage.store import JOURNAL_KEPT_S, Store

SEEN = ("pleasure", "displeasure", "neutral", "unsure")
GAPS = ("not_seen", "pause", "unwatched", "away", "hub_off")
USUAL_DAYS = 28
CALM_WITHIN_S = 5 * MINUTE

Totals = Counter[str]
"""Seconds in each state and `asleep`, and the number of `wakings`."""


def seen(totals: Totals) -> float:
    return sum(totals[state] for state in SEEN)


@dataclass
class Period:
    start: float
    end: float
    """No later than now."""
    hours: dict[date, dict[int, Totals]]
    totals: Totals
    usual: Totals | None
    """Of the four weeks before, if she was observed for a day in all."""
    happened: list[Happening]
    patterns: list[Pattern] = field(default_factory=list)
    busiest_hours: tuple[int, int] | None = None

    def of_kind(self, *kinds: str) -> list[Happening]:
        return [each for each in self.happened if each.kind in kinds]

    @property
    def episodes(self) -> list[Happening]:
        """Each is counted on the day on which it began."""
        return [each for each in self.of_kind("episode") if each.at >= self.start and not each.is_false_alarm]

    @property
    def tried(self) -> dict[str, tuple[int, int]]:
        """For each response: how often the episode was over within five minutes of it, and how often it ran."""
        outcomes = defaultdict(list)
        for episode in (each for each in self.episodes if each.until is not None):
            for tried in (each for each in episode.tried if not (each.failed or each.was_refused)):
                outcomes[tried.response].append((episode.until or 0) - tried.at <= CALM_WITHIN_S)
        return {name: (sum(each), len(each)) for name, each in outcomes.items()}


def read(
    store: Store, resident: str, first: date, last: date, zone: tzinfo | None, wall: float, room: Iterable[str] = ()
) -> Period:
    """`room` names the readings among which to look for patterns."""
    if not 0 <= (last - first).days <= JOURNAL_KEPT_S / DAY or not 1971 < first.year < 9000:
        raise HubError(phrase("The first day must come before the last, by at most 400 days."))
    days = [first + timedelta(number) for number in range((last - first).days + 2)]
    start, end = (timestamp(datetime.combine(day, time()), zone) for day in (days[0], days.pop()))
    by_hour = store.totals(resident, start, end - 1, HOUR)
    hours: dict[date, dict[int, Totals]] = {day: defaultdict(Totals) for day in days}
    totals = Totals()
    for number, seconds in by_hour.items():
        moment = datetime.fromtimestamp(start + number * HOUR, zone)
        hours[moment.date()][moment.hour].update(seconds)
        totals.update(seconds)
    usual = Totals(store.totals(resident, start - USUAL_DAYS * DAY, start - 1, USUAL_DAYS * DAY).get(0, {}))
    happened = happenings.read(store, resident, start, end)
    period = Period(start, max(start, min(end, wall)), hours, totals, usual if seen(usual) >= DAY else None, happened)
    notes = defaultdict(list)
    for note in period.of_kind("note"):
        notes[note.name].append(note.at)
    hourly = {(start + number * HOUR) // HOUR * HOUR: Totals(each) for number, each in by_hour.items()}
    readings = {name: means for name in room if (means := store.hourly_means(resident, name, start, end))}
    grid = patterns.Days([each.at for each in period.episodes], {at: seen(each) for at, each in hourly.items()}, zone)
    period.patterns = grid.patterns(notes, readings, {at: each["asleep"] for at, each in hourly.items()})
    period.busiest_hours = grid.busiest_hours()
    return period
