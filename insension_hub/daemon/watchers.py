"""One `watch` process for each camera and microphone, started again whenever it ends."""

import asyncio
import logging
import os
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
        job(settings, broker, resident, name, source, hers)
        for resident, hers in rules.items()
        for name, source in hers.sources.items()
        if wanted(source)
    ]


def job(settings: Settings, broker: Mqtt, resident: str, name: str, source: Camera, hers: Rules | None = None) -> Job:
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
        walks=bool(hers and hers.walks),
        room=hers.lives_in if hers else None,
    )


class Watchers:
    """One process holds them all, and forks one for each."""

    def __init__(self) -> None:
        self._wanted: list[Job] = []
        self._task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()

    def keep(self, wanted: list[Job]) -> None:
        if wanted and not find_spec("ai_edge_litert"):
            log.error(NO_CAMERA_EXTRA)
            return
        self._wanted = wanted
        self._changed.set()
        if wanted and not self._task:
            self._task = asyncio.create_task(self._supervise(), name="cameras")

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)

    async def _supervise(self) -> None:
        backoff = Backoff(1, 60)
        while True:
            began = time.monotonic()
            status = await self._run_once()
            if time.monotonic() - began > STEADY_AFTER_S:
                backoff.succeeded()
            log.warning("The cameras' process ended with status %s, and is started again", status)
            await asyncio.sleep(backoff.failed())

    async def _run_once(self) -> int:
        command = (sys.executable, "-m", "insension_hub.perception")
        # Each thread's own heap would keep tens of megabytes in every camera.
        environment = os.environ | {"MALLOC_ARENA_MAX": "1"}
        process = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.PIPE, start_new_session=True, env=environment
        )
        assert process.stdin is not None
        telling = asyncio.create_task(self._tell(process.stdin))
        try:
            return await process.wait()
        finally:
            telling.cancel()
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), 5)
            if process.returncode is None:
                process.kill()
                await process.wait()

    async def _tell(self, pipe: asyncio.StreamWriter) -> None:
        """As `multiprocessing` frames a message."""
        while True:
            self._changed.clear()
            jobs = pickle.dumps(self._wanted)
            pipe.write(len(jobs).to_bytes(4, "big") + jobs)
            await self._changed.wait()
