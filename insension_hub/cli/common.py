"""What several commands share."""

import logging
import os
import signal
import sys
from collections.abc import Coroutine
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from insension_hub.errors import NO_CAMERA_EXTRA, HubError

if TYPE_CHECKING:
    from insension_hub.rules.resident import Rules
    from insension_hub.rules.settings import Settings

USUAL_CONFIG = Path("hub.yaml")
Config = Annotated[Path, typer.Option(help="The hub's settings, a file like config.example.yaml.", metavar="FILE")]
OptionalConfig = Annotated[
    Path | None, typer.Option("--config", help="The hub's settings, a file like config.example.yaml.", metavar="FILE")
]


def warn(text: str) -> None:
    print(text, file=sys.stderr)


def need_camera_extra() -> None:
    if not all(map(find_spec, ("ai_edge_litert", "av", "cv2"))):
        raise HubError(NO_CAMERA_EXTRA)


def find_settings(config: Path | None) -> "Settings":
    """The given file, or the add-on's options, or hub.yaml here, or the defaults."""
    from insension_hub.rules.settings import Settings, add_on_settings, load_settings

    root = Path(os.environ.get("INSENSION_ROOT", "/"))
    if config is None and (token := os.environ.get("SUPERVISOR_TOKEN")):
        return add_on_settings(token, root, os.environ.get("INSENSION_SUPERVISOR", "http://supervisor"))
    if config is None and (root / "data/options.json").exists():
        raise HubError(
            "This looks like an add-on, but SUPERVISOR_TOKEN is not set. Start it from Home Assistant, or give --config"
        )
    return load_settings(config or USUAL_CONFIG) if config or USUAL_CONFIG.exists() else Settings()


def good_rules(path: Path) -> dict[str, "Rules"]:
    from insension_hub.rules import folder

    if (found := folder.load(path)).errors:
        raise HubError("\n".join(found.messages))
    return found.rules


def find_resident(path: Path, name: str) -> tuple[str, "Rules"]:
    from insension_hub.rules import folder
    from insension_hub.rules.values import suggest

    found, resident = folder.load(path), name.lower()
    if resident not in found.rules:
        raise HubError(
            found.errors.get(resident) or f"{path}: there is no {resident}.yaml. {suggest(resident, found.rules)}"
        )
    return resident, found.rules[resident]


def start_logging(*, verbose: bool = False) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("insension_hub").setLevel(logging.DEBUG if verbose else logging.INFO)
    logging.getLogger("mqtt").setLevel(logging.CRITICAL)


def run_until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C and SIGTERM cancel the work, which then cleans up."""
    import asyncio

    from insension_hub.daemon.pacing import PacedLoop

    async def supervised() -> None:
        task = asyncio.ensure_future(work)
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, lambda: task.cancelling() or task.cancel())
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    try:
        with asyncio.Runner(loop_factory=PacedLoop) as runner:
            runner.run(supervised())
    except ExceptionGroup as group:
        raise (group.exceptions[0] if isinstance(group.exceptions[0], HubError) else group) from None
