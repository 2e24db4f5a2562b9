from datetime import datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from insension_hub.cli.common import OptionalConfig, warn
from insension_hub.errors import HubError


def check(
    rules: Annotated[Path | None, typer.Option(help="The folder of rules. [default: rules]", metavar="DIR")] = None,
    config: OptionalConfig = None,
    listen: Annotated[float, typer.Option(help="With --config: seconds to listen for signs.", min=0)] = 3,
) -> None:
    """Check the rules and, with --config, the broker, entities, phones and signs."""
    from insension_hub.rules import advice, folder
    from insension_hub.rules.settings import Settings, load_settings

    settings = load_settings(config) if config else Settings()
    path = rules or settings.rules_dir
    found = folder.load(path)
    if not found.rules and not found.errors:
        raise HubError(f"{path}: there is no resident here. Add a file like mila.yaml with the line `name: Mila`")
    errors = found.messages
    today = datetime.now(ZoneInfo(settings.time_zone) if settings.time_zone else None).date()
    for resident, hers in found.rules.items():
        counts = f"passport {len(hers.passport)}, responses {len(hers.responses)}, carers {len(hers.carers)}"
        print(f"ok: {resident} is {hers.name} ({counts}, autonomy {hers.autonomy})")
        if hers.consent and hers.consent.overdue(today):
            print(f"warning: {resident}: the review of consent was due on {hers.consent.review_by}")
        errors += [f"{resident}: {defect}" for defect in hers.defects()]
        for each in advice.on(hers):
            print(f"warning: {resident}: {each.text}")
    if config:
        import asyncio

        from insension_hub.daemon.checkup import examine

        for level, text in asyncio.run(examine(settings, found.rules, listen)):
            if level == "error":
                errors.append(text)
            else:
                print(f"{level}: {text}")
    for error in errors:
        warn(error)
    raise typer.Exit(bool(errors))
