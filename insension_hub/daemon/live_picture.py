"""A camera's live picture, for as long as a manager goes on asking for it. One is open at a time."""

import asyncio
import pickle
import sys
import time
from contextlib import suppress
from importlib.util import find_spec

from insension_hub.errors import NO_CAMERA_EXTRA, HubError
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.rules.job import Job
from insension_hub.web.backend import Glimpse

OPENING_S, LINGERS_S = 40.0, 5.0
_NOTHING = phrase("No picture comes from this camera. Check its power and network.")


class LivePicture:
    def __init__(self) -> None:
        self._job: Job | None = None
        self._task: asyncio.Task[None] | None = None
        self._latest: Glimpse | Phrase | None = None
        self._has_come, self._asked_at = asyncio.Event(), 0.0
        self._one_at_a_time = asyncio.Lock()

    async def of(self, job: Job) -> Glimpse:
        if not find_spec("av"):
            raise HubError(NO_CAMERA_EXTRA)
        async with self._one_at_a_time:
            self._asked_at = time.monotonic()
            if job != self._job or self._task is None or self._task.done():
                await self.close()
                self._job, self._latest, self._has_come = job, None, asyncio.Event()
                self._task = asyncio.create_task(self._watch(job))
            await self._has_come.wait()
            if not isinstance(self._latest, Glimpse):
                raise HubError(self._latest or _NOTHING)
            return self._latest

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)

    async def _watch(self, job: Job) -> None:
        pipe, command = asyncio.subprocess.PIPE, (sys.executable, "-m", "insension_hub.perception.glimpse")
        process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            process.stdin.write(pickle.dumps(job))
            with suppress(asyncio.IncompleteReadError, TimeoutError):
                while self._latest is None or time.monotonic() - self._asked_at < LINGERS_S:
                    async with asyncio.timeout(LINGERS_S if self._latest else OPENING_S):
                        size = int.from_bytes(await process.stdout.readexactly(4), "big")
                        said = pickle.loads(await process.stdout.readexactly(size))
                    self._asked_at = self._asked_at if self._latest else time.monotonic()
                    self._latest = said if isinstance(said, Phrase) else Glimpse(*said)
                    self._has_come.set()
        finally:
            self._has_come.set()
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
