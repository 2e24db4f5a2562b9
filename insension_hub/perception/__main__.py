"""The process that the hub starts for its cameras and microphones. It forks one for each, and starts it again if it
ends or hangs.

They share the libraries that are loaded here. The lists of jobs come on standard input, which keeps their passwords
off the process list, and everything ends with that pipe.
"""

import gc
import logging
import math
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from ctypes import c_double
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from insension_hub.perception import model_files, networks, serving
from insension_hub.perception.publishing import publish
from insension_hub.retry import Backoff
from insension_hub.rules.job import Job

STEADY_AFTER_S = 60.0
ENDING_S, HUNG_AFTER_S = 2.0, 30.0
SHARED_FROM_CAMERAS, CAMERAS_A_SERVER = 3, 4

log = logging.getLogger(__name__)
_fork = multiprocessing.get_context("fork")


@dataclass
class Child:
    jobs: list[Job]
    """One, or those of roommates who share a camera."""
    process: BaseProcess | None = None
    began: float = 0.0
    due: float = 0.0
    backoff: Backoff = field(default_factory=lambda: Backoff(1, 60))
    pulse: c_double = field(default_factory=lambda: _fork.RawValue(c_double))
    """When it last went round its loop."""


class Nursery:
    """It starts no thread, so that forking is safe."""

    def __init__(self) -> None:
        self._children: list[Child] = []
        self._servers: dict[int, tuple[BaseProcess, socket.socket]] = {}

    def run(self, orders: Connection) -> None:
        try:
            while True:
                running = [child.process.sentinel for child in self._children if child.process]
                due = min((child.due for child in self._children if not child.process), default=math.inf)
                if orders in wait([orders, *running], min(HUNG_AFTER_S / 3, max(0.0, due - time.monotonic()))):
                    self._keep(orders.recv())
                self._tend()
        except EOFError:
            self._keep([])
            _end([server for server, _ in self._servers.values()])

    def _keep(self, jobs: list[Job]) -> None:
        wanted: list[list[Job]] = []
        for job in jobs:
            if shared := next((group for group in wanted if job.shares_a_camera_with(group[0])), None):
                shared.append(job)
            else:
                wanted.append([job])
        _end([child.process for child in self._children if child.process and child.jobs not in wanted])
        kept = [child for child in self._children if child.jobs in wanted]
        self._children = kept + [Child(group) for group in wanted if group not in [child.jobs for child in kept]]

    def _tend(self) -> None:
        now = time.monotonic()
        for number, child in enumerate(self._children):
            if child.process and now - max(child.began, child.pulse.value) > HUNG_AFTER_S:
                _end([child.process])
            if child.process and not child.process.is_alive():
                job, status = child.jobs[0], child.process.exitcode
                log.warning("%s: %s ended with status %s, and is started again", job.resident, job.name, status)
                if now - child.began > STEADY_AFTER_S:
                    child.backoff.succeeded()
                child.process, child.due = None, now + child.backoff.failed()
            if child.process is None and child.due <= now:
                child.process, child.began = _start(partial(_watch, child, self._door(number))), now

    def _door(self, number: int) -> socket.socket | None:
        cameras = sum(child.jobs[0].camera is not None for child in self._children)
        if cameras < SHARED_FROM_CAMERAS:
            return None
        number %= max(1, min(len(os.sched_getaffinity(0)) // 2, cameras // CAMERAS_A_SERVER))
        if number not in self._servers or not self._servers[number][0].is_alive():
            outside, inside = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with inside:
                self._servers[number] = _start(partial(serving.serve, inside, networks.run_here)), outside
        return self._servers[number][1]


def _start(work: Callable[[], None]) -> BaseProcess:
    def run() -> None:
        threading.Thread(target=_end_when_orphaned, args=[os.getppid()], daemon=True).start()
        work()
        os._exit(0)  # The decoding thread may be deep in a network read.

    process = _fork.Process(target=run)
    process.start()
    return process


def _end_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def _end(processes: list[BaseProcess]) -> None:
    deadline = time.monotonic() + ENDING_S
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(max(0.0, deadline - time.monotonic()))
        process.kill()
        process.join()


def _log_as(prefix: str) -> None:
    layout = f"%(asctime)s %(levelname)s {prefix}%(message)s"
    logging.basicConfig(format=layout, datefmt="%Y-%m-%d %H:%M:%S", level=logging.INFO, force=True)


def _watch(child: Child, door: socket.socket | None) -> None:
    def beat() -> None:
        child.pulse.value = time.monotonic()

    _log_as(f"{', '.join(job.resident for job in child.jobs)}: ")
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    networks.Network.server = serving.Client(door) if door else None
    publish(child.jobs, stop, beat)


if __name__ == "__main__":
    os.nice(5)
    _log_as("")
    model_files.fetch_on_first_use(log.warning)
    gc.freeze()  # Collecting in a child would copy every page that holds a shared object.
    Nursery().run(Connection(os.dup(0), writable=False))
