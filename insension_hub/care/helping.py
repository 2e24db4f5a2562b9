"""What is done about an episode, a demand or her delight: one response is run, or offered to a carer."""

from collections.abc import Collection
from dataclasses import dataclass, field

from insension_hub.care.choosing import Chooser
from insension_hub.care.episodes import Course, Episode
from insension_hub.care.requests import Request
from insension_hub.care.scene import DISTRESS, REQUEST, Scene
from insension_hub.cases.circumstances import Circumstances
from insension_hub.cases.reasoner import Choice
from insension_hub.messages.journal import ResponseRefused
from insension_hub.messages.phrases import Phrase, phrase


@dataclass(slots=True)
class Attempt:
    """For one episode or one request."""

    number: int
    at: float
    """When it began, or when its response did."""
    context: Circumstances = field(default_factory=dict)
    found_before: str | None = None
    response: str | None = None
    command: str | None = None
    """None until its response has been started."""
    asks: str | None = None
    """What a carer is asked to do."""

    @property
    def offer(self) -> str | None:
        return None if self.command else self.response


@dataclass(frozen=True, slots=True)
class Order:
    """A response to start."""

    command: str
    response: str
    choice: Choice
    because: Phrase
    context: Circumstances
    episode: int | None
    by: str = ""


@dataclass(slots=True)
class Help:
    """What the stage hands on."""

    orders: list[Order] = field(default_factory=list)
    approval_refused: bool = False


@dataclass
class Helping:
    count: int = 0
    for_episode: Attempt | None = None
    for_request: Attempt | None = None

    def step(
        self, chooser: Chooser, course: Course, request: Request | None, running: Collection[str], shared: str | None
    ) -> Help:
        """`running` names the responses that ran when the turn began. `shared` is a comment or pleasure."""
        scene, help_ = chooser.scene, Help()
        if course.current is None:
            self.for_episode = None
        elif self.for_episode is None or self.for_episode.number != course.current.number:
            self.for_episode = self._help_episode(chooser, course.current, help_)
        if request is None:
            self.for_request = None
        elif self.for_request is None or self.for_request.number != request.number:
            self.for_request = self._help_request(chooser, request, running, help_)
        if scene.answer and scene.answer.counts and scene.answer.says == "approve":
            self._approve(chooser, str(scene.answer.offer), help_)
        if shared and not help_.orders:
            self._join_in(chooser, shared, running, help_)
        return help_

    def _help_episode(self, chooser: Chooser, episode: Episode, help_: Help) -> Attempt:
        context = chooser.circumstances()
        attempt = Attempt(episode.number, chooser.scene.now, context, chooser.reasoner.found_before(context))
        if not episode.alarms and (best := chooser.for_distress(context)):
            name, choice = best
            attempt.response, attempt.asks = name, chooser.scene.rules.responses[name].ask_carer
            if chooser.may_act(name):
                help_.orders.append(self._order(chooser.scene, attempt, choice, choice.because, episode.number))
        return attempt

    def _help_request(self, chooser: Chooser, request: Request, running: Collection[str], help_: Help) -> Attempt:
        attempt = Attempt(request.number, chooser.scene.now, chooser.circumstances())
        names = chooser.wanted(request.wants) if request.kind == "demand" else []
        if playing := next((name for name in names if name in running), None):
            attempt.response, attempt.command = playing, "running"
        elif best := chooser.best(names, attempt.context):
            name, choice = best
            attempt.response, attempt.asks = name, chooser.scene.rules.responses[name].ask_carer
            if chooser.may_act(name) and not attempt.asks:
                help_.orders.append(self._order(chooser.scene, attempt, choice, phrase("it may have been asked for")))
        return attempt

    def _join_in(self, chooser: Chooser, shared: str, running: Collection[str], help_: Help) -> None:
        """Speaking to a carer is not acting over them."""
        responses, names = chooser.scene.rules.responses, chooser.meant_for(shared)
        able = [name for name in names if responses[name].say or (chooser.may_act(name) and responses[name].device)]
        if able and not any(name in running for name in names):
            attempt = Attempt(0, chooser.scene.now, chooser.circumstances())
            if best := chooser.best(able, attempt.context):
                attempt.response = best[0]
                why = phrase("it may be enjoyed") if shared == "pleasure" else phrase("there may be something to show")
                help_.orders.append(self._order(chooser.scene, attempt, best[1], why))

    def _approve(self, chooser: Chooser, name: str, help_: Help) -> None:
        """Run an offered response, if the limits still allow it."""
        scene, answer = chooser.scene, chooser.scene.answer
        assert answer is not None
        attempt = {DISTRESS: self.for_episode, REQUEST: self.for_request}.get(answer.subject)
        attempt = attempt or Attempt(0, scene.now, chooser.circumstances())
        episode = attempt.number if attempt is self.for_episode else None
        if best := chooser.best([name], attempt.context):
            attempt.response = name
            help_.orders.append(self._order(scene, attempt, best[1], best[1].because, episode, answer.by))
        elif why := chooser.refusal(name):
            attempt.response = attempt.asks = None
            help_.approval_refused = True
            scene.turn.warn(f"did not run the approved `{name}`: {why}")
            scene.turn.emit(ResponseRefused(name, why, by=answer.by, episode=episode))

    def _order(
        self, scene: Scene, attempt: Attempt, choice: Choice, because: Phrase, episode: int | None = None, by: str = ""
    ) -> Order:
        self.count += 1
        attempt.command, attempt.at = f"{scene.turn.resident}-c{self.count}", scene.now
        return Order(attempt.command, str(attempt.response), choice, because, attempt.context, episode, by)
