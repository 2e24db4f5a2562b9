"""Running as an add-on: the broker and the page's address come from the Supervisor."""

import asyncio
from contextlib import suppress

import aiohttp

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.retry import Backoff
from insension_hub.rules.settings import Mqtt, Supervisor

NO_BROKER = phrase(
    "Home Assistant has no MQTT broker to offer. Install and start the Mosquitto broker add-on, "
    "or enter your own broker in this add-on's Configuration"
)


async def _get(supervisor: Supervisor, path: str) -> dict[str, object] | None:
    headers = {"Authorization": f"Bearer {supervisor.token.get_secret_value()}"}
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(10), headers=headers) as session,
        session.get(f"{supervisor.url}/{path}") as reply,
    ):
        return dict((await reply.json())["data"]) if reply.ok else None


async def broker(supervisor: Supervisor) -> Mqtt:
    """It is asked before every connection, since a broker add-on may announce itself at any time."""
    if not (found := await _get(supervisor, "services/mqtt")):
        raise HubError(NO_BROKER)
    return Mqtt.model_validate(
        {"tls": found.get("ssl"), **{key: found.get(key) for key in ("host", "port", "username", "password")}}
    )


async def page_path(supervisor: Supervisor) -> str:
    """Where a tap on a push should lead. The slug depends on the repository, so it has to be asked for."""
    backoff = Backoff(1, 5)
    while True:
        with suppress(aiohttp.ClientError, TimeoutError):
            if found := await _get(supervisor, "addons/self/info"):
                return f"/app/{found['slug']}"
        await asyncio.sleep(backoff.failed())
