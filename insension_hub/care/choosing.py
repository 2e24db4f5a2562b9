"""Picking the response that is most likely to help, of those that may run. Nothing here changes anything."""

from collections.abc import Iterable
from dataclasses import dataclass

from insension_hub.care import limits
from insension_hub.care.limits import Record
from insension_hub.care.scene import Scene
from insension_hub.cases import circumstances
from insension_hub.cases.circumstances import Circumstances
from insension_hub.cases.likes import RESPONSE, Likes
from insension_hub.cases.reasoner import Choice, Reasoner
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.signals.current import CurrentSignals


@dataclass(frozen=True, slots=True)
class Chooser:
    scene: Scene
    reasoner: Reasoner
    signals: CurrentSignals
    keys: dict[str, str]
    """Each response's lasting key, by its name in the rules."""
    records: dict[str, Record]
    likes: Likes

    def circumstances(self) -> Circumstances:
        return circumstances.describe(self.scene.rules, self.scene.room, self.signals.strengths())

    def for_distress(self, context: Circumstances) -> tuple[str, Choice] | None:
        """A response meant for the very word that she seems to show comes before the general ones."""
        word = self.scene.assessment.label
        return self.best(self.meant_for(word), context) or self.best(self.meant_for("displeasure"), context)

    def wanted(self, wants: str | None) -> list[str]:
        """What the passport says she wants, or else what helps with demands, or else what she likes best."""
        if wants:
            return list(filter(None, [self.scene.rules.response_named(wants)]))
        liked = [name for thing in self.likes.ranked() for name, key in self.keys.items() if thing == RESPONSE + key]
        return self.meant_for("demand") or liked[:1]

    def best(self, names: Iterable[str], context: Circumstances) -> tuple[str, Choice] | None:
        allowed = {self.keys[name]: name for name in names if not self.refusal(name)}
        ranked = self.reasoner.rank(allowed, context, self.scene.turn.wall) if allowed else []
        return (allowed[ranked[0].key], ranked[0]) if ranked else None

    def refusal(self, name: str) -> Phrase | None:
        if name not in self.keys:
            return phrase("it is no longer in the rules")
        return limits.refusal(self.scene, self.scene.rules.responses[name], self.keys[name], self.records)

    def may_act(self, name: str) -> bool:
        """The hub does not act over a carer who is in the room: it offers."""
        autonomy = self.scene.rules.responses[name].autonomy or self.scene.rules.autonomy
        return autonomy == "act" and not self.scene.room.carers_in_room

    def meant_for(self, need: str | None) -> list[str]:
        return [name for name, response in self.scene.rules.responses.items() if need in response.helps_with]
