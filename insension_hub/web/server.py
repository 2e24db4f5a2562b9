"""The routes, and the checks that every request passes."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal

from aiohttp import web

from insension_hub.errors import HubError
from insension_hub.messages.phrases import phrase, phrase_of
from insension_hub.web import (
    access,
    data,
    editing,
    guide,
    handover,
    health,
    live,
    logins,
    meanings,
    passport,
    report,
    rota,
    settings,
    sounds,
    teaching,
    timeline,
)
from insension_hub.web.access import Doorkeeper
from insension_hub.web.backend import Backend
from insension_hub.web.refusals import OUT_OF_DATE, RefusedError
from insension_hub.web.request import PageRequest, View


async def _log_out(request: PageRequest) -> web.Response:
    response = request.go("")
    response.del_cookie(access.COOKIE)
    return response


Who = Literal["reader", "carer", "manager"]
LARGEST_FORM = 256 * 1024
ROUTES: tuple[tuple[str, str, View, Who], ...] = (
    ("GET", "", live.everyone, "reader"),
    ("GET", "now", live.now, "reader"),
    ("GET", "urgent", live.urgent, "reader"),
    ("POST", "act", live.act, "carer"),
    ("GET", "teach", teaching.teach, "reader"),
    ("POST", "teach", teaching.label, "carer"),
    ("GET", "sounds", sounds.show, "reader"),
    ("POST", "sounds", sounds.name_group, "carer"),
    ("POST", "recording", sounds.teach_recording, "carer"),
    ("GET", "diary", report.diary, "reader"),
    ("POST", "diary", report.note, "carer"),
    ("GET", "report", report.show, "reader"),
    ("GET", "her_day", report.her_day, "reader"),
    ("GET", "answer_times", report.answer_times, "manager"),
    ("GET", "meanings", meanings.show, "reader"),
    ("POST", "meanings", meanings.teach_file, "carer"),
    ("POST", "propose", meanings.accept, "manager"),
    ("POST", "logout", _log_out, "reader"),
    ("GET", "timeline", timeline.day, "reader"),
    ("GET", "trends", timeline.trends, "reader"),
    ("GET", "passport", passport.show, "reader"),
    ("GET", "print", passport.printable, "reader"),
    ("GET", "handover", handover.shift, "reader"),
    ("GET", "health", health.show, "reader"),
    ("GET", "rota", rota.show, "reader"),
    ("POST", "rota", rota.on_shift, "carer"),
    ("GET", "add", passport.ask_name, "manager"),
    ("POST", "add", passport.add, "manager"),
    ("GET", "setup", guide.show, "manager"),
    ("POST", "setup", guide.take_step, "manager"),
    ("POST", "picture", guide.picture, "manager"),
    ("GET", "edit", editing.edit, "manager"),
    ("POST", "edit", editing.save, "manager"),
    ("GET", "settings", settings.show, "manager"),
    ("GET", "mend", settings.mend, "manager"),
    ("POST", "move", settings.move_up, "manager"),
    ("GET", "changes", settings.changes, "manager"),
    ("POST", "changes", settings.take_back, "manager"),
    ("GET", "logins", logins.show, "manager"),
    ("POST", "logins", logins.change, "manager"),
    ("GET", "data", data.show, "manager"),
    ("POST", "export", data.export, "manager"),
    ("POST", "remove", data.remove, "manager"),
    ("POST", "erase", data.erase, "manager"),
    ("POST", "diagnostics", data.diagnostics, "manager"),
)
_WRITE_RULES = ("add", "setup", "edit", "move", "changes", "logins", "propose")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def application(backend: Backend, secret: str) -> web.Application:
    door, writing = Doorkeeper(backend, secret), asyncio.Lock()

    async def alive(_: web.Request) -> web.Response:
        """For the Supervisor's watchdog."""
        why_not = backend.why_not_alive()
        return web.Response(status=503 if why_not else 200, text=why_not or "alive")

    async def secure(http: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)
        response.headers["Cache-Control"] = "no-cache" if http.path.startswith("/static/") else "no-store"

    app = web.Application(client_max_size=LARGEST_FORM)
    app[access.DOOR] = door
    guide.prepare(app)
    app.on_response_prepare.append(secure)
    app.router.add_get("/alive", alive)
    app.router.add_static("/static", Path(__file__).with_name("static"))
    app.router.add_route("*", "/login", _login(backend, door))
    for method, path, view, who in ROUTES:
        in_turn = _one_at_a_time(view, writing) if method == "POST" and path in _WRITE_RULES else view
        app.router.add_route(method, f"/{path}", _guarded(backend, door, in_turn, who))
    return app


def _one_at_a_time(view: View, lock: asyncio.Lock) -> View:
    async def in_turn(request: PageRequest) -> web.StreamResponse:
        async with lock:
            return await view(request)

    return in_turn


def _guarded(backend: Backend, door: Doorkeeper, view: View, who: Who) -> _Handler:
    async def handle(http: web.Request) -> web.StreamResponse:
        request = PageRequest(http, backend, None, await http.post())
        try:
            if not door.through_ingress(http):
                _refuse_strangers(door, http)
            request.user = user = await door.identify(http)
            if user is None and not door.through_ingress(http):
                return request.page("login", 401, wrong=False)
            if user is None or not (user.manager or request.resident_ids):
                raise RefusedError(403, phrase("You are not listed as a carer. Ask a manager to add you."))
            if who == "manager" and not user.manager:
                raise RefusedError(403, phrase("Only a manager may do this."))
            if who == "carer" and not user.cares_for(request.resident.rules):
                raise RefusedError(403, phrase("You may read these pages, and not change anything."))
            if http.method == "POST" and not access.submitted_by(
                user, request.form.get("token", http.headers.get("X-Token"))
            ):
                raise RefusedError(403, OUT_OF_DATE)
            return await view(request)
        except HubError as error:
            return _problem(request, error)

    return handle


def _problem(request: PageRequest, error: HubError) -> web.Response:
    return request.page("problem", error.status if isinstance(error, RefusedError) else 400, text=phrase_of(error))


def _refuse_strangers(door: Doorkeeper, http: web.Request) -> None:
    if not door.expects(http):
        raise RefusedError(403, phrase("The page is not served under this address. Add it to `web.names`."))
    if http.method == "POST" and http.headers.get("Sec-Fetch-Site") == "cross-site":
        raise RefusedError(403, OUT_OF_DATE)


def _login(backend: Backend, door: Doorkeeper) -> _Handler:
    async def handle(http: web.Request) -> web.StreamResponse:
        """`key` is the first user's password in a link, which the demo prints."""
        request = PageRequest(http, backend, None, await http.post())
        name, password = (
            (access.FIRST_USER, request["key"])
            if request["key"]
            else (request["name"], str(request.form.get("password", "")))
        )
        try:
            _refuse_strangers(door, http)
            cookie = await door.log_in(name, password) if name else None
        except HubError as error:
            return _problem(request, error)
        if cookie is None:
            return request.page("login", 401, wrong=bool(name))
        response = request.go("")
        response.set_cookie(access.COOKIE, cookie, max_age=int(access.SESSION_S), httponly=True, samesite="Lax")
        return response

    return handle
