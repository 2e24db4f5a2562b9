"""A carer's recording on standard input, and the microphone's signals for it on standard output. Nothing is written."""

import io
import sys

import av

from insension_hub.errors import HubError
from insension_hub.messages import wire
from insension_hub.messages.events import Signals
from insension_hub.messages.words import MINUTE
from insension_hub.perception.senses import Senses
from insension_hub.perception.streams import Stream
from insension_hub.signals.buffer import FrameBuffer
from insension_hub.signals.clips import Clip
from insension_hub.storage import frames

LONGEST_S = 10 * MINUTE
_FORMATS = "wav,mp3,ogg,flac,mov,aac,matroska,amr,aiff,caf"
"""No playlist is among them, since a playlist names other files and addresses."""


def signals_of(recording: bytes) -> Clip:
    heard, senses, end = FrameBuffer(), Senses(None, "recording", None), 0.0
    with av.open(io.BytesIO(recording), "r", options={"format_whitelist": _FORMATS}) as container:
        for sound in Stream(container, "", pictures=False, sound=True, live=False):
            if sound.t > LONGEST_S:
                break
            for subtopic, payload in senses.sense(sound):
                if isinstance(event := wire.parse(subtopic, payload, 0, lambda _: None), Signals):
                    heard.add(event, end := sound.t)
    return heard.whole(end)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(frames.pack(signals_of(sys.stdin.buffer.read()), "<f4"))
    except (av.FFmpegError, HubError):
        sys.exit(1)
