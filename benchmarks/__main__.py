"""Times every interface: python -m benchmarks [PART...]. See docs/performance.md for what it needs."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks import commands, hub

PARTS = {
    part.__name__: part
    for part in (
        commands.commands,
        commands.decision,
        hub.household,
        hub.side_by_side,
        hub.starved,
        hub.refit,
        hub.page,
    )
}

for name in sys.argv[1:] or PARTS:
    if name not in PARTS:
        sys.exit(f"There is no part {name}. Use any of: {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(PARTS[name](Path(folder)))
