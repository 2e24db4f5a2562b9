"""A stand-in for the Supervisor's proxy to Core. Like the real one, it passes a reply on only once it has all of it."""

import asyncio
import contextlib

import aiohttp
from aiohttp import web

from tests.rig.servers import free_port

TOKEN = "supervisor-token"


class BufferingSupervisor:
    def __init__(self, home):
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.unanswered = 0
        """The requests that it is still buffering."""

    @property
    def settings(self):
        return self.home.settings | {"home_assistant": {"url": f"{self.url}/core", "token": TOKEN}}

    @contextlib.asynccontextmanager
    async def running(self):
        runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self.port).start()
        try:
            yield self
        finally:
            await runner.cleanup()

    async def _handle(self, request):
        if request.path == "/core/websocket":
            return await self._websocket(request)
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.Response(status=401)
        if not request.path.startswith("/core/api/"):
            return web.Response(status=404)
        url = self.home.url + request.path_qs.removeprefix("/core")
        headers = {"Authorization": f"Bearer {self.home.token}"}
        self.unanswered += 1
        try:
            async with self.home.http.request(request.method, url, data=await request.read(), headers=headers) as reply:
                return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)
        except aiohttp.ClientError:
            return web.Response(status=502)
        finally:
            self.unanswered -= 1

    async def _websocket(self, request):
        async def pass_on(source, target):
            async for message in source:
                await target.send_str(message.data.replace(TOKEN, self.home.token))
            await target.close()

        near = web.WebSocketResponse()
        await near.prepare(request)
        with contextlib.suppress(aiohttp.ClientError):
            async with self.home.http.ws_connect(f"{self.home.url}/api/websocket") as far:
                await asyncio.gather(pass_on(near, far), pass_on(far, near))
        return near
