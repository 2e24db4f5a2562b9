"""Which of her responses a person's change to a device is most like."""

from insension_hub.cases import settings
from insension_hub.room import devices
from insension_hub.room.holds import DeviceChanged
from insension_hub.rules.resident import Rules
from insension_hub.rules.responses import Response


def likeness(rules: Rules, change: DeviceChanged, just_tried: str | None) -> tuple[str | None, float | None]:
    """The response's name, and the setting that the person chose."""
    for name, response in rules.responses.items():
        if (call := response.call) and _resembles(response, change, just_tried=name == just_tried):
            return name, settings.reported(call, change.new.settings)
    return None, None


def _resembles(response: Response, change: DeviceChanged, *, just_tried: bool) -> bool:
    """Whether a change goes the way that the response would have taken the device, or adjusts one just tried."""
    call, old, new = response.call, change.old, change.new
    if call is None or old is None or call.entity != new.entity:
        return False
    wanted = devices.target((call,)).get("state")
    if wanted and new.settings.get("state") not in wanted:
        return False
    aim, was, now = settings.written(call), settings.reported(call, old.settings), settings.reported(call, new.settings)
    if just_tried or aim is None or was is None or now is None:
        return True
    return (now - was) * (aim - was) > 0 or abs(aim - was) <= abs(aim) * 0.05
