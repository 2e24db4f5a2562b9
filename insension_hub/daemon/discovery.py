"""Each resident as a device in Home Assistant, by MQTT discovery."""

from importlib.metadata import version
from typing import Any, get_args

from insension_hub.care.alerts import FOREMOST
from insension_hub.messages import pushes
from insension_hub.messages.effects import PREFIX
from insension_hub.messages.wire import encode
from insension_hub.messages.words import COMMUNICATIONS, AlertAnswer, AlertKind, AlertStatus, State, word

BIRTH = "homeassistant/status"
PAUSE_FOR = "20m"


def availability_topic(hub_id: str) -> str:
    return f"{PREFIX}/_hub/{hub_id}"


def topic(resident: str) -> str:
    return f"homeassistant/device/insension_{resident}/config"


def device(resident: str, name: str, hub_id: str) -> dict[str, Any]:
    """No user's text goes into a template."""
    base = f"{PREFIX}/{resident}"

    def sensor(subtopic: str, field: str, icon: str, options: tuple[str, ...] = (), **more: Any) -> dict[str, Any]:
        value = f"value_json.{field} or 'none'" if options or field == "situation" else f"value_json.{field}"
        more |= {"device_class": "enum", "options": options} if options else {}
        return {
            "platform": "sensor",
            "state_topic": f"{base}/{subtopic}",
            "value_template": f"{{{{ {value} }}}}",
            "icon": f"mdi:{icon}",
            **more,
        }

    def event(subtopic: str, statuses: tuple[str, ...]) -> dict[str, Any]:
        template = "{{ dict(value_json, event_type=value_json.status) | to_json }}"
        return {
            "platform": "event",
            "state_topic": f"{base}/{subtopic}",
            "event_types": statuses,
            "value_template": template,
        }

    def button(answer: AlertAnswer) -> dict[str, Any]:
        press = encode({"alert": FOREMOST, "answer": answer, "by": "Home Assistant"}).decode()
        return {
            "platform": "button",
            "name": str(pushes.BUTTONS[answer]),
            "command_topic": f"{base}/feedback",
            "payload_press": press,
        }

    components = {
        "state": sensor("state", "state", "emoticon-outline", get_args(State), json_attributes_topic=f"{base}/state"),
        "valence": sensor("state", "valence", "swap-horizontal", state_class="measurement"),
        "arousal": sensor("state", "arousal", "pulse", state_class="measurement"),
        "communication": sensor("state", "communication", "message-outline", (*COMMUNICATIONS, "none")),
        "situation": sensor("state", "situation", "map-clock-outline"),
        "open_alert": sensor(
            "open_alert",
            "kind",
            "bell-outline",
            (*get_args(AlertKind), "none"),
            json_attributes_topic=f"{base}/open_alert",
        ),
        "pause": {
            "platform": "switch",
            "icon": "mdi:pause",
            "command_topic": f"{base}/pause",
            "payload_on": f'{{"for": "{PAUSE_FOR}", "by": "Home Assistant"}}',
            "payload_off": '{"for": 0, "by": "Home Assistant"}',
            "state_topic": f"{base}/state",
            "value_template": "{{ 'ON' if value_json.state == 'paused' else 'OFF' }}",
            "state_on": "ON",
            "state_off": "OFF",
        },
        "alert": event("alert", get_args(AlertStatus)),
        "response": event("command", ("started", "undone", "failed")),
        **{answer: button(answer) for answer in get_args(AlertAnswer)},
    }
    for key, component in components.items():
        component.setdefault("name", key.replace("_", " ").capitalize())
        component["unique_id"] = f"insension_{resident}_{key}"
        component["default_entity_id"] = f"{component['platform']}.{word(resident)}_{key}"
    return {
        "device": {
            "identifiers": [f"insension_{resident}"],
            "name": name,
            "manufacturer": "INSENSION Hub",
            "model": "Resident",
        },
        "origin": {"name": "INSENSION Hub", "sw_version": version("insension-hub")},
        "availability_topic": availability_topic(hub_id),
        "components": components,
    }
