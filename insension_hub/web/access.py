"""Who is asking, and what they may see.

Behind ingress the Supervisor names the user, and is believed only from its own address. Elsewhere there is a login.
"""

import hmac
import ipaddress
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from aiohttp import web

from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import DAY, word
from insension_hub.rules.parts import Carer
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import Login, generated_password
from insension_hub.web.backend import Backend
from insension_hub.web.refusals import RefusedError

COOKIE = "insension"
PASSWORD_FILE = "page-password"
FIRST_USER = "manager"
SESSION_S = 30 * DAY
WRONG_LOGINS_A_MINUTE = 10


@dataclass(frozen=True)
class User:
    name: str
    logins: frozenset[str]
    """Their id and user name. Anyone may choose a display name, so that gives no access."""
    manager: bool
    token: str
    """Forms carry it, so that no other site can submit them."""
    is_local: bool = False
    """They have a login of the hub's own, which a manager made under their name as a carer."""

    def carer_in(self, rules: Rules) -> Carer | None:
        listed = ((carer, carer.user or (carer.name if self.is_local else "")) for carer in rules.carers)
        return next((carer for carer, login in listed if word(login) in self.logins), None)

    def cares_for(self, rules: Rules) -> bool:
        return self.manager or self.carer_in(rules) is not None

    def may_read(self, rules: Rules) -> bool:
        return self.cares_for(rules) or not self.logins.isdisjoint(rules.readers)

    def author(self, rules: Rules) -> str:
        return carer.name if (carer := self.carer_in(rules)) else self.name


class Doorkeeper:
    def __init__(self, backend: Backend, secret: str) -> None:
        self._backend, self._secret, self._settings = backend, secret.encode(), backend.settings.web
        self._logins = {word(name): login for name, login in self._settings.users.items()}
        if not (any(login.manager for login in self._logins.values()) or backend.settings.supervisor):
            password = generated_password(backend.settings.data_dir / PASSWORD_FILE)
            self._logins.setdefault(FIRST_USER, Login(password=password, manager=True))
        self._wrong: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=WRONG_LOGINS_A_MINUTE))

    def through_ingress(self, request: web.Request) -> bool:
        return self._settings.ingress_from is not None and request.remote == self._settings.ingress_from

    def expects(self, request: web.Request) -> bool:
        """A name that is not ours may be another site's, pointed at this address."""
        if self._backend.settings.supervisor:
            return False
        try:
            host = request.url.host or ""
            return host in ("localhost", self._settings.host, *self._settings.names) or bool(ipaddress.ip_address(host))
        except ValueError:
            return False

    async def identify(self, request: web.Request) -> User | None:
        if self.through_ingress(request):
            return await self._ingress_user(request)
        signed, _, signature = request.cookies.get(COOKIE, "").rpartition(".")
        expires, _, name = signed.partition(".")
        login = next((item for item in self._logins.items() if item[0].encode().hex() == name), None)
        if login is None or not _same(signature, self._sign(signed, login[1].password.get_secret_value())):
            return None
        return (
            User(login[0], frozenset({login[0]}), login[1].manager, self._sign("form", signature), is_local=True)
            if time.time() < int(expires)
            else None
        )

    def log_in(self, name: str, password: str) -> str | None:
        """The cookie for a right login."""
        login = self._logins.get(word(name))
        wrong = self._wrong[word(name) if login else ""]
        if len(wrong) == WRONG_LOGINS_A_MINUTE and time.monotonic() - wrong[0] < 60:
            raise RefusedError(429, phrase("Too many wrong logins. Wait a minute."))
        if login is None or not _same(password, login.password.get_secret_value()):
            wrong.append(time.monotonic())
            return None
        signed = f"{int(time.time() + SESSION_S)}.{word(name).encode().hex()}"
        return f"{signed}.{self._sign(signed, password)}"

    async def _ingress_user(self, request: web.Request) -> User | None:
        identity, login, shown = (
            request.headers.get(f"X-Remote-User-{part}", "") for part in ("Id", "Name", "Display-Name")
        )
        if not identity:
            return None
        logins = frozenset(map(word, filter(None, (identity, login))))
        known = next((user for user in (await self._backend.choices()).users if user["id"] == identity), {})
        admin = known.get("is_owner") or "system-admin" in known.get("group_ids", ())
        manager = bool(admin) or not logins.isdisjoint(self._settings.managers)
        name = "".join(filter(str.isprintable, shown or login or identity))
        return User(name, logins, manager, self._sign("form", identity))

    def _sign(self, *parts: str) -> str:
        return hmac.new(self._secret, "\n".join(("page", *parts)).encode(errors="replace"), "sha256").hexdigest()


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))


def submitted_by(user: User, token: object) -> bool:
    return _same(str(token), user.token)
