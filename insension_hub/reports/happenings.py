"""The journal, put together as things that happened."""

from dataclasses import dataclass, field
from typing import Literal

from insension_hub.messages import journal as entries
from insension_hub.messages.journal import AlertEnding, ResponseEnding
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.words import DAY, AlertAnswer, AlertKind, CommandAnswer
from insension_hub.storage.store import Dated, Store

MARGIN_S = 2 * DAY
"""What began this long before a span, or went on this long after it, is still read whole."""
STRETCHES = ("pause", "situation", "unwatched", "away", "hub_off")
_HOWEVER_LATE = (entries.StretchEnded, entries.LabelRetracted, entries.Noted)


@dataclass
class Call:
    at: float
    carer: str
    """Empty for Home Assistant's own notifications."""
    loud: bool = False
    outcome: Literal["left", "failed", "unknown"] = "unknown"
    why: Phrase | None = None


@dataclass
class Reply:
    at: float
    by: str
    answer: AlertAnswer
    after: float
    counted: bool


@dataclass
class Tried:
    at: float
    command: str
    response: str
    failed: bool = False
    ending: ResponseEnding | None = None
    because: Phrase | None = None
    """Why it ended, failed or was refused."""
    verdict: CommandAnswer | None = None
    was_refused: bool = False


@dataclass
class Happening:
    """An episode with what came of it, or an alert, response, stretch of time or act on its own."""

    at: float
    kind: str
    until: float | None = None
    """None while it goes on."""
    number: int | None = None
    name: str = ""
    by: str = ""
    signs: tuple[str, ...] = ()
    grounds: tuple[str, ...] = ()
    about: Phrase | None = None
    tried: list[Tried] = field(default_factory=list)
    alert: str | None = None
    alert_kind: AlertKind | None = None
    only_recorded: bool = False
    calls: list[Call] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    closed: AlertEnding | None = None
    closed_at: float | None = None
    was: str = ""
    id: str = ""
    text: str = ""
    """These two are a note's."""

    @property
    def lasted(self) -> float | None:
        return None if self.until is None else self.until - self.at

    @property
    def answers(self) -> list[Reply]:
        return [reply for reply in self.replies if reply.counted]

    @property
    def is_false_alarm(self) -> bool:
        return any(reply.answer == "false_alarm" for reply in self.answers[-1:])

    def carers(self, outcome: str) -> list[str]:
        """Those whose best push had this outcome."""
        best: dict[str, str] = {}
        for wanted in ("unknown", "failed", "left"):
            best |= {call.carer: wanted for call in self.calls if call.outcome == wanted}
        return [carer for carer in dict.fromkeys(call.carer for call in self.calls) if best[carer] == outcome]


def read(store: Store, resident: str, start: float, end: float) -> list[Happening]:
    """All that overlaps a span, oldest first."""
    reader = _Reader()
    earlier = store.stretches_going_on(resident, start - MARGIN_S)
    for dated in (*earlier, *store.journal(resident, start - MARGIN_S, end + MARGIN_S, _HOWEVER_LATE)):
        reader.read(dated)
    found = (
        each for each in (*reader.found, *reader.notes.values()) if each.at < end and _last_moment(each, end) >= start
    )
    return sorted(found, key=lambda each: each.at)


def notes(store: Store, resident: str) -> list[Happening]:
    """Her whole diary, in the order in which it was written."""
    reader = _Reader()
    for dated in store.journal(resident, 0, 0, [entries.Noted]):
        reader.read(dated)
    return list(reader.notes.values())


def last_answers(store: Store, resident: str, start: float) -> dict[str, float]:
    """When each carer last answered anything."""
    answers = store.journal(resident, start, start, [entries.Answered])
    return {each.entry.by: each.at for each in answers if isinstance(each.entry, entries.Answered)}


def _last_moment(happening: Happening, otherwise: float) -> float:
    later = (*(call.at for call in happening.calls), *(reply.at for reply in happening.replies))
    return max([otherwise if happening.until is None else happening.until, *later])


