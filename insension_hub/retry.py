"""The one policy for trying again: wait twice as long after each failure, up to a limit."""

from dataclasses import dataclass


def doubled(first: float, times: int, longest: float) -> float:
    """`first`, doubled this many times. It is never shorter than `first`, nor otherwise longer than `longest`."""
    return max(first, min(first * 2.0 ** min(times, 30), longest))


@dataclass
class Backoff:
    first: float
    longest: float
    failures: int = 0

    def failed(self) -> float:
        """Count a failure, and return the seconds to wait before the next attempt."""
        self.failures += 1
        return doubled(self.first, self.failures - 1, self.longest)

    def succeeded(self) -> None:
        self.failures = 0
