"""Turning a request down, in words that a carer can read."""

from insension_hub.errors import HubError
from insension_hub.messages.phrases import Phrase, phrase

OUT_OF_DATE = phrase("This form is out of date. Go back, reload the page and try again.")


class RefusedError(HubError):
    def __init__(self, status: int, why: Phrase) -> None:
        super().__init__(why)
        self.status = status
