"""What falls due with time: following the wall clock, the roll call, snapshots, and pruning."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller

from insension_hub.daemon import roll_call
from insension_hub.daemon.archive import Archive
from insension_hub.daemon.committer import Committer
from insension_hub.daemon.driver import Driver
from insension_hub.storage.store import HubState

CLOCK_JUMP_S = 2.0
SAVE_EVERY_S = 600


async def keep_house(
    driver: Driver, state: HubState, committer: Committer, archive: Archive, call_roll: Callable[[], None]
) -> None:
    clock = driver.clock
    while True:
        for second in range(1, SAVE_EVERY_S):
            await asyncio.sleep(1)
            if second % roll_call.EVERY_S == 0:
                call_roll()
            if abs((offset := clock.wall() - clock.now()) - driver.locale.offset) > CLOCK_JUMP_S:
                driver.relocate(offset=offset)
        wall = state.trust_clock(clock.wall(), SAVE_EVERY_S)
        committer.save(*driver.rules)
        with suppress(sqlite3.Error):  # The next commit reports a failing disk.
            await committer.use_store(methodcaller("prune", wall))
            await archive.use_history(methodcaller("prune", wall))
