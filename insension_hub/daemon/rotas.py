"""Reading carers' calendars and schedules from Home Assistant, a week ahead, so that its absence changes nothing."""

import asyncio
import logging
import time
from datetime import UTC, date, datetime, timedelta, tzinfo
from http import HTTPMethod
from typing import TYPE_CHECKING, Any

from insension_hub.daemon.driver import Driver
from insension_hub.messages.events import RotaRead, Shift
from insension_hub.messages.words import seconds, timestamp

if TYPE_CHECKING:
    from insension_hub.daemon.home_assistant import HomeAssistantLink

READ_EVERY_S, PATIENCE_S = 60, 15
DAYS = range(-1, 9)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

log = logging.getLogger(__name__)


async def follow(link: "HomeAssistantLink", driver: Driver) -> None:
    read_at: dict[str, float] = {}
    while True:
        await link.up.wait()
        for entity in {carer.rota for rules in driver.rules.values() for carer in rules.carers if carer.rota}:
            if time.monotonic() - read_at.get(entity, -READ_EVERY_S) >= READ_EVERY_S:
                read_at[entity] = time.monotonic()
                await _read(link, driver, entity)
        await asyncio.sleep(1)


async def _read(link: "HomeAssistantLink", driver: Driver, entity: str) -> None:
    zone = driver.locale.zone
    today = datetime.fromtimestamp(driver.clock.wall(), zone).date()
    read = _calendar if entity.startswith("calendar.") else _schedule
    try:
        async with asyncio.timeout(PATIENCE_S):
            shifts = await read(link, entity, [today + timedelta(number) for number in DAYS], zone)
    except Exception:
        log.debug("Could not read %s", entity, exc_info=True)
        return
    driver.tell_all(RotaRead(entity, tuple(shifts)))


async def _calendar(link: "HomeAssistantLink", entity: str, days: list[date], zone: tzinfo | None) -> list[Shift]:
    def moment(written: dict[str, str]) -> float:
        return timestamp(datetime.fromisoformat(written.get("dateTime") or written["date"]), zone)

    start, end = (datetime.fromtimestamp(_at(day, 0, zone), UTC).isoformat() for day in (days[0], days[-1]))
    events = await link.rest.request(f"calendars/{entity}", params={"start": start, "end": end})
    return [Shift(moment(event["start"]), moment(event["end"]), event.get("summary") or "") for event in events]


async def _schedule(link: "HomeAssistantLink", entity: str, days: list[date], zone: tzinfo | None) -> list[Shift]:
    path = "services/schedule/get_schedule?return_response"
    reply = await link.rest.request(path, method=HTTPMethod.POST, json={"entity_id": entity})
    week: dict[str, list[dict[str, Any]]] = reply["service_response"][entity]
    return [
        Shift(_at(day, _seconds_of(block["from"]), zone), _at(day, _seconds_of(block["to"]), zone))
        for day in days
        for block in week.get(_WEEKDAYS[day.weekday()], ())
    ]


def _seconds_of(clock: str) -> float:
    """The end of the day comes as 23:59:59.999999."""
    whole, _, fraction = clock.partition(".")
    return seconds(whole) + bool(fraction)


def _at(day: date, after_midnight: float, zone: tzinfo | None) -> float:
    return timestamp(datetime.combine(day, datetime.min.time()) + timedelta(seconds=after_midnight), zone)
