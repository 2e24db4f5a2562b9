"""Export, removal, erasure and diagnostics."""

import asyncio
import tempfile

from aiohttp import web
from msgspec import json

from insension_hub.errors import HubError
from insension_hub.messages.events import Journalled
from insension_hub.messages.journal import Exported
from insension_hub.messages.phrases import phrase
from insension_hub.messages.words import word
from insension_hub.storage import diagnostics as report
from insension_hub.storage import portability
from insension_hub.web.request import PageRequest


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


async def show(request: PageRequest) -> web.Response:
    return request.page("data", resident=request.resident)


async def export(request: PageRequest) -> web.Response:
    settings, resident = request.backend.settings, request.resident.id
    request.tell(Journalled(Exported(by=request.author)))
    file = tempfile.TemporaryFile(dir=settings.data_dir)  # noqa: SIM115 - the response closes it
    await asyncio.to_thread(portability.export, settings.data_dir, settings.rules_dir, resident, file)
    file.seek(0)
    return web.Response(body=file, content_type="application/zip", headers=_attachment(f"{resident}.zip"))


async def erase(request: PageRequest) -> web.Response:
    if word(request["name"]) != word(request.resident.rules.name):
        raise HubError(phrase("The name does not match, so nothing was erased."))
    waiting = await request.backend.see_off(request.resident.id, erase=True)
    return request.go("", done=None if waiting else "erased")


async def remove(request: PageRequest) -> web.Response:
    waiting = await request.backend.see_off(request.resident.id, erase=False)
    return request.go("", done=None if waiting else "removed")


async def diagnostics(request: PageRequest) -> web.Response:
    found = await asyncio.to_thread(report.report, request.backend.settings)
    found["links"] = {str(link.name): link.up for link in request.backend.links()}
    return web.Response(
        body=json.format(json.encode(found)), content_type="application/json", headers=_attachment("diagnostics.json")
    )
