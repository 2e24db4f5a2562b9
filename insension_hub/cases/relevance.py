"""Which circumstances matter for a response.

Each hypothesis says "it helps when this one reading is above (or below) this level", "always", or "never". The carers'
belief is one more, with a head start. Bayes' rule weighs them by the outcomes seen, against how often episodes end
untreated. A column's relevance is the weight of its hypotheses.
"""

import numpy as np

from insension_hub.cases.circumstances import BELIEF
from insension_hub.cases.table import Floats, Rows, Table

READINGS, BELIEVED, ALWAYS = slice(-3), -3, -2
"""Where each kind of hypothesis stands among the weights. "Never" is last."""
RECENT = 300
MOST_HYPOTHESES = 32
LEVELS = 9
SOFTNESS = 0.1
HELPED = 0.8
"""How often calm follows the right response. Some episodes have a cause that nothing in the room mends."""
BELIEF_PRIOR, ALWAYS_PRIOR, NEVER_PRIOR = 0.4, 0.08, 0.07
UNUSUAL = 4.0
"""How much likelier a cause is to lie in an unusual reading than in a usual one, as a log ratio."""
OTHERS_SUCCESS = 0.6
"""When one response helped, that counts this much against the others: episodes mostly have one cause."""
CHANGE = 0.01
"""The chance, at each case, that her taste has changed. It is what lets old evidence go."""


def expect(applies: Floats, untreated: float) -> Floats:
    """The chance of calm, from the chance that a response is the right one."""
    return untreated + applies * (max(HELPED, (1 + untreated) / 2) - untreated)


class Hypotheses:
    """The hypotheses that the latest cases allow, and how far each holds in those cases."""

    def __init__(self, table: Table, untreated: float) -> None:
        self._table, self._untreated = table, untreated
        self._first = max(0, len(table.cases) - RECENT)
        recent = table.values[self._first :].astype(float)
        columns, levels = [], []
        self.spread = np.ones(len(table.columns))
        for name, column in table.columns.items():
            known = recent[~np.isnan(recent[:, column]), column]
            values = np.unique(known)
            if len(values) < 2 or name.startswith(BELIEF):
                continue
            self.spread[column] = known.std()
            between = (values[1:] + values[:-1]) / 2
            chosen = between[np.linspace(0, len(between) - 1, min(LEVELS, len(between))).round().astype(int)]
            columns += [column] * len(chosen)
            levels += chosen.tolist()
        self.columns: Rows = np.array(columns, np.intp)
        self._levels = np.array(levels)
        held = self.hold(recent)
        self._logs = self._logs_of(np.column_stack([held, np.tile([0.5, 1, 0], (len(recent), 1))]))
        prior = np.exp(-UNUSUAL * held.mean(axis=0)) if columns else np.zeros(0)
        # Each name has the same chance of mattering, however many levels or words it has.
        subjects = [name.partition("=")[0] for name in table.columns]
        _, subject, counts = np.unique(
            [subjects[column] for column in columns], return_inverse=True, return_counts=True
        )
        self._prior = prior / np.tile(counts[subject], 2)

    def hold(self, values: Floats) -> Floats:
        """How far each hypothesis holds in each row: above the levels, then below them."""
        above = self._above(values[..., self.columns], np.arange(len(self.columns)))
        return np.concatenate([above, 1 - above], axis=-1)

    def weigh(self, response: str, belief: str | None) -> Floats:
        """The probability of each hypothesis, followed by those of the belief, of "always" and of "never"."""
        table, first = self._table, self._first
        count = len(table.cases) - first
        own = np.array([case.response == response for case in table.cases[first:]], bool)
        treated = np.array([bool(case.response) for case in table.cases[first:]], bool)
        calm = table.calm[first:]
        weight = table.weight[first:]
        self._logs[:, :, BELIEVED] = self._logs_of(table.believed(belief)[first:])
        against = np.where(own, 1 - calm, OTHERS_SUCCESS * calm * treated)
        special = np.array([BELIEF_PRIOR if belief else 0, ALWAYS_PRIOR, NEVER_PRIOR])
        # Until some reading has varied, what would be said by its level can only be said by "always" or "never".
        rest = np.concatenate([self._prior, [0], special[1:] * (not len(self._prior))])
        posterior = prior = np.concatenate([0 * self._prior, special]) + rest * (1 - special.sum()) / rest.sum()
        telling = np.flatnonzero(own | (against > 0))
        speaks_for = own * calm > 0
        counts_as = np.where(speaks_for, weight * calm, weight * against)[telling, None]
        likelihoods = np.exp(self._logs[1 - speaks_for[telling], telling] * counts_as)
        for likelihood, kept in zip(likelihoods, (1 - CHANGE) ** np.diff(telling, append=count), strict=True):
            posterior = posterior * likelihood
            posterior = posterior * (kept / posterior.sum()) + (1 - kept) * prior
        return np.asarray(posterior)

    def applies(self, weights: Floats, values: Floats, believed: Floats) -> Floats:
        """For each row, the probability that the response is the right one there.

        The unlikeliest hypotheses are left out.
        """
        best = np.argsort(-weights[READINGS])[:MOST_HYPOTHESES]
        places = best % max(1, len(self.columns))
        above = self._above(values[:, self.columns[places]], places)
        held = np.where(best < len(self.columns), above, 1 - above) @ weights[best]
        return np.asarray(
            held * weights[READINGS].sum() / (weights[best].sum() + 1e-12)
            + believed * weights[BELIEVED]
            + weights[ALWAYS]
        )

    def _logs_of(self, applies: Floats) -> Floats:
        """Of the chance of calm, and of the chance of none."""
        chance = expect(applies, self._untreated)
        return np.asarray(np.log([chance, 1 - chance]))

    def _above(self, values: Floats, places: Rows) -> Floats:
        """How far each value is above its level. Unknown is one half."""
        distance = (values - self._levels[places]) / (2 * SOFTNESS * self.spread[self.columns[places]])
        return np.asarray(0.5 + 0.5 * np.nan_to_num(np.tanh(distance)))
