"""The process behind a live picture on the page. It reads a job, and writes small JPEGs. None is kept."""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import closing, suppress

import cv2

from insension_hub.errors import HubError
from insension_hub.messages.phrases import Phrase, phrase_of
from insension_hub.perception import opening
from insension_hub.perception.pictures import Picture
from insension_hub.rules.job import Job

WIDTH, EVERY_S = 640, 0.4


def _glimpses(job: Job) -> Iterator[tuple[bytes, bool] | Phrase]:
    """Each picture with whether there is sound, or why there is none."""
    try:
        with closing(opening.open_feed(job)) as feed:
            shown_at = -EVERY_S
            for given in feed:
                if isinstance(given, Picture) and given.t - shown_at >= EVERY_S:
                    shown_at, size = given.t, (WIDTH, round(WIDTH * given.height / given.width))
                    small = cv2.resize(given.rgb, size, interpolation=cv2.INTER_AREA)
                    yield cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1].tobytes(), feed.has_sound
    except HubError as error:
        yield phrase_of(error)


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        for glimpse in _glimpses(pickle.load(sys.stdin.buffer)):
            sent = pickle.dumps(glimpse)
            sys.stdout.buffer.write(len(sent).to_bytes(4, "big") + sent)
            sys.stdout.buffer.flush()
    os._exit(0)  # A feed's thread may be deep in a network read.
