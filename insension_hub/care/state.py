"""All that a resident's core needs in order to go on after a restart. `storage/snapshots` says how it is stored."""

from dataclasses import dataclass, field

from insension_hub.care.alerts import Alerts
from insension_hub.care.attention import Attention
from insension_hub.care.episodes import Episodes
from insension_hub.care.evidence import Evidence
from insension_hub.care.faults import Faults
from insension_hub.care.helping import Helping
from insension_hub.care.observer import Observed
from insension_hub.care.requests import Requests
from insension_hub.care.runs import Runs
from insension_hub.care.sight import Sight
from insension_hub.care.teaching import Teaching
from insension_hub.care.trials import Trials
from insension_hub.cases.likes import Likes
from insension_hub.room.room import RoomMemory


@dataclass
class CareState:
    at: float | None = None
    """When it was captured. None for a resident who is new to this hub."""
    room: RoomMemory = field(default_factory=RoomMemory)
    true_since: dict[str, float] = field(default_factory=dict)
    attention: Attention = field(default_factory=Attention)
    observed: Observed = field(default_factory=Observed)
    evidence: Evidence = field(default_factory=Evidence)
    episodes: Episodes = field(default_factory=Episodes)
    requests: Requests = field(default_factory=Requests)
    helping: Helping = field(default_factory=Helping)
    runs: Runs = field(default_factory=Runs)
    trials: Trials = field(default_factory=Trials)
    sight: Sight = field(default_factory=Sight)
    faults: Faults = field(default_factory=Faults)
    alerts: Alerts = field(default_factory=Alerts)
    teaching: Teaching = field(default_factory=Teaching)
    likes: Likes = field(default_factory=Likes)

    def for_another_hub(self) -> "CareState":
        """What was learned and forbidden moves with her. Open alerts and running responses belong to the old room."""
        return CareState(
            episodes=Episodes(self.episodes.count),
            requests=Requests(self.requests.count),
            helping=Helping(self.helping.count),
            runs=Runs(records=self.runs.records),
            alerts=Alerts(self.alerts.count),
            teaching=Teaching(self.teaching.count),
            likes=self.likes,
        )

    def lose_sight(self, at: float, now: float) -> None:
        """The time in which the hub was not running shows nothing, and sources get time to come back."""
        self.attention.watched_since, self.faults.expected_since, self.teaching.holding = None, {}, {}
        self.evidence.lose_sight(at)
        self.episodes.lose_sight(at, now)
        self.requests.lose_sight(at)
        self.sight.lose_sight(at)
