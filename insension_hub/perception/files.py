"""The recogniser's own signals for the recordings that an annotated file links to."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from insension_hub.messages import wire
from insension_hub.messages.events import Signals
from insension_hub.perception.pictures import Zone
from insension_hub.perception.senses import Senses
from insension_hub.perception.streams import open_file
from insension_hub.signals import buffer
from insension_hub.signals.clips import Clip


def signals_of(recordings: Iterable[tuple[Path, float]], warn: wire.Warner, zone: Zone | None = None) -> Clip:
    """Each recording comes with the second in it that counts as zero. Whoever was annotated may also walk."""
    frames, end = buffer.FrameBuffer(), 0.0
    for number, (path, origin) in enumerate(recordings):
        with closing(open_file(path)) as opened:
            senses = Senses(
                f"camera_{number}" if opened.video else None,
                f"sound_{number}" if opened.audio else None,
                zone,
                walks=True,
            )
            for problem in filter(None, (*senses.problems, senses.deafness)):
                warn(str(problem))
            for given in opened:
                for subtopic, payload in senses.sense(given):
                    if isinstance(event := wire.parse(subtopic, payload, 0, warn), Signals):
                        frames.add(event, given.t - origin)
                end = max(end, given.t - origin)
    return frames.whole(end)
