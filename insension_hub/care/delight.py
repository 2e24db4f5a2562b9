"""Her comments and her pleasure. They call no phone, and a response may follow them."""

import math

from insension_hub.care.scene import Scene
from insension_hub.care.tally import BOUT_S, Tally

COMMENT_SHOWN_S = 120.0
"""A carer who looks at the page a little later should still learn of it."""


class Delight:
    def __init__(self) -> None:
        self._comment, self._pleasure = Tally(), Tally()
        self._commented_at, self._is_commenting = -math.inf, False

    def has_just_commented(self, now: float) -> bool:
        return self._is_commenting or now - self._commented_at < COMMENT_SHOWN_S

    def step(self, scene: Scene, *, in_episode: bool) -> str | None:
        """`comment` or `pleasure`, at the moment when it has shown for long enough. Distress comes before both."""
        seems, was_commenting = scene.assessment, self._is_commenting
        self._comment.advance(seems.communication == "comment" and not in_episode, scene.now)
        self._is_commenting = self._comment.wait_for_bout(scene.turn, BOUT_S)
        if self._is_commenting or was_commenting:
            self._commented_at = scene.now
        if self._is_commenting and not was_commenting:
            return "comment"
        is_followed = any("pleasure" in response.helps_with for response in scene.rules.responses.values())
        self._pleasure.advance(is_followed and seems.state == "pleasure" and not in_episode, scene.now)
        if self._pleasure.wait_for_total(scene.turn, max(BOUT_S, scene.timing.dwell)):
            self._pleasure.spend()
            return "pleasure"
        return None
