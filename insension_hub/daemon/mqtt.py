"""The link to the broker."""

import asyncio
import secrets
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import aiomqtt

from insension_hub.daemon import supervisor
from insension_hub.daemon.link import Link, UnreachableError
from insension_hub.errors import HubError
from insension_hub.messages.phrases import Phrase, phrase, phrase_of
from insension_hub.messages.wire import encode
from insension_hub.rules.settings import Mqtt as Mqtt
from insension_hub.rules.settings import Settings, generated_password

KEEPALIVE_S = 10
TIMEOUT_S = 10
PASSWORD_FILE = "broker-password"
_TOPICS_AT_ONCE = 100
_LOGIN_REFUSED = (4, 5, 134, 135)

Receiver = Callable[[str, bytes, bool], None]


def address(settings: Settings) -> Mqtt:
    """The broker in the settings, or else the embedded one, whose password is made on first use."""
    mqtt = settings.mqtt
    if mqtt.host:
        return mqtt
    password = mqtt.password or generated_password(settings.data_dir / PASSWORD_FILE)
    return Mqtt(host="127.0.0.1", port=mqtt.port, username=mqtt.username or "insension", password=password)


async def find(settings: Settings) -> Mqtt:
    """Like `address`, but an add-on with no broker set asks the Supervisor."""
    return (
        await supervisor.broker(settings.supervisor)
        if settings.supervisor and not settings.mqtt.host
        else address(settings)
    )


def client(mqtt: Mqtt, name: str | None = None, **options: Any) -> aiomqtt.Client:
    """A client for these settings. With no name it gets a random one."""
    made = aiomqtt.Client(
        mqtt.host or "",
        mqtt.port_in_use,
        username=mqtt.username,
        password=mqtt.password.get_secret_value() if mqtt.password else None,
        identifier=f"insension-{name or secrets.token_hex(4)}",
        tls_context=mqtt.tls_context(),
        keepalive=KEEPALIVE_S,
        timeout=TIMEOUT_S,
        socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        **options,
    )
    made.pending_calls_threshold = 10_000
    return made


def explain(error: BaseException) -> Phrase:
    if isinstance(error, aiomqtt.MqttCodeError) and error.rc in _LOGIN_REFUSED:
        return phrase("it refused the login. Check `mqtt.username` and `mqtt.password`")
    if isinstance(error, HubError):
        return phrase_of(error)
    return phrase("{error}. Check that it runs, and `mqtt.host` and `mqtt.port`", error=error)


class MqttLink(Link):
    """Signals arrive on a connection of their own, so that a flood of them cannot push out a carer's answer."""

    def __init__(self, settings: Settings, name: str, receive: Receiver, will: str | None) -> None:
        super().__init__("the MQTT broker")
        self.address: Mqtt | None = None
        self._settings, self._client_name, self._will = settings, name, will
        self._client: aiomqtt.Client | None = None
        self._topics: set[str] = set()
        self._retained: dict[str, bytes] = {}
        self._unsent: dict[str, None] = {}
        self._announcements: dict[str, bytes] = {}
        self._work = asyncio.Event()
        if will:
            self.keep(will, "online")

        class Direct(asyncio.Queue[aiomqtt.Message]):
            """Hands each message straight over. aiomqtt's iterator would make a task for every one."""

            def put_nowait(self, item: aiomqtt.Message) -> None:
                receive(item.topic.value, item.payload, item.retain)

        self._queue_type = Direct

    @property
    def busy(self) -> bool:
        return bool(self._unsent)

    def listen_to(self, topics: Iterable[str]) -> None:
        self._topics = set(topics)
        self._work.set()

    def keep(self, topic: str, payload: Any) -> None:
        """Retain a payload, and send it again after every reconnection."""
        if self._retained.get(topic) != (encoded := encode(payload)):
            self._retained[topic], self._unsent[topic] = encoded, None
            self._work.set()

    def forget(self, *prefixes: str) -> None:
        """Stop sending the retained topics that start so."""
        self._retained = {topic: kept for topic, kept in self._retained.items() if not topic.startswith(prefixes)}

    def announce(self, topic: str, payload: Any) -> None:
        """Send once, unretained, as soon as the link is up. A later announcement replaces a waiting one."""
        self._announcements[topic] = encode(payload)
        self._work.set()

    def send_retained_again(self) -> None:
        self._unsent = dict.fromkeys(self._retained)
        self._work.set()

    async def publish(self, topic: str, payload: Any) -> None:
        if self._client is None:
            raise UnreachableError
        try:
            await self._client.publish(topic, encode(payload), qos=1)
        except aiomqtt.MqttError as error:
            raise UnreachableError from error

    async def _session(self) -> None:
        self.address = address = await find(self._settings)
        self.name = f"the MQTT broker at {address.host}:{address.port_in_use}"
        will = aiomqtt.Will(self._will, "offline", qos=1, retain=True) if self._will else None
        async with (
            client(address, self._client_name, will=will, queue_type=self._queue_type) as main,
            client(address, f"{self._client_name}-signals", queue_type=self._queue_type) as bulk,
        ):
            try:
                async with asyncio.TaskGroup() as tasks:
                    for each in (main, bulk):
                        tasks.create_task(_until_lost(each))
                    await self._serve(main, bulk)
            finally:
                self._client = None
                if self._will:
                    # The broker sends the will only after a crash.
                    with suppress(aiomqtt.MqttError):
                        await main.publish(self._will, "offline", qos=1, retain=True, timeout=1)

    async def _serve(self, main: aiomqtt.Client, bulk: aiomqtt.Client) -> None:
        subscribed: set[str] = set()
        self.send_retained_again()
        while True:
            await self._work.wait()
            self._work.clear()
            wanted = self._topics
            if wanted != subscribed:
                signals = {topic for topic in wanted | subscribed if topic.endswith("/signals")}
                await _resubscribe(main, subscribed - signals, wanted - signals, qos=1)
                await _resubscribe(bulk, subscribed & signals, wanted & signals, qos=0)
                subscribed = wanted
            topics, self._unsent = self._unsent, {}
            for topic in sorted(topics, key=lambda topic: topic == self._will):
                if topic in self._retained:
                    await main.publish(topic, self._retained[topic], qos=1, retain=True)
            while self._announcements:
                await main.publish(*self._announcements.popitem())
            if self._client is None:
                self._client = main
                self._established()

    def _explain(self, error: BaseException) -> Phrase:
        return explain(error)


async def _until_lost(connected: aiomqtt.Client) -> None:
    """Nothing is ever queued, so this only waits for the error that ends the connection."""
    await anext(connected.messages)


async def _resubscribe(connected: aiomqtt.Client, old: set[str], new: set[str], qos: int) -> None:
    if old - new:
        await connected.unsubscribe(sorted(old - new))
    added = sorted(new - old)
    for first in range(0, len(added), _TOPICS_AT_ONCE):
        await connected.subscribe([(topic, qos) for topic in added[first : first + _TOPICS_AT_ONCE]])
