"""Keeping the household in step with the rules folder."""

import asyncio
import logging
import time
from collections.abc import Callable
from pathlib import Path

import watchfiles

from insension_hub.daemon.committer import Committer
from insension_hub.daemon.driver import Driver
from insension_hub.errors import HubError
from insension_hub.messages.events import Trouble
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.retry import Backoff
from insension_hub.rules import folder
from insension_hub.rules.document import SECRETS
from insension_hub.rules.resident import Rules
from insension_hub.storage.store import Store

SETTLE_MS = 300
"""Editors save in several steps, and a half-written file may still be valid."""
LOOK_ANYWAY_MS = 1500
"""A folder on a network share reports no changes."""
TIME_TO_MEND_S, TIME_TO_PUT_BACK_S = 120.0, 10.0
"""A slip that is mended this soon calls nobody."""
_CAUSE = "rules:"

log = logging.getLogger(__name__)
logging.getLogger("watchfiles").setLevel(logging.WARNING)


class Roster:
    """A file that is bad or gone keeps its last good rules, across restarts too. Only `see_off` ends someone's care."""

    def __init__(
        self, path: Path, driver: Driver, committer: Committer, stopped_at: float, changed: Callable[[], None]
    ) -> None:
        self.errors: dict[str, Phrase] = {}
        self._path, self._driver, self._committer, self._changed = path, driver, committer, changed
        self._stopped_at = stopped_at
        self._leaving: set[str] = set()
        self._loaded: object = None
        self._reloading = asyncio.Lock()

    async def start(self) -> None:
        found = await self._load()
        for resident, written in (await self._committer.use_store(Store.last_good_rules)).items():
            if resident not in found.rules:
                try:
                    rules = written.rules()
                except ValueError:
                    log.error("%s: the last good rules are no longer valid", resident)
                    continue
                await self._admit(resident, rules)
        await self._apply(found)
        if not self._driver.rules:
            log.warning("Nobody is being watched. Add a resident on the page, or a YAML file to %s", self._path)

    async def run(self) -> None:
        backoff = Backoff(1, 2)
        while True:
            try:
                async for _ in watchfiles.awatch(
                    self._path, step=SETTLE_MS, rust_timeout=LOOK_ANYWAY_MS, yield_on_timeout=True, recursive=False
                ):
                    await self._reload_if_changed()
            except OSError:
                await asyncio.sleep(backoff.failed())
                await self._reload_if_changed()

    async def reload(self) -> None:
        async with self._reloading:
            await self._apply(await self._load())

    def see_off(self, resident: str) -> bool:
        """Stop watching her at once, and undo her responses. Returns whether she has gone."""
        if (rules := self._driver.rules.get(resident)) is None:
            return True
        if resident not in self._leaving:
            self._leaving.add(resident)
            unwatched = {"leaving": {"when": {"time": "00:00-24:00"}, "watch": False}}
            self._driver.admit(resident, Rules.model_validate({"name": rules.name, "situations": unwatched}))
            self._changed()
        if self._driver.is_undoing(resident):
            return False
        self._committer.keep_rules(resident, None)
        self._driver.dismiss(resident)
        self._leaving.remove(resident)
        self.errors.pop(resident, None)
        log.info("%s: no longer watched", resident)
        self._changed()
        return True

    async def _reload_if_changed(self) -> None:
        if self._stamp() != self._loaded:
            await self.reload()

    def _stamp(self) -> object:
        try:
            files = [*folder.yaml_files(self._path), *self._path.absolute().parent.glob(SECRETS)]
            return [(path, stat.st_mtime_ns, stat.st_size) for path in files if path.exists() and (stat := path.stat())]
        except (HubError, OSError):
            return None

    async def _load(self) -> folder.Folder:
        self._loaded = self._stamp()
        try:
            return await asyncio.to_thread(folder.load, self._path)
        except HubError as error:
            log.error("%s", error)
            return folder.Folder()

    async def _apply(self, found: folder.Folder) -> None:
        for resident, rules in found.rules.items():
            if resident not in self._leaving and (before := self._driver.rules.get(resident)) != rules:
                log.info("%s: %s", resident, "rules reloaded" if before else f"watching over {rules.name}")
                await self._admit(resident, rules)
                self._committer.keep_rules(resident, found.written[resident])
        watched = self._driver.rules
        vanished = watched.keys() - found.rules.keys() - found.errors.keys() - self._leaving
        errors = found.errors | {resident: _has_vanished(resident, watched[resident]) for resident in vanished}
        for resident, error in errors.items():
            if error not in self.errors.values():
                kept = "The last good rules stay in use" if resident in watched else "Until then it is not in use"
                log.error("%s. %s", str(error).removesuffix("."), kept)
            self.errors[resident] = error
        self.errors = errors
        self._report(vanished)
        self._changed()

    async def _admit(self, resident: str, rules: Rules) -> None:
        if resident in self._driver.rules:
            self._driver.admit(resident, rules)
            return
        (state, whole), cases = await self._committer.use_store(
            lambda store: (store.state(resident, time.time()), store.cases(resident))
        )
        self._driver.admit(resident, rules, state, cases, self._stopped_at)
        if not whole:
            log.error("%s: the saved state is damaged. It is set aside, and her labels and cases are kept", resident)
            lost = phrase(
                "The hub could not read which alerts were open for {name}. Please check in person.", name=rules.name
            )
            self._driver.tell(resident, Trouble(f"snapshot:{resident}", lost, once=True))

    def _report(self, vanished: set[str]) -> None:
        """A resident's carers hear of her file. Everyone's hear of one that has never been good."""
        watched = self._driver.rules
        for resident in watched:
            troubles = {
                cause: Trouble(cause, None) for cause in self._driver.view(resident).faults if cause.startswith(_CAUSE)
            }
            for name, error in self.errors.items():
                file = f"{folder.SHARED if f'{folder.SHARED}.y' in str(error) else name}.yaml"
                if name == resident and name in vanished:
                    troubles[_CAUSE + file] = Trouble(_CAUSE + file, error, TIME_TO_PUT_BACK_S)
                elif name == resident or name not in watched:
                    troubles[_CAUSE + file] = Trouble(
                        _CAUSE + file, _has_a_mistake(file, name in watched), TIME_TO_MEND_S
                    )
            for trouble in troubles.values():
                self._driver.tell(resident, trouble)


def _has_vanished(resident: str, rules: Rules) -> Phrase:
    file = f"{resident}.yaml"
    return phrase(
        "{file} is gone, and {name} is still watched by its last rules. "
        "Put it back, or stop the watching under Passport.",
        file=file,
        name=rules.name,
    )


def _has_a_mistake(file: str, is_watched: bool) -> Phrase:
    if is_watched:
        return phrase("{file} has a mistake, so its last change is not in use. The hub's log says where.", file=file)
    return phrase("{file} has a mistake, so nobody is watched under it. The hub's log says where.", file=file)
