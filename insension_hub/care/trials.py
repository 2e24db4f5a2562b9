"""Judging what followed a response: the revise step of case-based reasoning.

Whether a trial counts never depends on how it was going. A carer's tap changes nothing. One that is cut short, by a
visitor, a pause, a stop or a loss of sight, is void if that comes early, and else judged on how she was last seen.
"""

from dataclasses import dataclass, field

from msgspec import structs

from insension_hub.care import by_hand
from insension_hub.care.episodes import BLINK_S, Course, Phase
from insension_hub.care.helping import Attempt, Order
from insension_hub.care.runs import Outturn
from insension_hub.care.scene import DISTRESS, Answer, Scene
from insension_hub.cases.circumstances import Circumstances
from insension_hub.cases.reasoner import CARERS, UNTREATED, Reasoner
from insension_hub.messages.effects import Case
from insension_hub.messages.events import Resumed
from insension_hub.messages.journal import CauseNamed
from insension_hub.messages.turn import ROUNDING_S
from insension_hub.messages.words import word
from insension_hub.room.holds import DeviceChanged

VERDICT_WEIGHT = 2.0
BY_HAND_WEIGHT = 0.6
"""A carer who changes something is also there, and that alone may be what soothes."""
FAIR_CHANCE_S = 30.0
_REMEMBERED = 20


@dataclass(slots=True)
class Trial:
    """Something tried, or an episode left untreated."""

    id: str
    response: str
    context: Circumstances
    at: float
    """On the wall clock, as its case will have it."""
    episode: int | None = None
    began: float = 0.0
    judge_at: float | None = None
    """None once it has been judged, or while only a carer's verdict can judge it."""
    setting: float | None = None
    by_a_carer: bool = False


@dataclass(slots=True)
class Occasion:
    """The circumstances behind a recent episode or request, for when a carer says what it was."""

    subject: str
    number: int
    context: Circumstances
    at: float


@dataclass
class Trials:
    trials: list[Trial] = field(default_factory=list)
    occasions: list[Occasion] = field(default_factory=list)
    company: list[str] = field(default_factory=list)

    def find(self, trial_id: str | None) -> Trial | None:
        return next((trial for trial in self.trials if trial.id == trial_id), None)

    def occasion_of(self, answer: Answer) -> Occasion | None:
        return next((o for o in self.occasions if (o.subject, o.number) == (answer.subject, answer.occasion)), None)

    def note_occasion(self, scene: Scene, subject: str, attempt: Attempt | None) -> None:
        if attempt and not any((o.subject, o.number) == (subject, attempt.number) for o in self.occasions[::-1]):
            self.occasions = [
                *self.occasions[-_REMEMBERED:],
                Occasion(subject, attempt.number, attempt.context, scene.turn.wall),
            ]

    def step(
        self,
        scene: Scene,
        reasoner: Reasoner,
        keys: dict[str, str],
        course: Course,
        attempt: Attempt | None,
        orders: list[Order],
        outturn: Outturn,
    ) -> None:
        judge = _Judge(scene, reasoner)
        if self._is_disturbed(scene):
            for trial in self.trials:
                if trial.response == UNTREATED and not course.relieved:
                    judge.conclude(trial, calm=None)
                elif not trial.by_a_carer:
                    judge.cut_short(trial, course)
        self._begin(scene, course, attempt, orders)
        if isinstance(change := scene.event, DeviceChanged) and change.by_hand and attempt:
            self._begin_by_hand(scene, keys, attempt, change)
        self._follow_runs(judge, course, outturn)
        if scene.answer:
            self._hear_answer(judge, keys, scene.answer)
        if (ruling := scene.ruling) and ruling.says in ("helped", "did_not_help"):
            judge.overrule(self.find(ruling.command), ruling.command, calm=ruling.says == "helped")
        for trial in self.trials:
            if trial.judge_at is not None:
                judge.weigh(trial, course)

    def _is_disturbed(self, scene: Scene) -> bool:
        """Whether someone has stepped in, or may have while nobody was watching."""
        before, self.company = self.company, [*scene.room.people, *map(word, scene.room.carers_in_room)]
        changed = isinstance(scene.event, DeviceChanged) and scene.event.by_hand
        was_off = isinstance(scene.event, Resumed) and scene.watched_since == scene.now
        return changed or was_off or scene.watched_since is None or any(name not in before for name in self.company)

    def _follow_runs(self, judge: "_Judge", course: Course, outturn: Outturn) -> None:
        for run in (*outturn.failed, *outturn.stopped_by_a_carer, *outturn.protested):
            if (trial := self.find(run.id)) is None:
                continue
            if run in outturn.failed:
                judge.conclude(trial, calm=None)
            elif run in outturn.stopped_by_a_carer:
                judge.cut_short(trial, course)
            elif not judge.reasoner.table.find(trial.id):
                # Having had enough of a response, later on, does not take back the calm that followed it.
                judge.conclude(trial, calm=False)

    def _begin(self, scene: Scene, course: Course, attempt: Attempt | None, orders: list[Order]) -> None:
        now, episode = scene.now, course.current
        if course.has_opened:
            self._void_all()
        if course.has_opened and episode and attempt and not (episode.alarms or attempt.command or self.company):
            untreated = Trial(f"episode-{episode.number}", UNTREATED, attempt.context, scene.turn.wall, episode.number)
            self._add(untreated, now, now + scene.timing.try_for)
        for order in orders:
            response = scene.rules.responses[order.response]
            trial = Trial(order.command, order.choice.key, order.context, scene.turn.wall, order.episode)
            trial.setting, trial.by_a_carer = order.choice.setting, bool(response.ask_carer)
            if order.episode is not None:
                self._void_all()
            # What a carer is asked to do begins only once one has answered.
            begun = order.episode is not None and not response.ask_carer
            self._add(trial, now, now + (response.judge_after or scene.timing.try_for) if begun else None)

    def _begin_by_hand(self, scene: Scene, keys: dict[str, str], attempt: Attempt, change: DeviceChanged) -> None:
        """What a person changes during an episode is tried and judged like a response."""
        name, setting = by_hand.likeness(scene.rules, change, attempt.response if attempt.command else None)
        key = keys[name] if name else f"{CARERS}{change.new.entity} {change.new.settings.get('state')}"
        trial = Trial(
            f"episode-{attempt.number}-{change.new.entity}", key, attempt.context, scene.turn.wall, attempt.number
        )
        trial.setting, trial.by_a_carer = setting, True
        judge_after = scene.rules.responses[name].judge_after if name else None
        self._add(trial, scene.now, scene.now + (judge_after or scene.timing.try_for))

    def _hear_answer(self, judge: "_Judge", keys: dict[str, str], answer: Answer) -> None:
        scene = judge.scene
        if answer.was:
            self._learn_cause(judge, keys, answer)
        names = {key: name for name, key in keys.items()}
        for trial in self.trials:
            if trial.episode is None or not answer.is_for(DISTRESS, trial.episode):
                continue
            response = scene.rules.responses.get(names.get(trial.response, ""))
            if answer.says == "false_alarm":
                judge.withdraw(trial)
            elif trial.response == UNTREATED:
                judge.conclude(trial, calm=None)
            elif response and response.ask_carer and trial.judge_at is None and not judge.reasoner.table.find(trial.id):
                trial.began, trial.judge_at = scene.now, scene.now + (response.judge_after or scene.timing.try_for)

    def _learn_cause(self, judge: "_Judge", keys: dict[str, str], answer: Answer) -> None:
        """A later answer replaces an earlier one."""
        episode = answer.occasion if answer.subject == DISTRESS else None
        judge.scene.turn.emit(CauseNamed(answer.alert, answer.was, by=answer.by, episode=episode))
        if occasion := self.occasion_of(answer):
            name = judge.scene.rules.response_named(answer.was)
            cause = keys[name] if name else CARERS + word(answer.was)
            judge.retain(
                Case(f"{answer.alert}-{answer.occasion}", occasion.at, cause, occasion.context, True, VERDICT_WEIGHT)
            )

    def _void_all(self) -> None:
        for trial in self.trials:
            trial.judge_at = None

    def _add(self, trial: Trial, began: float, judge_at: float | None) -> None:
        trial.began, trial.judge_at = began, judge_at
        self.trials = [*(old for old in self.trials[-_REMEMBERED:] if old.id != trial.id), trial]


