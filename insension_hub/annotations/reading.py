"""Making labels of a file: which annotations are states, which are signs, and which are context."""

import logging
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec import structs

from insension_hub.annotations import elan, exports, tables
from insension_hub.annotations.elan import Annotation
from insension_hub.annotations.tables import TableEpisode
from insension_hub.errors import HubError
from insension_hub.messages.teaching import LONGEST_SPAN_S, Label
from insension_hub.messages.words import COMMUNICATIONS, DAY, FEELINGS, Feeling, word
from insension_hub.recognition.learning import Taught
from insension_hub.rules.resident import Rules
from insension_hub.signals import features
from insension_hub.signals.clips import ANNOTATED, STEP_S, WINDOW_S, Clip, Track

MOST_SIGNS_A_TIER = 60
MOST_UNMARKED = 60
POINT_S = 1.0
"""How long an event with no length is taken to last."""
_STATE_TIER = re.compile(r"(^|_)(states?|mood|emotions?|affect|labels?|feelings?)(_|$)")
_CONTEXT_TIER = re.compile(r"context|environment|people|caregiver|carer|object|music|light|activity|situation|room")
_TICKED = ("", "x", "yes", "1", "true", "on", "present")

log = logging.getLogger(__name__)

Watch = Callable[[Path], Clip | None]


@dataclass
class Reading:
    """What was taken from one file."""

    taught: list[Taught] = field(default_factory=list)
    signs: set[str] = field(default_factory=set)
    context: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)
    """Tiers of free text."""
    unmarked: int = 0

    @property
    def states(self) -> Counter[str]:
        return Counter(each.label.word for each in self.taught)

    def placed(self, means: Mapping[str, Feeling]) -> list[Taught]:
        """Its labels, each with the state that its word has just been said to stand under."""
        return [
            Taught(structs.replace(each.label, means=means.get(each.label.word)), each.clip) for each in self.taught
        ]


def annotations(path: Path) -> list[Annotation]:
    if path.suffix.lower() == ".eaf":
        return elan.read(path)
    if sheet := tables.find(path):
        found = tables.episodes(sheet, labelled=True)
        return [Annotation(each.name, each.clip.start, each.clip.end, each.label) for each in found if each.label]
    return exports.read(path)


def read(path: Path, resident: str, rules: Rules, subject: str | None, watch: Watch | None = None) -> Reading:
    """`watch` gives the recogniser's signals for the file's linked recordings. Annotated signs are kept too."""
    names = [subject] if subject else [resident, rules.name]
    is_elan = path.suffix.lower() == ".eaf"
    if not is_elan and (sheet := tables.find(path)):
        found = tables.episodes(sheet, labelled=True)
        person = _whose(path, {each.person for each in found}, names, chosen=bool(subject))
        if unlabelled := [each.name for each in found if each.person == person and not each.label]:
            log.warning("%s: skipped, as they have no label: %s", path, ", ".join(unlabelled[:10]))
        return _from_table(path, [each for each in found if each.person == person and each.label])
    marked = elan.read(path) if is_elan else exports.read(path)
    _refuse_milliseconds(path, marked)
    person = _whose(path, {each.subject for each in marked} - {""}, names, chosen=bool(subject))
    sessions = defaultdict(list)
    for each in marked:
        if each.subject in ("", person):
            sessions[each.session].append(each)
    reading, seen = Reading(), watch(path) if watch else None
    for session in sessions.values():
        _from_session(path, session, rules, reading, seen)
    if len(reading.taught) == reading.unmarked:
        known = ", ".join((*FEELINGS, *COMMUNICATIONS, *rules.words))
        tiers = ", ".join(list(dict.fromkeys(each.tier for each in marked))[:10])
        raise HubError(
            f"{path}: no annotation names a state ({known}). Its tiers are {tiers}. "
            "Rename the one that says how she feels to “state”, or add its values to her finer words"
        )
    return reading


def _refuse_milliseconds(path: Path, marked: list[Annotation]) -> None:
    lengths = [each.end - each.start for each in marked if each.end > each.start]
    if lengths and (max(each.end for each in marked) > 2 * DAY or np.median(lengths) > LONGEST_SPAN_S):
        raise HubError(
            f"{path}: its times look like milliseconds, since as seconds they would last hours. "
            "Give seconds, or end the names of the two columns in `ms`"
        )


def _whose(path: Path, people: set[str], names: list[str], *, chosen: bool) -> str:
    match = [person for person in sorted(people) if word(person) in map(word, names)]
    if not match and (len(people) > 1 or (chosen and people)):
        held = ", ".join(sorted(people)[:10])
        raise HubError(f"{path}: holds {held}. Say which of them she is with --subject, or under “Whose rows”")
    return next(iter(match or people), "")


def _label(path: Path, number: int, name: str, clip: Clip, session: str, room: dict[str, float | str]) -> Taught:
    label = Label(
        f"{path.name}#{number}",
        clip.start,
        clip.end,
        {name: 1.0},
        origin=path.name,
        given_at=time.time(),
        session=f"{path.name} {session}",
        room=room,
    )
    return Taught(label, clip.thinned())


