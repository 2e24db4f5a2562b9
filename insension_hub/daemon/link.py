"""What the links to the broker and to Home Assistant have in common: staying up for ever."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable

from insension_hub.messages.phrases import Phrase
from insension_hub.retry import Backoff

log = logging.getLogger(__name__)


class UnreachableError(Exception):
    """It did not get through, and may later."""


class RefusedError(Exception):
    """It got through and was turned down, so sending it again will not help."""


class Link(ABC):
    """Logs once when it goes, once more if its login is then refused, and once when it is back."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.up = asyncio.Event()
        self.problem: Phrase | None = None
        self.is_refused = False
        self.on_change: list[Callable[[bool], None]] = []
        self._backoff = Backoff(0.25, 5)

    async def run(self) -> None:
        while True:
            try:
                await self._session()
            except Exception as error:  # noqa: BLE001 - whatever a library raises, the link must come back
                self._lost(error)
                await asyncio.sleep(self._backoff.failed())

    @abstractmethod
    async def _session(self) -> None:
        """Connect, call `_established`, and serve until the connection fails or must be made anew."""

    @abstractmethod
    def _explain(self, error: BaseException) -> Phrase:
        """The cause and its fix. It may set `is_refused`."""

    def _established(self) -> None:
        self.problem, self.is_refused = None, False
        self._backoff.succeeded()
        if not self.up.is_set():
            log.info("Connected to %s", self.name)
            self.up.set()
            self._changed(up=True)

    def _lost(self, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        was_up, was_refused = self.problem is None, self.is_refused
        self.problem = self._explain(error)
        log.debug("%s failed", self.name, exc_info=error)
        self.up.clear()
        if was_up or (self.is_refused and not was_refused):
            log.warning("No link to %s: %s. The hub keeps trying", self.name, self.problem)
            self._changed(up=False)

    def _changed(self, *, up: bool) -> None:
        for listener in self.on_change:
            listener(up)
