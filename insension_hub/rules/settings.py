"""The hub-wide settings."""

import secrets
import ssl
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, Field, SecretStr

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase
from insension_hub.rules import document
from insension_hub.rules.values import AnyCase, Part, Text, Word

INGRESS_PROXY = "172.30.32.2"
NEEDS_MOSQUITTO = phrase(
    "Home Assistant cannot use the hub's embedded broker, since it is dropping that protocol. "
    "Install Mosquitto, and set `mqtt.host` to it"
)
Port = Annotated[int, Field(ge=0, le=65535)]


def _url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise ValueError("should be like http://homeassistant.local:8123")
    return url.rstrip("/").removesuffix("/api")


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone. Write it like Europe/Berlin") from None
    return name


class Mqtt(Part):
    """With no `host`, the hub starts its own broker on this machine's loopback address."""

    host: Text | None = None
    port: Port | None = None
    username: Text | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    @property
    def secure(self) -> bool:
        return bool(self.tls or self.ca_file or self.cert_file)

    def tls_context(self) -> ssl.SSLContext | None:
        if not self.secure:
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.cert_file:
                context.load_cert_chain(self.cert_file, self.key_file)
        except OSError as error:
            raise HubError(
                f"cannot read the TLS files ({error}). Check `ca_file`, `cert_file` and `key_file`"
            ) from None
        return context

    @property
    def port_in_use(self) -> int:
        return self.port if self.port is not None else 8883 if self.secure else 1883


class HomeAssistant(Part):
    url: Annotated[str, AfterValidator(_url)]
    token: SecretStr

    @property
    def websocket(self) -> str:
        """The Supervisor's proxy has it one level up."""
        return f"{self.url}/websocket" if self.url.endswith("/core") else f"{self.url}/api/websocket"


class Supervisor(Part):
    url: str
    token: SecretStr


class Login(Part):
    password: Annotated[SecretStr, Field(min_length=8)]
    manager: bool = False


class Web(Part):
    host: Text = "127.0.0.1"
    port: Port = 8099
    names: tuple[Text, ...] = ()
    users: dict[Text, Login] = Field(default_factory=dict)
    managers: tuple[Word, ...] = ()
    ingress_from: Text | None = None
    url: Text | None = None


class Settings(Part):
    mqtt: Mqtt = Field(default_factory=Mqtt)
    home_assistant: HomeAssistant | None = None
    web: Web = Field(default_factory=Web)
    rules_dir: Path = Path("rules")
    data_dir: Path = Path("data")
    time_zone: Annotated[str, AfterValidator(_zone)] | None = None
    language: Annotated[Literal["en", "de"], AnyCase] | None = None
    supervisor: Supervisor | None = None

    @property
    def embeds_broker(self) -> bool:
        return not (self.mqtt.host or self.supervisor)

    @property
    def lacks_a_broker(self) -> bool:
        return self.embeds_broker and self.home_assistant is not None


def generated_password(file: Path) -> SecretStr:
    """It is made on first use, and only its owner may read it."""
    if not (file.exists() and file.stat().st_size):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(18))
    return SecretStr(file.read_text().strip())


def add_on_settings(token: str, root: Path, url: str) -> Settings:
    """From the add-on's options. A broker entered there wins over the Supervisor's."""
    options = document.read(root / "data/options.json")
    given = {key: node for key, node in options.value.items() if node.value not in ("", "auto")}
    if isinstance(mqtt := given.get("mqtt"), document.Node) and isinstance(mqtt.value, dict):
        given["mqtt"] = replace(mqtt, value={key: node for key, node in mqtt.value.items() if node.value != ""})
    managers = given.pop("managers").plain() if "managers" in given else []
    web = Web(host="0.0.0.0", managers=tuple(managers), ingress_from=INGRESS_PROXY)
    (root / "config").mkdir(exist_ok=True)
    fixed = {
        "home_assistant": HomeAssistant(url=f"{url}/core", token=SecretStr(token)),
        "supervisor": Supervisor(url=url, token=SecretStr(token)),
        "web": web,
        "rules_dir": root / "config",
        "data_dir": root / "data",
    }
    return replace(options, value=given).validate(Settings).model_copy(update=fixed)


def load_settings(path: Path) -> Settings:
    """Read a settings file. Paths in it count from its own folder."""
    settings = document.read(path).validate(Settings)

    def anchored(part: Part) -> dict[str, object]:
        return {key: path.parent / value.expanduser() for key, value in part if isinstance(value, Path)}

    mqtt = settings.mqtt.model_copy(update=anchored(settings.mqtt))
    return settings.model_copy(update={**anchored(settings), "mqtt": mqtt})
