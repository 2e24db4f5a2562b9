from typing import Annotated

import typer

from insension_hub.cli.common import OptionalConfig, find_settings, run_until_stopped, start_logging


def run(config: OptionalConfig = None, verbose: Annotated[bool, typer.Option(help="Log more.")] = False) -> None:
    """Run the hub until it is stopped."""
    import asyncio
    import logging
    import os

    from insension_hub.daemon import hub, mqtt
    from insension_hub.rules.settings import NEEDS_MOSQUITTO
    from insension_hub.web import access

    settings = find_settings(config)
    settings.rules_dir.mkdir(exist_ok=True)
    start_logging(verbose=verbose)
    os.umask(0o077)
    log = logging.getLogger(__name__)

    async def serve() -> None:
        async with hub.running(settings) as running:
            if running.page_port and not settings.supervisor:
                login = (
                    f"Log in as {access.FIRST_USER}, with the password in {settings.data_dir / access.PASSWORD_FILE}"
                )
                log.info(
                    "The page is at http://%s:%d/. %s",
                    settings.web.host,
                    running.page_port,
                    "" if settings.web.users else login,
                )
            if settings.embeds_broker:
                where = "as set" if settings.mqtt.password else f"in {settings.data_dir / mqtt.PASSWORD_FILE}"
                log.info(
                    "The embedded broker takes the user %s, with the password %s",
                    mqtt.address(settings).username,
                    where,
                )
            if settings.lacks_a_broker:
                log.error("%s", NEEDS_MOSQUITTO)
            if not settings.home_assistant:
                log.warning("No `home_assistant` is set, so alerts go out on MQTT only and reach no phone")
            await asyncio.Event().wait()

    run_until_stopped(serve())
    log.info("Stopped")