def _from_table(path: Path, episodes: list[TableEpisode]) -> Reading:
    taught = [
        _label(path, number, each.label, each.clip, each.session or each.name, {})
        for number, each in enumerate(episodes, 1)
    ]
    return Reading(
        taught, set(filter(features.is_input, features.describe(episodes[0].clip).names)) if episodes else set()
    )


class _Spans:
    """Finds the named spans that overlap a stretch, without going through them all."""

    def __init__(self, spans: list[tuple[str, float, float]]) -> None:
        self._spans = sorted(spans, key=lambda span: span[1])
        self._starts, self._ends = (np.array([span[side] for span in self._spans]) for side in (1, 2))
        self._reached = np.maximum.accumulate(self._ends)

    def between(self, start: float, end: float) -> list[tuple[str, float, float]]:
        first, last = self._reached.searchsorted(start, "right"), self._starts.searchsorted(end)
        return [self._spans[place] for place in first + np.flatnonzero(self._ends[first:last] > start)]


def _from_session(path: Path, marked: list[Annotation], rules: Rules, reading: Reading, seen: Clip | None) -> None:
    roles: dict[str, list[tuple[str, float, float]]] = {"state": [], "sign": [], "context": [], "text": []}
    for role, name, each in _roles(marked, rules):
        roles[role].append((name, each.start, each.end if each.end > each.start else each.start + POINT_S))
    names = tuple(sorted({name for name, _, _ in roles["sign"]}))
    reading.signs |= set(filter(features.is_input, features.describe(seen).names)) if seen else set(names)
    reading.context |= {name for name, _, _ in roles["context"]}
    reading.skipped |= {name for name, _, _ in roles["text"]}
    end = max(each.end for each in marked)
    gaps = _unmarked(sorted(span[1:] for span in roles["state"]), end)
    signs, contexts = _Spans(roles["sign"]), _Spans(roles["context"])
    for name, start, stop in [*roles["state"], *(("neutral", *gap) for gap in gaps)]:
        stop = min(stop, start + LONGEST_SPAN_S)
        drawn = _drawn(names, signs.between(start, stop), start, stop)
        if not (clip := seen.cut(start, stop) if seen else drawn).empty:
            clip = Clip(start, stop, clip.tracks + drawn.tracks) if seen and names else clip
            middle = (start + stop) / 2
            during = (what.partition("=") for what, _, _ in contexts.between(middle, middle + 1e-6))
            room: dict[str, float | str] = {tier: value or "on" for tier, _, value in during}
            reading.taught.append(_label(path, len(reading.taught) + 1, name, clip, marked[0].session, room))
            reading.unmarked += name == "neutral" and (start, stop) in gaps


def _roles(marked: list[Annotation], rules: Rules) -> Iterator[tuple[str, str, Annotation]]:
    states = {*FEELINGS, *COMMUNICATIONS, *rules.words}
    tiers = defaultdict(list)
    for each in marked:
        tiers[word(each.tier)].append(each)
    for tier, entries in tiers.items():
        values = {word(each.value) for each in entries}
        free_text = len(values) > MOST_SIGNS_A_TIER or np.mean([value.count("_") for value in values]) > 3
        for each in entries:
            value = word(each.value)
            ticked = value in _TICKED
            if tier in states or value in states or (_STATE_TIER.search(tier) and not (ticked or free_text)):
                yield "state", tier if tier in states else value, each
            elif free_text:
                yield "text", each.tier, each
            elif value not in rules.signs and (tier in rules.room or _CONTEXT_TIER.search(tier)):
                yield "context", tier if ticked else f"{tier}={value}", each
            else:
                yield "sign", tier if ticked or tier in rules.signs else value, each


def _unmarked(spans: list[tuple[float, float]], end: float) -> list[tuple[float, float]]:
    """The INSENSION paper takes all time with no state on it as neutral."""
    gaps, reached = [], 0.0
    for start, stop in [*spans, (end, end)]:
        if start - reached >= WINDOW_S:
            gaps.append((reached, min(start, reached + LONGEST_SPAN_S)))
        reached = max(reached, stop)
    return sorted(gaps, key=lambda gap: gap[0] - gap[1])[:MOST_UNMARKED]


def _drawn(names: tuple[str, ...], signs: list[tuple[str, float, float]], start: float, end: float) -> Clip:
    """Annotated signs as frames. An annotator marks all that shows, so an unmarked sign is absent."""
    times = np.arange(start, end, STEP_S)
    values = np.zeros((len(times), len(names)), np.float32)
    for name, first, last in signs:
        if first < end and last > start:
            values[
                times.searchsorted(first - STEP_S / 2) : times.searchsorted(last - STEP_S / 2), names.index(name)
            ] = 1
    return Clip(start, end, (Track(ANNOTATED, names, times, values),))
