"""Choosing a response from the cases most like the present one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from insension_hub.cases.circumstances import TIME_OF_DAY, Circumstances
from insension_hub.cases.relevance import BELIEVED, READINGS, Hypotheses, expect
from insension_hub.cases.table import Floats, Rows, Table
from insension_hub.messages.effects import Case
from insension_hub.messages.phrases import Phrase, phrase, plural
from insension_hub.messages.words import DAY, spoken

UNTREATED = ""
CARERS = "carers:"
"""The start of a case's response when it is a carer's own doing or word, which the hub cannot run."""
BELIEF_WEIGHT = 1 / 3
"""What the carers wrote, a belief or a setting, weighs this much of a case."""
GENERAL_WEIGHT = 20.0
"""What all of a response's cases suggest for these circumstances weighs this many similar ones."""
CURIOSITY = 0.2
"""What a response gains from never having been tried in circumstances like these."""
SIMILAR = 0.5
SHARP = 4.0
"""Cases are unlike if the response seems right in one and wrong in the other."""
HALF_LIFE_S = 180 * DAY
HALF_LIFE_SIMILAR = 3
"""A case counts half once this many newer ones like it have come, so a changed taste is followed."""
_MOST_RELEVANT = 4
_TOLD_OF = 10
_RECORD = 50


class Option(Struct, frozen=True):
    key: str
    belief: str | None = None
    setting: float | None = None


class Choice(Struct, frozen=True):
    key: str
    chance: float
    """Of calm following."""
    merit: float
    setting: float | None
    because: Phrase


@dataclass(frozen=True)
class _Lesson:
    """What all the cases say of one response."""

    weights: Floats
    columns: Rows
    relevance: Floats
    rows: Rows
    """Its cases, newest first."""
    applied: Floats
    """The probability that it was the right response in each."""


class Reasoner:
    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self.table = Table(cases)
        self._set_aside: list[Case] = []
        self._options: Sequence[Option] = ()
        self._learn()

    def consider(self, options: Sequence[Option], since: float = 0.0) -> None:
        """Name the responses in the rules, and from when cases count.

        Learning is done ahead, so no episode waits for it.
        """
        cases = [*self._set_aside, *self.table.cases]
        if (earlier := [case for case in cases if case.at < since]) != self._set_aside:
            self._set_aside, self.table = earlier, Table(case for case in cases if case.at >= since)
        self._options = options
        self._learn()

    def retain(self, case: Case) -> None:
        self.table.put(case)
        self._learn()

    def rank(self, keys: Iterable[str], context: Circumstances, wall: float) -> list[Choice]:
        """The best first. Of equals, the one that stands first in the rules."""
        row = self.table.row(context).astype(float)
        held, wanted = self._hypotheses.hold(row), set(keys)
        choices = [self._judge(option, context, row, held, wall) for option in self._options if option.key in wanted]
        return sorted(choices, key=lambda choice: -round(choice.merit, 6))

    def found_before(self, context: Circumstances) -> str | None:
        """What carers most often said it was, at this time of day, where that is nothing that the hub can do."""
        told = [
            spoken(case.response.removeprefix(CARERS))
            for case in self.table.cases[-100:]
            if case.response.startswith(CARERS) and case.calm and case.context.get(TIME_OF_DAY) == context[TIME_OF_DAY]
        ]
        return max(reversed(told), key=told.count, default=None)

    def record_of(self, key: str) -> tuple[int, int]:
        """Of a response's latest trials: how many were followed by calm, and how many there are."""
        rows = self.table.rows.get(key, np.zeros(0, np.intp))[-_RECORD:]
        return int(self.table.calm[rows].sum()), len(rows)

    def _learn(self) -> None:
        table = self.table
        calm, count = self.record_of(UNTREATED)
        self.untreated = float(np.clip((1.25 + calm) / (5 + count), 0.05, 0.9))
        """How often an episode passes with nothing done. It starts at one in four."""
        self._hypotheses = Hypotheses(table, self.untreated)
        self._lessons = {option.key: self._lesson(option) for option in self._options}

    def _lesson(self, option: Option) -> _Lesson:
        weights = self._hypotheses.weigh(option.key, option.belief)
        shares = np.bincount(np.tile(self._hypotheses.columns, 2), weights[READINGS], len(self.table.columns)).astype(
            float
        )
        if option.belief in self.table.columns:
            shares[self.table.columns[option.belief]] = weights[BELIEVED]
        columns = np.argsort(-shares)[:_MOST_RELEVANT]
        rows = self.table.rows.get(option.key, np.zeros(0, np.intp))[::-1]
        applied = self._hypotheses.applies(
            weights, self.table.values[rows].astype(float), self.table.believed(option.belief)[rows]
        )
        return _Lesson(weights, columns, shares[columns], rows, applied)

    def _judge(self, option: Option, context: Circumstances, row: Floats, held: Floats, wall: float) -> Choice:
        table, lesson = self.table, self._lessons[option.key]
        believed = float(context.get(option.belief or "", 0.5))
        applies = float(lesson.weights @ np.concatenate([held, [believed, 1, 0]]))
        rows = lesson.rows
        apart = np.abs(table.values[np.ix_(rows, lesson.columns)] - row[lesson.columns])
        apart = np.nan_to_num(np.minimum(apart / self._hypotheses.spread[lesson.columns], 2), nan=1)
        similarity = np.exp(-(apart**2) @ lesson.relevance / 2 - SHARP * (lesson.applied - applies) ** 2)
        newer = np.cumsum(similarity) - similarity
        fade = 0.5 ** np.minimum(newer / HALF_LIFE_SIMILAR + np.maximum(wall - table.at[rows], 0) / HALF_LIFE_S, 60)
        weight = similarity * fade * table.weight[rows]
        # Similar cases correct the general lesson by as much as they surprised it.
        surprise = (
            weight @ (table.calm[rows] - expect(lesson.applied, self.untreated)) / (GENERAL_WEIGHT + weight.sum())
        )
        chance = float(np.clip(expect(np.array(applies), self.untreated) + surprise, 0, 1))

        setting = option.setting
        if setting is not None:
            worked = weight * table.calm[rows] * ~np.isnan(table.setting[rows])
            total = BELIEF_WEIGHT * setting + worked @ np.nan_to_num(table.setting[rows])
            setting = float(total / (BELIEF_WEIGHT + worked.sum()))
        alike = [table.cases[place] for place in rows[similarity >= SIMILAR][:_TOLD_OF]]
        merit = chance + CURIOSITY / float(np.sqrt(1 + weight.sum()))
        return Choice(option.key, chance, merit, setting, _explain(alike, context, believed == 1))


def _explain(alike: list[Case], context: Circumstances, believed: bool) -> Phrase:
    if not alike:
        if believed:
            return phrase("carers expect this to help at such times")
        return phrase("it is yet to be tried at such times")
    part, count = context.get(TIME_OF_DAY), len(alike)
    times = {
        "night": plural("{n} similar night", "{n} similar nights", count),
        "morning": plural("{n} similar morning", "{n} similar mornings", count),
        "afternoon": plural("{n} similar afternoon", "{n} similar afternoons", count),
        "evening": plural("{n} similar evening", "{n} similar evenings", count),
    }.get(str(part) if all(case.context.get(TIME_OF_DAY) == part for case in alike) else "")
    return phrase(
        "in {calm} of {times} this was followed by calm",
        calm=sum(case.calm for case in alike),
        times=times or plural("{n} similar episode", "{n} similar episodes", count),
    )
