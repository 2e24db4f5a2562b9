"""Cameras on loopback: mediamtx for RTSP, and a web camera with MJPEG and stills."""

import asyncio
import contextlib
import itertools
import json
import shutil
import subprocess
import sys

import cv2
from aiohttp import web

from tests.rig import sender
from tests.rig.servers import Process, free_port, need, until

USERNAME, PASSWORD = "mum", "s3cret#Tulip"


class RtspCamera(Process):
    """It shows a smile to a reader with the password. Over TLS, it signs its own certificate."""

    def __init__(self, folder, *, sound=False):
        need(program := shutil.which("mediamtx"), "needs mediamtx from conda-forge")
        super().__init__(folder, "mediamtx", program, folder / "mediamtx.yml")
        self.port, self.tls_port, self.cry_switch = free_port(), free_port(), folder / "cry"
        self.address = f"rtsp://127.0.0.1:{self.port}/bed"
        self.url = self.address.replace("//", f"//{USERNAME}:{PASSWORD}@")
        self.tls_address = f"rtsps://127.0.0.1:{self.tls_port}/bed"
        self.sender = Process(folder, "sender", sys.executable, "-m", "tests.rig.sender", self.address)
        if sound:
            self.fit_a_microphone()
        key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
        sign = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=camera"
        subprocess.run([*sign.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        settings = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspsAddress": f"127.0.0.1:{self.tls_port}",
            "rtspTransports": ["tcp"],
            "rtspEncryption": "optional",
            "rtspServerKey": key,
            "rtspServerCert": certificate,
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": USERNAME, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"bed": {}},
        }
        off = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False)
        (folder / "mediamtx.yml").write_text(json.dumps(settings | off))

    def fit_a_microphone(self):
        """It works from the sender's next start."""
        self.sender.argv += (self.cry_switch,)

    @contextlib.asynccontextmanager
    async def running(self):
        self.spawn()
        self.sender.spawn()
        try:
            await until(lambda: "is publishing" in self.log, 60)
            yield self
        finally:
            await self.sender.stop(kill=True)
            await self.stop(kill=True)


class WebCamera:
    """It shows a smile as `/still.jpg`, as `/multipart` MJPEG, and as `/bare` JPEGs one after another."""

    def __init__(self, pictures_a_second=4):
        self.port, self.is_dead, self._gap = free_port(), False, 1 / pictures_a_second
        self.url, self.sent = f"http://127.0.0.1:{self.port}", 0
        self._jpegs = itertools.cycle(cv2.imencode(".jpg", frame[..., ::-1])[1].tobytes() for frame in sender.smile())

    @contextlib.asynccontextmanager
    async def running(self):
        runner = web.ServerRunner(web.Server(self._serve), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self.port).start()
        try:
            yield self
        finally:
            await runner.cleanup()

    async def _serve(self, request):
        if self.is_dead:
            return web.Response(status=503)
        if request.path == "/still.jpg":
            return web.Response(body=next(self._jpegs), content_type="image/jpeg")
        multipart = request.path == "/multipart"
        kind = "multipart/x-mixed-replace;boundary=frame" if multipart else "video/x-motion-jpeg"
        reply = web.StreamResponse(headers={"Content-Type": kind})
        await reply.prepare(request)
        with contextlib.suppress(ConnectionError):
            for jpeg in self._jpegs:
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                await reply.write(head + jpeg + b"\r\n" if multipart else jpeg)
                self.sent += 1
                await asyncio.sleep(self._gap)
        return reply


async def add_to_home_assistant(home, name, **form):
    """Through the dialogue of Generic Camera. It returns the entity."""
    flow = await home.api("config/config_entries/flow", {"handler": "generic"})
    path = f"config/config_entries/flow/{flow['flow_id']}"
    advanced = {"framerate": 2, "verify_ssl": True, "rtsp_transport": "tcp"}
    preview = await home.api(path, form | {"advanced": advanced})
    assert preview["step_id"] == "user_confirm", preview
    entry = (await home.api(path, {"confirmed_ok": True}))["result"]["entry_id"]

    async def registered():
        return [each for each in await home.command("config/entity_registry/list") if each["config_entry_id"] == entry]

    [added], entity = await until(registered), f"camera.{name}"
    await home.command("config/entity_registry/update", entity_id=added["entity_id"], new_entity_id=entity)
    await home.wait_for(entity)
    return entity
