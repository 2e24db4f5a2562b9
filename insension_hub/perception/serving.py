"""One process runs the networks for several cameras, so that a ward holds their weights and working memory once.

A camera whose server does not answer runs them itself, so the server's failure blinds nobody.
"""

import logging
import pickle
import socket
import struct
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

PATIENCE_S = 5.0

log = logging.getLogger(__name__)


class ServerLostError(Exception):
    pass


class Client:
    def __init__(self, door: socket.socket) -> None:
        """`door` is the server's, through which each camera hands it one end of a line of its own."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):
            socket.send_fds(door, [b"."], [theirs.fileno()], socket.MSG_DONTWAIT)
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", int(PATIENCE_S), 0))
        self._line = Connection(ours.detach())

    def ask(self, *request: object) -> Any:
        try:
            self._line.send_bytes(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))
            if not self._line.poll(PATIENCE_S):
                raise TimeoutError
            answer = self._line.recv()
        except (OSError, EOFError) as error:
            self._line.close()
            log.warning("The process that runs the networks does not answer, so this camera runs its own")
            raise ServerLostError from error
        if isinstance(answer, Exception):
            raise answer
        return answer


def serve(door: socket.socket, work: Any) -> None:
    """Call `work` with each request, until the door is closed."""
    lines: list[Any] = []
    while True:
        for ready in wait([door, *lines]):
            if isinstance(ready, Connection):
                _answer(ready, work, lines)
                continue
            knock, descriptors, _, _ = socket.recv_fds(door, 1, 1)
            if not knock:
                return
            for descriptor in descriptors:
                # A camera that stops in the middle of a request must not hold up the others.
                line = socket.socket(fileno=descriptor)
                for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                    line.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 1, 0))
                lines.append(Connection(line.detach()))


def _answer(line: Connection, work: Any, lines: list[Any]) -> None:
    try:
        request = line.recv()
        try:
            answer = work(*request)
        except Exception as error:  # noqa: BLE001 - it is raised in the camera that asked
            answer = error
        line.send(answer)
    except (OSError, EOFError):
        lines.remove(line)
        line.close()
