"""The hub on the broker: what it listens to, its entities, its roll call, and whether it counts as online."""

import asyncio
import logging

from insension_hub.care.faults import BROKER
from insension_hub.daemon import discovery, roll_call
from insension_hub.daemon.driver import Driver
from insension_hub.daemon.mqtt import MqttLink
from insension_hub.daemon.pacing import PacedLoop
from insension_hub.daemon.shedding import Shedder
from insension_hub.messages.events import Trouble
from insension_hub.messages.phrases import Phrase, phrase
from insension_hub.messages.words import MINUTE
from insension_hub.rules.settings import Settings

PATIENCE_S = 2 * MINUTE
"""How long the broker may be away, as for a restart, before that is a fault."""

log = logging.getLogger(__name__)


def link_is_down(link: str) -> Phrase:
    return phrase("The hub has lost its link to {link}. Check on everyone in person until it is back.", link=link)


class BrokerSide:
    def __init__(self, settings: Settings, hub_id: str, driver: Driver) -> None:
        self.received = 0
        self.shedder = Shedder(loop.pacer if isinstance(loop := asyncio.get_running_loop(), PacedLoop) else None)
        self._hub_id, self._driver, self._roll = hub_id, driver, roll_call.RollCall()
        self._availability = discovery.availability_topic(hub_id)
        self._own_topics = {discovery.BIRTH, roll_call.TOPIC, self._availability}
        self._can_deliver = True
        self._doubled: dict[str, bool] = {}
        self.link = MqttLink(settings, self._roll.process, self._receive, self._availability)
        self.link.on_change.append(self._link_changed)

    def follow_roster(self) -> None:
        rules = self._driver.rules
        self.link.listen_to([*self._driver.topics, *self._own_topics])
        self.shedder.watch(rules)
        self.call_roll()
        for resident, hers in rules.items():
            self.link.keep(discovery.topic(resident), discovery.device(resident, hers.name, self._hub_id))

    def set_can_deliver(self, can_deliver: bool) -> None:
        """A hub that can reach no phone is as good as offline, and Home Assistant's own warning must say so."""
        self._can_deliver = can_deliver
        self.link.keep(self._availability, "online" if can_deliver else "offline")

    def call_roll(self) -> None:
        rules = self._driver.rules
        self.link.announce(roll_call.TOPIC, self._roll.call(rules))
        doubled = {name: self._roll.doubled(name, self._driver.clock.now()) for name in rules}
        for name in (name for name in rules if doubled[name] != self._doubled.get(name)):
            twice = phrase(
                "Two hubs are watching {name}, so alerts may come twice. Remove the rules from one of them.",
                name=rules[name].name,
            )
            self._driver.tell(name, Trouble(f"hubs:{name}", twice if doubled[name] else None))
        self._doubled = doubled

    def _receive(self, topic: str, payload: bytes, retained: bool) -> None:
        self.received += 1
        now = self._driver.clock.now()
        if self.shedder.drops(topic, payload, now):
            return
        if topic in self._own_topics and not retained:
            self._hear_own(topic, payload, now)
        self._driver.receive(topic, payload, now, retained=retained)

    def _hear_own(self, topic: str, payload: bytes, now: float) -> None:
        """Home Assistant's birth, another hub's roll call, or the late will of our own last run."""
        if topic == roll_call.TOPIC:
            for resident in self._roll.hear(payload, self._driver.rules, now):
                log.error("%s: another hub on this broker has this resident too. Remove the rules from one", resident)
                self.call_roll()
        elif (topic, payload) == (discovery.BIRTH, b"online") or (
            (topic, payload) == (self._availability, b"offline") and self._can_deliver
        ):
            self.link.send_retained_again()

    def _link_changed(self, up: bool) -> None:
        self._driver.tell_all(Trouble(BROKER, None if up else link_is_down("MQTT"), PATIENCE_S))
        self.call_roll()