@dataclass(frozen=True, slots=True)
class _Judge:
    scene: Scene
    reasoner: Reasoner

    def weigh(self, trial: Trial, course: Course) -> None:
        assert trial.judge_at is not None
        if course.current is None or course.current.number != trial.episode:
            self.conclude(trial, calm=True if course.relieved else None)
        elif self.scene.turn.wait_until(trial.judge_at) and course.current.phase not in (Phase.CALM, Phase.BLINKED):
            self.cut_short(trial, course)

    def cut_short(self, trial: Trial, course: Course) -> None:
        """Judge it on how she was last seen, provided that she was watched for long enough to give it a chance."""
        episode = course.current
        if trial.judge_at is None or episode is None or episode.number != trial.episode:
            return
        fair_from = trial.began + min(FAIR_CHANCE_S, (trial.judge_at - trial.began) / 2)
        had_its_chance = episode.distress_at + episode.calm >= fair_from - ROUNDING_S
        self.conclude(trial, calm=episode.calm >= BLINK_S if had_its_chance else None)

    def conclude(self, trial: Trial, *, calm: bool | None, weight: float = 1.0) -> None:
        """With `calm` unknown, nothing is learned."""
        trial.judge_at = None
        if calm is not None:
            weight *= BY_HAND_WEIGHT if trial.by_a_carer else 1
            self.retain(Case(trial.id, trial.at, trial.response, trial.context, calm, weight, trial.setting))

    def overrule(self, trial: Trial | None, command: str, *, calm: bool) -> None:
        """A carer's word replaces what the hub saw."""
        if trial:
            self.conclude(trial, calm=calm, weight=VERDICT_WEIGHT)
        elif case := self.reasoner.table.find(command):
            self.retain(structs.replace(case, calm=calm, weight=VERDICT_WEIGHT))

    def withdraw(self, trial: Trial) -> None:
        """There was nothing to relieve, whichever way it seemed to go."""
        trial.judge_at = None
        if case := self.reasoner.table.find(trial.id):
            self.retain(structs.replace(case, weight=0.0))

    def retain(self, case: Case) -> None:
        self.reasoner.retain(case)
        self.scene.turn.emit(case)
