"""Handing each effect of a core to the service that carries it out."""

import logging

from insension_hub.daemon.archive import Archive
from insension_hub.daemon.committer import Committer
from insension_hub.daemon.driver import Driver
from insension_hub.daemon.mqtt import MqttLink
from insension_hub.daemon.trainer import Trainer
from insension_hub.messages import journal
from insension_hub.messages.effects import Case, Effect, Minute, Outgoing, Publish, Warn
from insension_hub.messages.teaching import Refit

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(
        self, driver: Driver, mqtt: MqttLink, committer: Committer, archive: Archive, trainer: Trainer
    ) -> None:
        self._driver, self._mqtt, self._committer, self._archive, self._trainer = (
            driver,
            mqtt,
            committer,
            archive,
            trainer,
        )

    def deliver(self, resident: str, effects: list[Effect], now: float) -> None:
        for effect in effects:
            if isinstance(effect, Warn):
                self._driver.warn(effect.text)
            elif isinstance(effect, Publish) and effect.retain:
                self._mqtt.keep(effect.topic, effect.payload)
            elif isinstance(effect, Outgoing):
                self._committer.send(resident, effect)
            elif isinstance(effect, journal.Entry | Case):
                self._committer.record(resident, now + self._driver.locale.offset, effect)
                _log(effect)
            elif isinstance(effect, Refit):
                self._trainer.outdate(resident)
            else:
                if isinstance(effect, Minute):
                    self._committer.record(resident, effect.start, effect)
                self._archive.accept(resident, effect)


def _log(effect: Effect) -> None:
    if isinstance(effect, journal.AlertCalled):
        log.info("%s: %s %s", effect.alert, effect.kind, "recorded" if effect.only_recorded else "called")
    elif isinstance(effect, journal.AlertClosed):
        log.info("%s: %s", effect.alert, effect.how)
    elif isinstance(effect, journal.ResponseStarted):
        log.info("%s: %s started", effect.command, effect.response)
    elif isinstance(effect, journal.ResponseEnded):
        log.info("%s: %s", effect.command, effect.how)
