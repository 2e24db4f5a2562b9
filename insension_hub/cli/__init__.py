"""The command line, one file a command. Each imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import sys
from collections.abc import Callable

import typer

from insension_hub.cli import check, classify, data, demo, evaluate, models, record, replay, report, run, teach, watch
from insension_hub.errors import HubError

app = typer.Typer(
    help="Reads a person's non-verbal signs, adjusts the room and calls carers. Start with `demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "run": run.run,
    "check": check.check,
    "replay": replay.replay,
    "record": record.record,
    "watch": watch.watch,
    "teach": teach.teach,
    "classify": classify.classify,
    "evaluate": evaluate.evaluate,
    "report": report.report,
    "export": data.export,
    "import": data.load,
    "remove": data.remove,
    "erase": data.erase,
    "diagnostics": data.diagnostics,
    "backup": data.backup,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)
app.add_typer(models.app, name="models")


def main() -> None:
    # The matrices are small, so a pool of threads for them would only spin and take memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="insension-hub")
    except HubError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"{error.filename}: {error.strerror}. Check the path and its permissions" if error.filename else str(error)
        )
