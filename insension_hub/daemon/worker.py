"""A process for slow work. In a thread, it would delay alerts."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

IDLE_S = 60.0
LONGEST_JOB_S = 300.0

T = TypeVar("T")


class Worker:
    """It is started on demand, and gives its memory back when it has been idle."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._jobs = 0
        self._idle: asyncio.TimerHandle | None = None

    async def compute(self, work: Callable[..., T], *arguments: object) -> T:
        loop = asyncio.get_running_loop()
        if self._idle:
            self._idle.cancel()
        self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)
        self._jobs += 1
        try:
            return await asyncio.wait_for(loop.run_in_executor(self._pool, work, *arguments), LONGEST_JOB_S)
        except (BrokenExecutor, TimeoutError):
            self.stop()
            raise
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._idle = loop.call_later(IDLE_S, self.stop)

    def stop(self) -> None:
        if self._pool:
            for process in multiprocessing.active_children():
                process.kill()
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None


def _prepare() -> None:
    """It yields to the hub, leaves Ctrl-C to it, and does not outlive it."""
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():

        def end_with_the_hub() -> None:
            parent.join()
            os._exit(0)

        threading.Thread(target=end_with_the_hub, daemon=True).start()
