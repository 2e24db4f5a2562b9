"""Keeping the household in step with the rules folder."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import watchfiles

from insension_hub.daemon.committer import Committer
from insension_hub.daemon.driver import Driver
from insension_hub.errors import HubError
from insension_hub.messages.events import Trouble
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import word
from insension_hub.retry import Backoff
from insension_hub.rules import folder
from insension_hub.rules.document import SECRETS
from insension_hub.rules.resident import Rules
from insension_hub.rules.values import listed
from insension_hub.storage import snapshots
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
        self._without_rules: set[str] = set()
        """Those whose last good rules this release refuses."""
        self._loaded: object = None
        self._reloading = asyncio.Lock()

    async def start(self) -> None:
        found = await self._load()
        for resident, written in (await self._committer.use_store(Store.last_good_rules)).items():
            if resident not in found.rules:
                try:
                    await self._admit(resident, written.rules())
                except Exception as error:  # noqa: BLE001 - no value in one file may stop the others
                    log.error("%s: the last good rules can no longer be used (%s)", resident, type(error).__name__)
                    await self._admit_without_rules(resident, written.values)
        await self._apply(found)
        if not self._driver.rules:
            log.warning("Nobody is being watched. Add a resident on the page, or a YAML file to %s", self._path)

    async def run(self) -> None:
        """`awatch` would sit out its timeout before it let the hub stop."""
        backoff, stopped = Backoff(1, 2), threading.Event()
        try:
            while True:
                changes = watchfiles.watch(
                    self._path,
                    step=SETTLE_MS,
                    stop_event=stopped,
                    rust_timeout=LOOK_ANYWAY_MS,
                    yield_on_timeout=True,
                    recursive=False,
                )
                try:
                    while await asyncio.to_thread(next, changes, None) is not None:
                        await self._reload_if_changed()
                except OSError:
                    await asyncio.sleep(backoff.failed())
                    await self._reload_if_changed()
        finally:
            stopped.set()

    async def reload(self) -> None:
        async with self._reloading:
            await self._apply(await self._load())

    async def take_back(self, resident: str) -> bool:
        """Go on watching one who was to be removed, if her file is there again. Returns whether it is."""
        try:
            if not folder.file_of(self._path, resident).exists():
                return False
        except HubError:
            return False
        self._leaving.discard(resident)
        await self.reload()
        return True

    def see_off(self, resident: str) -> bool:
        """Stop watching her at once, and undo her responses. Returns whether she has gone."""
        if (rules := self._driver.rules.get(resident)) is None:
            return True
        if resident not in self._leaving:
            self._leaving.add(resident)
            self._driver.admit(resident, _unwatched("leaving", rules.name))
            self._changed()
        if self._driver.is_undoing(resident):
            return False
        self._committer.keep_rules(resident, None)
        self._driver.dismiss(resident)
        self._leaving.remove(resident)
        self._without_rules.discard(resident)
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
            found = await asyncio.to_thread(folder.load, self._path)
        except HubError as error:
            log.error("%s", error)
            return folder.Folder()
        for resident, written in found.written.items():
            try:
                msgspec.json.encode(written)
            except UnicodeError as error:  # It would fail every commit, for everyone.
                found.errors[resident] = self._unusable(resident, error)
                del found.rules[resident]
        return found

    def _unusable(self, resident: str, error: Exception) -> Phrase:
        path = self._path / f"{resident}.yaml"
        return phrase("{path}:1: a value cannot be used ({error})", path=path, error=error)

    async def _apply(self, found: folder.Folder) -> None:
        for resident, rules in found.rules.items():
            if resident not in self._leaving and not rules.is_the_same_as(before := self._driver.rules.get(resident)):
                try:
                    await self._admit(resident, rules)
                except Exception as failure:
                    if found.rules.keys() | self._driver.rules.keys() == {resident}:
                        raise  # No other resident's carers can be told, and a hub that has gone is noticed.
                    found.errors[resident] = self._unusable(resident, failure)
                    continue
                log.info("%s: %s", resident, "rules reloaded" if before else f"watching over {rules.name}")
                self._without_rules.discard(resident)
                self._committer.keep_rules(resident, found.written[resident])
        watched = self._driver.rules
        vanished = watched.keys() - found.rules.keys() - found.errors.keys() - self._leaving
        errors = found.errors | {resident: self._has_vanished(resident) for resident in vanished}
        for resident, error in errors.items():
            if error not in self.errors.values():
                kept = "The last good rules stay in use" if self._has_rules(resident) else "Until then it is not in use"
                log.error("%s. %s", str(error).removesuffix("."), kept)
            self.errors[resident] = error
        self.errors = errors
        self._report(vanished)
        self._changed()

    async def _admit(self, resident: str, rules: Rules) -> None:
        if resident in self._driver.rules:
            self._driver.admit(resident, rules)
            return
        try:
            (state, whole), cases = await self._committer.use_store(
                lambda store: (store.state(resident, time.time()), store.cases(resident))
            )
        except sqlite3.Error:
            state, whole, cases = snapshots.salvage(b"", time.time()), False, []
        self._driver.admit(resident, rules, state, cases, self._stopped_at)
        if not whole:
            log.error("%s: the saved state is damaged. It is set aside, and her labels and cases are kept", resident)
            lost = phrase(
                "The hub could not read which alerts were open for {name}. Please check in person.", name=rules.name
            )
            self._driver.tell(resident, Trouble(f"snapshot:{resident}", lost, once=True))

    async def _admit_without_rules(self, resident: str, values: dict[str, Any]) -> None:
        """Otherwise her last state would stay on the broker, and nobody would be told."""
        sections = {word(key): value for key, value in values.items()}
        carers = [
            {key: value for key, value in carer.items() if word(key) in ("name", "notify", "action")}
            for carer in listed(sections.get("carers"))
            if isinstance(carer, dict)
        ]
        try:
            rules = _unwatched("no_rules", sections.get("name"), carers=carers)
        except ValueError:
            rules = _unwatched("no_rules", resident)
        self._without_rules.add(resident)
        await self._admit(resident, rules)

    def _has_rules(self, resident: str) -> bool:
        return resident in self._driver.rules and resident not in self._without_rules

    def _has_vanished(self, resident: str) -> Phrase:
        file = f"{resident}.yaml"
        if not self._has_rules(resident):
            return phrase("{file} is gone, so nobody is watched under it. Put it back.", file=file)
        return phrase(
            "{file} is gone, and {name} is still watched by its last rules. "
            "Put it back, or stop the watching under Passport.",
            file=file,
            name=self._driver.rules[resident].name,
        )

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
                        _CAUSE + file, _has_a_mistake(file, self._has_rules(name)), TIME_TO_MEND_S
                    )
            for trouble in troubles.values():
                self._driver.tell(resident, trouble)


def _unwatched(why: str, name: object, **more: object) -> Rules:
    always = {why: {"when": {"time": "00:00-24:00"}, "watch": False}}
    return Rules.model_validate({"name": name, "situations": always, **more})


def _has_a_mistake(file: str, is_watched: bool) -> Phrase:
    if is_watched:
        return phrase("{file} has a mistake, so its last change is not in use. The hub's log says where.", file=file)
    return phrase("{file} has a mistake, so nobody is watched under it. The hub's log says where.", file=file)
