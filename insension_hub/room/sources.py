"""The sources that report on a resident: when each was last heard, what it can report, and what it says is wrong."""

from dataclasses import dataclass, field

from msgspec import structs

from insension_hub.messages.events import Health, Signals
from insension_hub.messages.phrases import Phrase
from insension_hub.messages.wire import MAX_NAMES

MAX_SOURCES = 32


@dataclass(slots=True)
class Source:
    heard_at: float
    """Or when it was first expected, if it has never been heard."""
    version: str = ""
    signs: tuple[str, ...] = ()
    """All that it has ever reported."""
    lists: bool = False
    """It names only what is present, so it may be able to report anything."""
    advice: tuple[Phrase, ...] = ()
    failed_at: float | None = None
    """Since when it says that it can give nothing. The first of its advice then says why."""


@dataclass(slots=True)
class Sources:
    known: dict[str, Source] = field(default_factory=dict)

    def hear(self, message: Signals, now: float, *, is_microphone: bool = False) -> Signals:
        """Register a message, and return it with the signs that a list denies spelled out."""
        source = self.known.get(message.source) or self.expect(message.source, now)
        # A camera may see nothing and be well. A microphone that hears nothing at all is muted.
        if message.signs or message.listed or not is_microphone:
            source.heard_at, source.version, source.failed_at = now, message.version, None
        if message.signs != source.signs and not set(message.signs).issubset(source.signs):
            source.signs = tuple(dict.fromkeys(source.signs + message.signs))[-MAX_NAMES:]
        if not message.listed:
            return message
        source.lists, present = True, set(message.signs)
        return structs.replace(message, signs=source.signs, strengths=[float(s in present) for s in source.signs])

    def hear_health(self, health: Health, now: float) -> None:
        if source := self.known.get(health.source):
            source.advice = health.advice
            source.failed_at = (source.failed_at or now) if health.failed and health.advice else None

    def expect(self, name: str, now: float) -> Source:
        if name not in self.known:
            if len(self.known) >= MAX_SOURCES:
                self.forget(min(self.known, key=lambda other: self.known[other].heard_at))
            self.known[name] = Source(now)
        return self.known[name]

    def forget(self, name: str) -> None:
        self.known.pop(name, None)

    def forget_advice(self, *names: str) -> None:
        for source in filter(None, map(self.known.get, names)):
            source.advice, source.failed_at = (), None

    def versions(self) -> dict[str, str]:
        return {name: source.version for name, source in self.known.items()}
