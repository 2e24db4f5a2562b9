"""Pushes in the form that the companion apps need, and the answers that come back.

Only a button's `action` text returns from both Android and iOS, so it carries everything, with a signature as nonce.
"""

import hmac
from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote

from insension_hub.messages import pushes
from insension_hub.messages.effects import Clear, Push
from insension_hub.messages.events import AlertAnswered, Locale
from insension_hub.messages.phrases import phrase, say
from insension_hub.messages.words import AlertKind

_MARK = "INSENSION"
_LONGEST_TAG = 64
"""Apple refuses a push with a longer one."""
_CHANNELS: dict[AlertKind, str] = {"urgent": "alarm_stream", "fault": "INSENSION faults"}
"""An Android channel keeps the importance that it was first given, so each severity has its own."""

_AT_ONCE = {"priority": "high", "ttl": 0}
"""Without these, Android may hold a push until the screen wakes."""

Action = tuple[str, dict[str, Any]]


class Phones:
    def __init__(self, secret: str, locale: Callable[[], Locale], url: str | None = None) -> None:
        self._secret, self._locale = secret.encode(), locale
        self.page = url and f"{url.rstrip('/')}/now?r={{resident}}"
        """What a tap on a push opens."""

    def action(self, resident: str, effect: Push | Clear) -> Action | None:
        """The Home Assistant action that shows or clears an alert, if there is one."""
        tag = f"insension-{effect.alert}" + f"-{effect.showing}" * bool(effect.showing)
        if len(tag.encode()) > _LONGEST_TAG:
            tag = f"insension-{self._sign(tag)}"
        if isinstance(effect, Clear):
            if not effect.action:
                return "persistent_notification.dismiss", {"notification_id": tag}
            is_phone = effect.action.startswith("notify.mobile_app_")
            clear = {"message": "clear_notification", "data": {"tag": tag, **_AT_ONCE}}
            return (effect.action, clear) if is_phone else None
        text = {"title": effect.title, "message": effect.message}
        if not effect.action:
            plain = "".join("\\" + c if c in "\\`*_[]<>!#" else c for c in effect.message)
            return "persistent_notification.create", {**text, "message": plain, "notification_id": tag}
        if effect.action.startswith("script."):
            variables = {**text, "kind": effect.kind, "resident": resident, "alert": effect.alert}
            return "script.turn_on", {"entity_id": effect.action, "variables": variables}
        if effect.raised_at:  # A push may come late.
            raised = datetime.fromtimestamp(effect.raised_at, self._locale().zone).strftime("%H:%M")
            text["message"] += " " + say(phrase("Raised at {time}.", time=raised), self._locale().language)
        return effect.action, {**text, "data": {"tag": tag, **self._delivery(resident, effect)}}

    def spoken(self, push: Push) -> dict[str, Any]:
        """For Android alone. An iPhone would show the word "TTS"."""
        return {"message": "TTS", "data": {"tts_text": push.message, "media_stream": "alarm_stream_max", **_AT_ONCE}}

    def answer(self, action: str, reply: str) -> tuple[str, AlertAnswered] | None:
        """The resident and the answer behind a button, if it is one that this hub offered."""
        signed, _, signature = action.rpartition(":")
        if not signed.startswith(_MARK) or not hmac.compare_digest(signature.encode(), self._sign(signed).encode()):
            return None
        parts: list[Any] = signed.split(":")
        _, answer, resident, alert, carer, *shown = parts
        return resident, AlertAnswered(alert, answer, unquote(carer), reply[:100].strip(), next(iter(shown), None))

    def _delivery(self, resident: str, push: Push) -> dict[str, Any]:
        buttons = []
        for answer in push.answers:
            signed = f"{_MARK}:{answer}:{resident}:{push.alert}:{quote(push.carer, safe='')}:{push.kind}"
            buttons.append(
                {
                    "action": f"{signed}:{self._sign(signed)}",
                    "title": say(pushes.BUTTONS[answer], self._locale().language),
                }
            )
        data: dict[str, Any] = {
            "actions": buttons,
            "group": f"insension-{resident}",
            "channel": _CHANNELS.get("urgent" if push.loud else push.kind, "INSENSION alerts"),
            "importance": "default" if push.kind == "fault" and not push.loud else "high",
            **_AT_ONCE,
            "push": {"interruption-level": "active" if push.kind == "fault" else "time-sensitive"},
        }
        if self.page:
            data |= dict.fromkeys(("url", "clickAction"), self.page.replace("{resident}", resident))
        if push.loud or push.kind == "urgent":
            sound = {"name": "default", "critical": 1, "volume": 1.0}
            data |= {"sticky": True, "push": {"interruption-level": "critical", "sound": sound}}
        return data

    def _sign(self, text: str) -> str:
        return hmac.new(self._secret, text.encode(errors="replace"), "sha256").hexdigest()[:20]
