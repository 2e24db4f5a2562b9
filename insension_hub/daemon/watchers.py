"""One `watch` process for each camera and microphone, started again whenever it ends."""

import asyncio
import logging
import pickle
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.util import find_spec

from insension_hub.errors import NO_CAMERA_EXTRA
from insension_hub.retry import Backoff
from insension_hub.rules.job import Job
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import Mqtt, Settings
from insension_hub.rules.sources import Camera

STEADY_AFTER_S = 60

log = logging.getLogger(__name__)


def jobs(settings: Settings, broker: Mqtt, rules: Mapping[str, Rules], wanted: Callable[[Camera], bool]) -> list[Job]:
    return [
        job(settings, broker, resident, name, source, walks=hers.walks)
        for resident, hers in rules.items()
        for name, source in hers.sources.items()
        if wanted(source)
    ]


def job(settings: Settings, broker: Mqtt, resident: str, name: str, source: Camera, *, walks: bool = False) -> Job:
    """The token goes only to a process that needs it."""
    home = settings.home_assistant if source.is_entity else None
    return Job(
        resident=resident,
        name=name,
        source=source,
        mqtt=broker,
        home_assistant=home,
        data_dir=settings.data_dir,
        in_add_on=settings.supervisor is not None,
        walks=walks,
    )


class Watchers:
    def __init__(self) -> None:
        self._running: list[tuple[Job, asyncio.Task[None]]] = []
        self._stopping: set[asyncio.Task[None]] = set()

    def keep(self, wanted: list[Job]) -> None:
        if wanted and not find_spec("ai_edge_litert"):
            log.error(NO_CAMERA_EXTRA)
            return
        for old, task in self._running:
            if old not in wanted:
                task.cancel()
                self._stopping.add(task)
                task.add_done_callback(self._stopping.discard)
        kept = [(old, task) for old, task in self._running if old in wanted]
        new = [each for each in wanted if each not in [old for old, _ in kept]]
        self._running = kept + [(each, asyncio.create_task(_supervise(each), name=each.name)) for each in new]

    async def close(self) -> None:
        self.keep([])
        await asyncio.gather(*self._stopping, return_exceptions=True)


async def _supervise(work: Job) -> None:
    """The job goes in on standard input, which keeps its passwords off the process list.

    The process ends with that pipe.
    """
    backoff = Backoff(1, 60)
    while True:
        began = time.monotonic()
        command = (sys.executable, "-m", "insension_hub.perception")
        process = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.PIPE, start_new_session=True)
        assert process.stdin is not None
        try:
            process.stdin.write(pickle.dumps(work))
            status = await process.wait()
        finally:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), 2)
            if process.returncode is None:
                process.kill()
                await process.wait()
        if time.monotonic() - began > STEADY_AFTER_S:
            backoff.succeeded()
        log.warning("%s: %s ended with status %s, and is started again", work.resident, work.name, status)
        await asyncio.sleep(backoff.failed())
