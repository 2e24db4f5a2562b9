"""An event loop that knows how long it has been idle, and can wait a moment for more to do at once."""

import asyncio
import selectors
import time
from typing import Any

GATHER_S = 0.01


class Pacer(selectors.DefaultSelector):
    """Waking up for a message costs nearly as much as handling it."""

    def __init__(self) -> None:
        super().__init__()
        self.idle = 0.0
        """Seconds in all with nothing to do. Time that other programs take while there is work does not count."""
        self.idle_at = self.gathers_until = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[Any, int]]:
        if (ready := super().select(0)) or timeout == 0:
            return ready
        began = time.monotonic()
        if began < self.gathers_until:
            time.sleep(GATHER_S if timeout is None else min(timeout, GATHER_S))
            timeout = 0
        ready = super().select(timeout)
        self.idle_at = time.monotonic()
        self.idle += self.idle_at - began
        return ready


class PacedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.pacer = Pacer()
        super().__init__(self.pacer)
