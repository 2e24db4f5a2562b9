"""Her passport and her models on the live stream, joined into one assessment."""

import math
from collections.abc import Sequence

from insension_hub.messages.vocabulary import NOT_HERS
from insension_hub.messages.words import PRESENT, Communication, Feeling
from insension_hub.recognition import trust
from insension_hub.recognition.assessment import ASKING, Assessment, Cause, assess, causes_of
from insension_hub.recognition.learning import NONE, FittedModels
from insension_hub.recognition.protocol import Model, Opinion
from insension_hub.recognition.sounds import is_heard
from insension_hub.rules.parts import Entry
from insension_hub.rules.resident import Rules
from insension_hub.signals import features
from insension_hub.signals.features import Window

JUDGE_EVERY_S, AT_REST_EVERY_S = 0.5, 1.0
OUTRANKING: tuple[Feeling, ...] = ("displeasure", "pleasure", "neutral")
SURE_ENOUGH = 0.5


def by_state(model: Model, opinion: Opinion, models: FittedModels) -> dict[str, float]:
    odds: dict[str, float] = {}
    for word, chance in zip(model.words, opinion.odds.tolist(), strict=True):
        state = models.lexicon.get(word, word)
        odds[state] = odds.get(state, 0.0) + chance
    return odds


class Recogniser:
    def __init__(self) -> None:
        self.models = FittedModels()
        self.due_at = math.inf
        """When the models want the next window."""
        self.named_signs: dict[str, bool] = {}
        self._window: Window | None = None
        self._feelings: Opinion | None = None
        self._communication: Opinion | None = None
        self._gist: object = None

    def adopt(self, models: FittedModels) -> None:
        self.models, self.due_at = models, math.inf if models.empty else -math.inf
        window = self._window
        self.lose_sight()
        if window and not models.empty:
            self.judge(window, -math.inf)

    @property
    def has_opinion(self) -> bool:
        return bool(self._feelings or self._communication)

    def lose_sight(self) -> None:
        self._window = self._feelings = self._communication = self._gist = None
        self.named_signs = {}

    def judge(self, window: Window, now: float) -> bool:
        """Ask the models, and say whether their answer has changed enough to matter at once."""
        models = self.models
        self._window, self.due_at = window, now + JUDGE_EVERY_S - 0.02
        self._feelings, self._communication = (
            None if model is None or (opinion := model.judge([window])[0]).blind else opinion
            for model in (models.feelings, models.communication)
        )
        self.named_signs = {
            name: bool(opinion.familiar and opinion.odds[model.words.index(name)] >= PRESENT)
            for name, model in models.signs.items()
            if not (opinion := model.judge([window])[0]).blind
        }
        opinions = (self._feelings, self._communication)
        before, self._gist = (
            self._gist,
            [
                self.named_signs,
                *(o and (o.familiar, (o.odds * 4).astype(int).tolist()) for o in opinions),
            ],
        )
        if before == self._gist and not models.signs and all(not o or (o.familiar and not o.grounds) for o in opinions):
            self.due_at += AT_REST_EVERY_S - JUDGE_EVERY_S
        return before != self._gist

    def assess(self, entries: Sequence[Entry], signs: dict[str, bool], rules: Rules, *, seen: bool) -> Assessment:
        believed = self.models.trust if rules.model != "unique" else trust.Trust()
        standing = [entry for entry in entries if believed.of(entry) > trust.OVERRULED]
        not_hers = self.named_signs.get(NOT_HERS)
        if not_hers:
            standing = [entry for entry in standing if trust.is_fixed(entry) or not is_heard(entry.signs)]
        seems = assess(standing, signs, rules.signs, believed, seen=seen)
        feelings = None if not_hers and self._feelings and is_heard(self._feelings.grounds) else self._feelings
        if feelings and self.models.feelings and not any(entry.urgent for entry in standing):
            self._feel(seems, self.models.feelings, feelings, standing, rules, believed)
        seems.doubted = () if seems.causes else causes_of(entries)
        if self._communication and self._communication.familiar and self.models.communication:
            odds = believed.weigh(
                by_state(self.models.communication, self._communication, self.models), standing, ASKING, NONE
            )
            said: Communication | None = next((kind for kind in ASKING if odds[kind] >= SURE_ENOUGH), None)
            if said and said != seems.communication:
                seems.communication, seems.wants = said, None
                seems.because = tuple(
                    dict.fromkeys((*seems.because, *map(features.in_words, self._communication.grounds)))
                )
        if self._window and len(known := self.models.liveliness) > 1 and seems.arousal is not None:
            seems.arousal = max(
                seems.arousal, float(known.searchsorted(features.liveliness(self._window))) / len(known)
            )
        return seems

    def assess_paused(self, urgent: Sequence[Entry], signs: dict[str, bool], rules: Rules) -> Assessment:
        seems = assess(urgent, signs, rules.signs, self.models.trust, seen=False)
        return Assessment("paused", because=seems.because, causes=seems.causes, instruction=seems.instruction)

    def _feel(
        self,
        seems: Assessment,
        model: Model,
        opinion: Opinion,
        entries: list[Entry],
        rules: Rules,
        believed: trust.Trust,
    ) -> None:
        if not opinion.familiar:
            if seems.state == "neutral":
                seems.state, seems.confidence, seems.valence = "unsure", 0.0, None
            return
        own = by_state(model, opinion, self.models)
        odds = believed.weigh(own, entries, OUTRANKING, "neutral")
        state = max(OUTRANKING, key=lambda each: odds[each])
        if state not in (seems.state, "neutral") and _no_grounds(opinion, rules):
            return
        seems.window = self._window
        if not seems.seen and state != "displeasure":
            return
        agrees = max(own, key=lambda each: own[each]) == state
        grounds = opinion.grounds if agrees and state != "neutral" else ()
        if state != seems.state:
            if odds[state] < SURE_ENOUGH and seems.state != "neutral":
                return
            seems.causes = (Cause(_hers(grounds)[:1], learned=True),) if state == "displeasure" else ()
            seems.because = seems.because if seems.communication else ()
        if odds[state] < SURE_ENOUGH and state != seems.state:
            seems.state, seems.confidence, seems.causes = "unsure", odds[state], ()
            return
        seems.state, seems.confidence = state, odds[state]
        seems.valence = (
            odds["pleasure"] - odds["displeasure"] if opinion.valence is None or not agrees else opinion.valence
        )
        seems.arousal = seems.arousal or 0.0
        named = {word.casefold() for word in seems.because}
        seems.grounds = tuple(dict.fromkeys(w for w in map(features.in_words, grounds) if w not in named))
        seems.because += seems.grounds
        word = model.words[int(opinion.odds.argmax())]
        seems.label = word if self.models.lexicon.get(word) == state else None


def _hers(grounds: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(ground for ground in grounds if not ground.startswith(features.ROOM))


def _no_grounds(opinion: Opinion, rules: Rules) -> bool:
    """Whether the model has only the room to go by, or signs that count only if long, repeated or conditional."""
    qualified = {sign for entry in rules.passport if not trust.is_plain(entry) for sign in entry.signs}
    return all(features.inputs_behind(ground) in qualified for ground in _hers(opinion.grounds))
