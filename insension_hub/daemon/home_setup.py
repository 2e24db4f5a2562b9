"""What the page asks of Home Assistant: its inventory, a new user, and the warning that the hub is offline."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPMethod
from importlib.resources import files
from typing import TYPE_CHECKING

from insension_hub.errors import HubError
from insension_hub.messages.events import EntityState
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import word
from insension_hub.web.backend import OFFLINE_WARNING, OFFLINE_WARNING_ID, Choices, offline_warning_id

if TYPE_CHECKING:
    from insension_hub.daemon.home_assistant import HomeAssistantLink

ASK_AGAIN_S, PATIENCE_S, LONGEST_S = 30.0, 3.0, 40.0
_BLUEPRINT, _AUTOMATIONS = "insension/hub_offline.yaml", "config/automation/config/"

log = logging.getLogger(__name__)


class HomeSetup:
    def __init__(self, link: "HomeAssistantLink | None") -> None:
        self._link, self._choices, self._asked = link, Choices(), -ASK_AGAIN_S
        self._asking: asyncio.Task[None] | None = None

    async def choices(self, *, fresh: bool = False) -> Choices:
        """The last answer serves while a new one is fetched, and while Home Assistant is away."""
        is_due = time.monotonic() - self._asked > (PATIENCE_S if fresh else ASK_AGAIN_S)
        if self._link and self._link.up.is_set() and is_due and not self._asking:
            self._asking = asyncio.create_task(self._ask())
        if self._asking and (fresh or not self._choices.known):
            await asyncio.wait([self._asking], timeout=PATIENCE_S)
        return self._choices

    async def add_user(self, name: str, password: str) -> None:
        async with self._asking_of() as link:
            user = (await link.command("config/auth/create", name=name, group_ids=["system-users"]))["user"]["id"]
            try:
                login = {"user_id": user, "username": word(name), "password": password}
                await link.command("config/auth_provider/homeassistant/create", **login)
            except Exception:
                await link.command("config/auth/delete", user_id=user)
                raise
            await self._take_stock(link)

    async def install_offline_warning(self, phones: dict[str, str]) -> None:
        sensors = {phone: f"sensor.{word(resident)}_state" for phone, resident in phones.items()}
        blueprint = files(__package__).joinpath("hub_offline.yaml").read_text("utf-8")
        async with self._asking_of() as link:
            await self._take_stock(link)
            if sensor := next(filter(self._choices.lacks, sensors.values()), None):
                raise HubError(phrase("Home Assistant has no {sensor}. Set up its MQTT integration.", sensor=sensor))
            await link.command(
                "blueprint/save", domain="automation", path=_BLUEPRINT, yaml=blueprint, allow_override=True
            )
            wanted = {offline_warning_id(resident, phone): phone for phone, resident in phones.items()}
            for identity, phone in wanted.items():
                automation = {
                    "alias": f"{OFFLINE_WARNING} ({phone.removeprefix('notify.mobile_app_')})",
                    "use_blueprint": {"path": _BLUEPRINT, "input": {"state_sensor": sensors[phone], "notify": phone}},
                }
                await link.rest.request(_AUTOMATIONS + identity, method=HTTPMethod.POST, json=automation)
            known = (self._choices.entities[entity] for entity in self._choices.named("automation"))
            for identity in {str(each.attributes.get("id")) for each in known if each.state != "unavailable"}:
                if identity.startswith(OFFLINE_WARNING_ID) and identity not in wanted:
                    await link.rest.request(_AUTOMATIONS + identity, method=HTTPMethod.DELETE)
            await link.call("automation.reload", {})
            await self._take_stock(link)

    @asynccontextmanager
    async def _asking_of(self) -> AsyncIterator["HomeAssistantLink"]:
        if not (self._link and self._link.up.is_set()):
            raise HubError(phrase("Home Assistant is out of reach, so nothing was done. See Health."))
        try:
            async with asyncio.timeout(LONGEST_S):
                yield self._link
        except HubError:
            raise
        except Exception as error:
            log.debug("Home Assistant refused", exc_info=True)
            raise HubError(phrase("Home Assistant did not do it: {why}", why=str(error)[:200])) from None

    async def _ask(self) -> None:
        with suppress(HubError):
            async with self._asking_of() as link:
                await self._take_stock(link)
        self._asking = None

    async def _take_stock(self, link: "HomeAssistantLink") -> None:
        from insension_hub.daemon.home_assistant import actions

        states = await link.rest.request("states")
        entities = {
            each["entity_id"]: EntityState(each["entity_id"], each["state"], each["attributes"]) for each in states
        }
        self._choices = Choices(entities, await actions(link.rest), await link.command("config/auth/list"), known=True)
        self._asked = time.monotonic()
