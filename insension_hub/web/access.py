"""Who is asking, and what they may see.

Behind ingress the Supervisor names the user, and is believed only from its own address. Elsewhere there is a login.
"""

import asyncio
import hmac
import ipaddress
import time
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import date, datetime

from aiohttp import web

from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import DAY, word
from insension_hub.rules.parts import Carer
from insension_hub.rules.resident import Rules
from insension_hub.rules.settings import Login, generated_password
from insension_hub.web import passwords
from insension_hub.web.backend import Backend
from insension_hub.web.passwords import MadeLogin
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
    today: date
    is_local: bool = False
    """Their login is the hub's own."""
    goes_by_name: bool = False
    """It is in the settings file, where a manager wrote it under their name as a carer."""
    is_administrator: bool = False

    def carer_in(self, rules: Rules) -> Carer | None:
        listed = ((carer, carer.user or (carer.name if self.goes_by_name else "")) for carer in rules.carers)
        return next((c for c, login in listed if word(login) in self.logins and not c.has_left(self.today)), None)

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
        self.made = passwords.load(backend.settings.data_dir)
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
        login = next((each for each in (*self._logins, *self.made) if each.encode().hex() == name), None)
        if login is None or not _same(signature, self._sign(signed, self._key(login))) or time.time() >= int(expires):
            return None
        manager, token = (self._logins.get(login) or self.made[login]).manager, self._sign("form", signature)
        return User(login, frozenset({login}), manager, token, self._today, True, goes_by_name=login in self._logins)

    async def log_in(self, name: str, password: str) -> str | None:
        """The cookie for a right login."""
        name = word(name) if word(name) in (*self._logins, *self.made) else ""
        wrong = self._wrong[name]
        if len(wrong) == WRONG_LOGINS_A_MINUTE and time.monotonic() - wrong[0] < 60:
            raise RefusedError(429, phrase("Too many wrong logins. Wait a minute."))
        wrong.append(tried_at := time.monotonic())
        key = name and self._key(name)
        if name and name not in self._logins:
            password = await asyncio.to_thread(passwords.hashed, password, self.made[name].salt)
        if not (name and _same(password, key)):
            return None
        self._wrong[name] = deque((at for at in wrong if at != tried_at), WRONG_LOGINS_A_MINUTE)
        signed = f"{int(time.time() + SESSION_S)}.{name.encode().hex()}"
        return f"{signed}.{self._sign(signed, key)}"

    @property
    def in_the_settings(self) -> dict[str, bool]:
        """Those logins, and whether each is a manager's."""
        return {name: login.manager for name, login in self._logins.items()}

    def keep(self, made: dict[str, MadeLogin]) -> None:
        passwords.save(self._backend.settings.data_dir, made)
        self.made = made

    @property
    def _today(self) -> date:
        return datetime.fromtimestamp(self._backend.wall(), self._backend.locale.zone).date()

    def _key(self, name: str) -> str:
        """Cookies are signed with it, so a new password ends every session."""
        return self._logins[name].password.get_secret_value() if name in self._logins else self.made[name].hashed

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
        return User(name, logins, manager, self._sign("form", identity), self._today, is_administrator=bool(admin))

    def _sign(self, *parts: str) -> str:
        return hmac.new(self._secret, "\n".join(("page", *parts)).encode(errors="replace"), "sha256").hexdigest()


DOOR = web.AppKey("door", Doorkeeper)


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))


def submitted_by(user: User, token: object) -> bool:
    return _same(str(token), user.token)
