"""Getting effects out: in order for each phone and device, side by side between them, and again after an outage."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from insension_hub.daemon.driver import Driver
from insension_hub.daemon.link import RefusedError, UnreachableError
from insension_hub.daemon.mqtt import MqttLink
from insension_hub.daemon.phones import Phones
from insension_hub.messages.effects import PREFIX, Act, Clear, Outgoing, Publish, Push
from insension_hub.messages.events import CallFailed, PushResult
from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.messages.words import DAY, HOUR, MINUTE
from insension_hub.retry import Backoff
from insension_hub.storage.store import Parcel

if TYPE_CHECKING:
    from insension_hub.daemon.home_assistant import HomeAssistantLink

STALE_START_S = 10.0
LONGEST_LANE = 2000

log = logging.getLogger(__name__)


def _keeps_for(effect: Outgoing) -> float:
    if isinstance(effect, Act | Publish) and effect.starts:
        return STALE_START_S
    if isinstance(effect, Publish):
        return HOUR if effect.topic.startswith(f"{PREFIX}/") else math.inf
    return 10 * MINUTE if isinstance(effect, Act) else DAY


def _lane(effect: Outgoing) -> str:
    return (
        "mqtt" if isinstance(effect, Publish) else effect.calls[0].entity if isinstance(effect, Act) else effect.action
    )


def _outdates(new: Outgoing, old: Outgoing) -> bool:
    if isinstance(new, Push | Clear):
        # The two pushes of a test go out side by side.
        both_wanted = isinstance(new, Push) and isinstance(old, Push) and new.kind == "fault" and new.loud != old.loud
        return (
            isinstance(old, Push | Clear) and (old.alert, old.showing) == (new.alert, new.showing) and not both_wanted
        )
    return isinstance(new, Act) and isinstance(old, Act) and old.command == new.command


class Outbox:
    def __init__(
        self,
        mqtt: MqttLink,
        home: "HomeAssistantLink | None",
        phones: Phones,
        driver: Driver,
        done: Callable[[Parcel], None],
    ) -> None:
        self._mqtt, self._home, self._phones = mqtt, home, phones
        self._driver, self._done = driver, done
        self._lanes: dict[str, deque[Parcel]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._lanes)

    def post(self, parcel: Parcel) -> None:
        name = _lane(parcel.effect)
        if (lane := self._lanes.get(name)) is None:
            lane = self._lanes[name] = deque()
            task = asyncio.create_task(self._empty(name, lane), name=f"outbox {name}")
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        outdated = [old for old in lane if _outdates(parcel.effect, old.effect)] if name != "mqtt" else []
        if len(lane) >= LONGEST_LANE and not outdated:
            outdated = [min(lane, key=lambda old: old.at + _keeps_for(old.effect))]
        for old in outdated:
            lane.remove(old)
            self._done(old)
        lane.append(parcel)

    async def close(self, patience: float) -> None:
        """Give what is under way a moment. The rest is on disk and goes out after the next start."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=patience)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _empty(self, name: str, lane: deque[Parcel]) -> None:
        backoff = Backoff(0.25, 1)
        while lane:
            parcel = lane[0]
            try:
                if self._driver.clock.now() - parcel.at > _keeps_for(parcel.effect):
                    raise RefusedError(phrase("it could not be sent in time"))
                await self._send(parcel)
                backoff.succeeded()
            except UnreachableError:
                await asyncio.sleep(backoff.failed())
                continue
            except Exception as error:  # noqa: BLE001 - one parcel must not block those behind it
                self._give_up(parcel, name, phrase_of(error))
            if lane and lane[0] is parcel:
                self._done(lane.popleft())
        del self._lanes[name]

    async def _send(self, parcel: Parcel) -> None:
        effect = parcel.effect
        if isinstance(effect, Publish):
            await self._mqtt.publish(effect.topic, effect.payload)
        elif self._home is None:
            if isinstance(effect, Push):
                self._report(parcel.resident, effect, phrase("no `home_assistant` is set, so no phone can be called"))
        elif isinstance(effect, Act):
            for call in effect.calls:
                await self._home.call(call.action, {**call.data, "entity_id": call.entity})
        elif action := self._phones.action(parcel.resident, effect):
            await self._home.call(*action)
            if isinstance(effect, Push):
                self._report(parcel.resident, effect, None)
                await self._speak(self._home, effect)

    async def _speak(self, home: "HomeAssistantLink", push: Push) -> None:
        """The alarm channel is silent on many Android phones, and a spoken alarm is not."""
        if push.loud and push.action.startswith("notify.mobile_app_"):
            try:
                if push.action in await home.android_phones():
                    await home.call(push.action, self._phones.spoken(push))
            except Exception as error:  # noqa: BLE001 - the push itself has left, and must not be sent again
                log.warning("Could not send the spoken alarm to %s: %r", push.action, error)

    def _report(self, resident: str, push: Push, failure: Phrase | None, *, is_the_phones: bool = False) -> None:
        self._driver.tell(resident, PushResult(push.alert, push.carer, push.loud, failure, is_the_phones))

    def _give_up(self, parcel: Parcel, lane: str, reason: Phrase) -> None:
        effect = parcel.effect
        log.warning(
            "%s: could not reach %s: %s. `insension-hub check --config` tests it", parcel.resident, lane, reason
        )
        if isinstance(effect, Act):
            self._driver.tell(parcel.resident, CallFailed(effect.command, reason))
        elif isinstance(effect, Push):
            self._report(parcel.resident, effect, reason, is_the_phones=True)