class _Reader:
    def __init__(self) -> None:
        self.found: list[Happening] = []
        self.notes: dict[str, Happening] = {}
        self._episodes: dict[int, Happening] = {}
        self._alerts: dict[str, list[Happening]] = {}
        """One alert may go on through several episodes."""
        self._commands: dict[str, Tried] = {}
        self._stretches: dict[tuple[str, str], Happening] = {}
        self._labels: dict[str, Happening] = {}

    def read(self, dated: Dated) -> None:
        at, entry = dated.at, dated.entry
        match entry:
            case entries.EpisodeOpened() | entries.EpisodeEnded():
                self._read_episode(at, entry)
            case entries.AlertCalled():
                self._read_call(at, entry)
            case (
                entries.PushLeft()
                | entries.PushFailed()
                | entries.Answered()
                | entries.AlertClosed()
                | entries.CauseNamed()
            ):
                if happening := self._owner(entry.alert, entry.episode):
                    _follow_alert(happening, self._alerts.get(entry.alert, [happening]), at, entry)
            case entries.ResponseStarted() | entries.ResponseRefused():
                self._read_start(at, entry)
            case entries.ResponseStopping() | entries.ResponseEnded() | entries.Verdict():
                if tried := self._commands.get(entry.command):
                    _follow_response(tried, entry)
            case entries.StretchBegan() | entries.StretchEnded():
                self._read_stretch(at, entry)
            case entries.LabelKept() | entries.LabelRetracted():
                self._read_label(at, entry)
            case entries.Noted():
                self._read_note(entry)
            case entries.RulesEdited() | entries.LookedAt():
                self._add(
                    Happening(at, "edit" if isinstance(entry, entries.RulesEdited) else "looked", at, by=entry.by)
                )

    def _read_note(self, entry: entries.Noted) -> None:
        self.notes.pop(entry.id, None)
        if not entry.removed:
            self.notes[entry.id] = Happening(
                entry.start, "note", entry.end, name=entry.note, by=entry.by, id=entry.id, text=entry.text
            )

    def _add(self, happening: Happening) -> Happening:
        self.found.append(happening)
        return happening

    def _owner(self, alert: str, episode: int | None) -> Happening | None:
        return self._episodes.get(episode or -1) or next(reversed(self._alerts.get(alert, [])), None)

    def _read_episode(self, at: float, entry: entries.EpisodeOpened | entries.EpisodeEnded) -> None:
        number = entry.episode or 0
        if isinstance(entry, entries.EpisodeOpened):
            # One that never ended, as when she moved to another hub, went on no longer than this.
            for earlier in list(self._episodes.values())[-1:]:
                earlier.until = earlier.at if earlier.until is None else earlier.until
            self._episodes[number] = self._add(
                Happening(at, "episode", None, number, signs=entry.signs, grounds=entry.grounds)
            )
            return
        episode = self._episodes.get(number) or self._add(Happening(at - entry.lasted, "episode", None, number))
        episode.until, episode.signs = episode.at + entry.lasted, entry.signs or episode.signs

    def _read_call(self, at: float, entry: entries.AlertCalled) -> None:
        happening = self._owner(entry.alert, entry.episode)
        if happening is None:
            happening = self._add(Happening(at, entry.kind, signs=entry.signs))
        if happening.kind != "episode":
            happening.until = None
        spanned = self._alerts.setdefault(entry.alert, [])
        if not spanned or spanned[-1] is not happening:
            spanned.append(happening)
        happening.alert, happening.alert_kind, happening.only_recorded = entry.alert, entry.kind, entry.only_recorded
        happening.about, happening.closed, happening.closed_at = entry.about or happening.about, None, None
        happening.calls += [Call(at, carer, entry.loud) for carer in entry.to]

    def _read_start(self, at: float, entry: entries.ResponseStarted | entries.ResponseRefused) -> None:
        if isinstance(entry, entries.ResponseStarted):
            tried = self._commands[entry.command] = Tried(at, entry.command, entry.response)
        else:
            tried = Tried(at, "", entry.response, because=entry.because, was_refused=True)
        happening = self._episodes.get(entry.episode or -1) or self._add(Happening(at, "response", at, by=entry.by))
        happening.tried.append(tried)

    def _read_stretch(self, at: float, entry: entries.StretchBegan | entries.StretchEnded) -> None:
        key = (entry.kind, entry.name)
        if isinstance(entry, entries.StretchBegan):
            self._stretches[key] = self._add(Happening(at, entry.kind, name=entry.name, by=entry.by))
        else:
            stretch = self._stretches.pop(key, None) or self._add(
                Happening(at - entry.lasted, entry.kind, name=entry.name)
            )
            stretch.until = stretch.at + entry.lasted

    def _read_label(self, at: float, entry: entries.LabelKept | entries.LabelRetracted) -> None:
        if replaced := self._labels.pop(entry.label, None):
            self.found.remove(replaced)
        if isinstance(entry, entries.LabelKept) and entry.origin == "carer":
            span = (entry.start, entry.end) if entry.end else (at, at)
            self._labels[entry.label] = self._add(
                Happening(span[0], "label", span[1], name=entry.word or entry.label, by=entry.by)
            )


def _follow_alert(happening: Happening, spanned: list[Happening], at: float, entry: entries.Entry) -> None:
    if isinstance(entry, entries.PushLeft | entries.PushFailed):
        calls = (call for each in reversed(spanned) for call in reversed(each.calls))
        waiting = (c for c in calls if (c.carer, c.loud, c.outcome) == (entry.carer, entry.loud, "unknown"))
        if (call := next(waiting, None)) is None:
            happening.calls.append(call := Call(at, entry.carer, entry.loud))
        call.outcome, call.why = ("failed", entry.why) if isinstance(entry, entries.PushFailed) else ("left", None)
    elif isinstance(entry, entries.Answered):
        happening.replies.append(Reply(at, entry.by, entry.answer, entry.after, entry.counted))
    elif isinstance(entry, entries.AlertClosed):
        for each in (happening, *(each for each in spanned if each.closed is None)):
            each.closed, each.closed_at = entry.how, at
        happening.until = happening.until if happening.kind == "episode" else at
    elif isinstance(entry, entries.CauseNamed):
        happening.was = entry.was


def _follow_response(tried: Tried, entry: entries.Entry) -> None:
    if isinstance(entry, entries.ResponseStopping):
        tried.failed, tried.because = tried.failed or entry.failed, entry.because
    elif isinstance(entry, entries.ResponseEnded):
        tried.ending = entry.how
    elif isinstance(entry, entries.Verdict):
        tried.verdict = entry.answer
