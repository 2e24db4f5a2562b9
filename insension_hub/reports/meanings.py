"""Which of her signs came with which of her states, and the passport entries that this suggests."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from insension_hub.annotations import tables
from insension_hub.messages.words import PRESENT
from insension_hub.recognition.learning import STATES, Taught
from insension_hub.rules.resident import Rules
from insension_hub.signals.clips import ANNOTATED, Clip

SHOWN_FOR = 0.3
"""A sign counts for an episode if it showed for this share of the time in which it could be seen."""
FEWEST_SHOWN, FEWEST_OTHERS = 5, 3
USUALLY, COMMON_ENOUGH, MOST_OTHERWISE, MOST_OF_HER_DAY = 0.75, 0.3, 0.25, 0.1
MOST_PAIRED = 20

Signs = tuple[str, ...]


class Proposal(NamedTuple):
    signs: Signs
    means: str
    agree: int
    shown: int
    is_live: bool
    """A source of hers can report it. If not, it is for people to watch for."""


@dataclass(frozen=True)
class Meanings:
    episodes: Counter[str]
    table: dict[str, dict[str, tuple[int, int]]]
    """For each sign and state: in how many episodes it showed, and in how many it could be seen."""
    proposals: list[Proposal]


def of(
    taught: Sequence[Taught], lexicon: Mapping[str, str], ordinary: Sequence[Clip], rules: Rules, live: Collection[str]
) -> Meanings:
    """`live` has the signs that her sources report, and `ordinary` a sample of her unmarked time."""
    labelled = ((lexicon.get(each.label.word, each.label.word), each) for each in taught if each.label.certain)
    episodes: list[tuple[str, dict[str, bool]]] = [
        (state, _signs(each.clip, live, any_name=_is_from_a_table(each)))
        for state, each in labelled
        if state in STATES and not each.label.sign
    ]
    common = Counter(sign for _, signs in episodes for sign, shown in signs.items() if shown)
    table = {sign: _counts((sign,), episodes) for sign, _ in common.most_common()}
    her_day = [_signs(clip, live) for clip in ordinary]
    singles = list(_proposals([(sign,) for sign in table], episodes, her_day, live))
    explained = {each.signs[0] for each in singles}
    pairs = combinations([sign for sign, _ in common.most_common(MOST_PAIRED) if sign not in explained], 2)
    listed = [{*entry.signs} for entry in rules.passport] + [{*each.sign.split(" + ")} for each in rules.seen_by_people]
    new = [each for each in (*singles, *_proposals(pairs, episodes, her_day, live)) if {*each.signs} not in listed]
    return Meanings(Counter(state for state, _ in episodes), table, new)


def _is_from_a_table(taught: Taught) -> bool:
    return any(track.source == tables.SOURCE for track in taught.clip.tracks)


def _signs(clip: Clip, live: Collection[str], *, any_name: bool = False) -> dict[str, bool]:
    """Whether each sign that could be seen showed. Where people have marked it, their word counts."""
    found: dict[str, bool] = {}
    for track in sorted(clip.tracks, key=lambda track: track.source == ANNOTATED):
        values, is_marked = track.values, track.source == ANNOTATED
        observed, present = (~np.isnan(values)).sum(axis=0), (values >= PRESENT).sum(axis=0)
        is_a_strength = ~((values < 0) | (values > 1)).any(axis=0)
        for place in np.flatnonzero((observed > 0) & is_a_strength).tolist():
            name = track.names[place]
            if is_marked or name in live or (any_name and name[-2:] not in ("_x", "_y", "_z")):
                shows = bool(present[place] >= SHOWN_FOR * observed[place])
                found[name] = shows or (not is_marked and found.get(name, False))
    return found


def _counts(signs: Signs, episodes: Iterable[tuple[str, dict[str, bool]]]) -> dict[str, tuple[int, int]]:
    shown = defaultdict(list)
    for state, seen in episodes:
        if all(sign in seen for sign in signs):
            shown[state].append(all(seen[sign] for sign in signs))
    return {state: (sum(each), len(each)) for state, each in shown.items()}


def _proposals(
    candidates: Iterable[Signs],
    episodes: list[tuple[str, dict[str, bool]]],
    her_day: list[dict[str, bool]],
    live: Collection[str],
) -> Iterable[Proposal]:
    """What fills much of her day is never proposed, since it would call carers all the time."""
    for signs in candidates:
        counts = _counts(signs, episodes)
        shown, observed = (sum(each[side] for each in counts.values()) for side in (0, 1))
        daily, daily_observed = _counts(signs, (("", seen) for seen in her_day)).get("", (0, 0))
        for state, (agree, among) in counts.items():
            others = observed - among
            is_telling = agree >= max(FEWEST_SHOWN, USUALLY * shown, COMMON_ENOUGH * among)
            is_rare_otherwise = others >= FEWEST_OTHERS and shown - agree <= MOST_OTHERWISE * others
            fills_her_day = state != "pleasure" and daily > MOST_OF_HER_DAY * daily_observed
            if state != "neutral" and is_telling and is_rare_otherwise and not fills_her_day:
                yield Proposal(signs, state, agree, shown, all(sign in live for sign in signs))
