"""What format 2 stores of a core. The live objects of the same names say what each field means.

Once released, these types only gain fields with defaults. Any other change is a new format, with a migration.
"""

from typing import Any, Literal

from msgspec import Struct, field


class Stored(Struct, forbid_unknown_fields=True):
    """A live field that is missing here is an error, so that nothing is dropped in silence."""


class Phrase(Stored):
    id: str
    values: "dict[str, str | int | float | Phrase]" = {}
    plural: str | None = None


class Source(Stored):
    heard_at: float
    version: str = ""
    signs: tuple[str, ...] = ()
    lists: bool = False
    advice: tuple[Phrase, ...] = ()
    failed_at: float | None = None


class Fact(Stored):
    value: float | str
    source: str
    at: float
    half_life: float | None = None
    probability: float = 1.0
    fresh: bool = True
    temperature: bool = False


class Hold(Stored):
    resident: str
    run: str
    device: str
    since: float
    before: dict[str, Any]
    target: dict[str, Any]
    settles_at: float
    settled: dict[str, Any] | None = None
    grip: str = "driving"
    driven_at: float = 0.0


class HeldDevices(Stored):
    holds: list[Hold] = []
    changed_by_hand_at: dict[str, float] = {}
    echo_until: dict[str, float] = {}


class RoomMemory(Stored):
    sources: dict[str, Source] = {}
    readings: dict[str, Fact] = {}
    failed_readings: dict[str, float] = {}
    people: list[tuple[str, Fact]] = []
    objects: list[tuple[str, Fact]] = []
    devices: HeldDevices = field(default_factory=HeldDevices)
    sounds: dict[str, float] = {}


class Stretch(Stored):
    kind: str
    name: str
    since: float


class Attention(Stored):
    paused_until: float | None = None
    chosen: tuple[str, float] | None = None
    situation: str | None = None
    watched_since: float | None = None
    stretches: list[Stretch] = []


class Held(Stored):
    source: str
    signs: tuple[str, ...]
    strengths: list[float]
    listed: bool
    until: float


class Progress(Stored):
    showing: bool = False
    began: float = 0.0
    ended: float = 0.0
    denied: float = 0.0
    denied_since: float | None = None
    counted: bool = False
    onsets: list[float] = []


class Sleep(Stored):
    seems_asleep: bool | None = None
    quiet: float = 0.0
    stirring: float = 0.0
    looked_at: float = 0.0


class Observed(Stored):
    held: list[Held] = []
    progress: dict[str, Progress] = {}
    sleep: Sleep = field(default_factory=Sleep)


class Cause(Stored):
    signs: tuple[str, ...]
    without: tuple[str, ...] = ()
    urgent: bool = False
    learned: bool = False


class Tally(Stored):
    present: bool = False
    since: float = 0.0
    at: float = 0.0
    bout: float = 0.0
    onset: float = 0.0
    pool: float = 0.0
    counted: float = 0.0
    counted_at: float = 0.0


class Flashes(Stored):
    cause: Cause
    since: float | None = None
    earlier: list[tuple[float, float]] = []


class Evidence(Stored):
    phase: str = "none"
    causes: list[Cause] = []
    urgent: list[Cause] = []
    because: tuple[str, ...] = ()
    grounds: tuple[str, ...] = ()
    instruction: str | None = None
    tally: Tally = field(default_factory=Tally)
    dwell: float = 0.0
    flashes: list[Flashes] = []
    with_doubted: Tally = field(default_factory=Tally)
    doubted_since: float | None = None
    despite_labels: bool = False
    delayed_until: float | None = None


class Episode(Stored):
    number: int
    opened: float
    at: float
    distress_at: float
    phase: str = "distressed"
    causes: list[Cause] = []
    signs: list[str] = []
    because: tuple[str, ...] = ()
    instruction: str | None = None
    calm: float = 0.0
    blink_ends: float = 0.0
    is_third: bool = False
    returns: bool = False
    alarms: int = 0
    urgent_until: dict[str, float | None] = {}
    attended: bool = False
    closed_at: float | None = None


class Episodes(Stored):
    count: int = 0
    current: Episode | None = None
    openings: list[float] = []
    distress_at: float | None = None


class Request(Stored):
    number: int
    kind: str
    since: float
    shown_at: float
    returns: bool
    is_showing: bool = True
    is_over: bool = False
    has_lasted: bool = False
    wants: str | None = None
    because: tuple[str, ...] = ()
    instruction: str | None = None


class Requests(Stored):
    count: int = 0
    latest: Request | None = None
    is_protesting: bool = False
    protest: Tally = field(default_factory=Tally)
    demand: Tally = field(default_factory=Tally)


class Attempt(Stored):
    number: int
    at: float
    context: dict[str, float | str] = {}
    found_before: str | None = None
    response: str | None = None
    command: str | None = None
    asks: str | None = None


class Helping(Stored):
    count: int = 0
    for_episode: Attempt | None = None
    for_request: Attempt | None = None


class Call(Stored):
    action: str
    entity: str
    data: dict[str, Any] = {}


class Run(Stored):
    id: str
    response: str
    key: str
    kind: str
    because: Phrase
    device: str
    until: float
    check_at: float
    phase: str = "starting"
    episode: int | None = None
    calls: tuple[Call, ...] = ()
    undo_script: str | None = None
    undo_payload: Any = None
    by_topic: bool = False
    ending: Phrase | None = None
    failed: bool = False
    tries: int = 0


class Record(Stored):
    name: str
    fingerprint: str
    device: str | None
    starts: list[float] = []
    ended: float | None = None
    held_until: float | None = None
    never: str | None = None


class Runs(Stored):
    running: list[Run] = []
    records: dict[str, Record] = {}
    keys: dict[str, str] = {}
    failures: list[str] = []


class Trial(Stored):
    id: str
    response: str
    context: dict[str, float | str]
    at: float
    episode: int | None = None
    began: float = 0.0
    judge_at: float | None = None
    setting: float | None = None
    by_a_carer: bool = False


class Occasion(Stored):
    subject: str
    number: int
    context: dict[str, float | str]
    at: float


class Trials(Stored):
    trials: list[Trial] = []
    occasions: list[Occasion] = []
    company: list[str] = []


class Sight(Stored):
    phase: str = "in_sight"
    since: float | None = None
    losses: int = 0
    seen_since: float | None = None
    unseen_since: float | None = None
    spans: list[tuple[float, float]] = []
    enough_from: float = 0.0


class Fault(Stored):
    number: int
    message: Phrase
    due: float
    until: float | None = None
    lacking: tuple[str, ...] = ()
    is_dormant: bool = False


class Faults(Stored):
    count: int = 0
    active: dict[str, Fault] = {}
    expected_since: dict[str, float] = {}


class Alert(Stored):
    id: str
    subject: str
    occasion: int
    kind: str
    raised_at: float
    phase: str = "recorded"
    status: str = "raised"
    text: Phrase | None = None
    names: Phrase | None = None
    offer: str | None = None
    because: tuple[str, ...] = ()
    instruction: str | None = None
    found_before: str | None = None
    alarms: int = 0
    called: dict[str, str] = {}
    showings: dict[str, int] = {}
    cleared: list[str] = []
    unreachable: list[str] = []
    rounds: int = 0
    told_at: float | None = None
    next_at: float | None = None
    worsened_at: float | None = None
    answered_at: float | None = None
    answered_by: str = ""
    comes_in_bouts: bool = False
    calm_since: float | None = None


class Alerts(Stored):
    count: int = 0
    kept: list[Alert] = []


class Teaching(Stored):
    count: int = 0
    hinted: dict[str, float] = {}
    holding: dict[str, float] = {}


class Likes(Stored):
    seen: dict[str, tuple[float, float]] = {}
    faded_at: float | None = None
    latest: tuple[float, list[str], bool] | None = None


class Snapshot(Stored):
    version: Literal[2] = 2
    at: float | None = None
    room: RoomMemory = field(default_factory=RoomMemory)
    true_since: dict[str, float] = {}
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


class Claim(Stored):
    resident: str
    until: float | None


class Ledger(Stored):
    day: int = 0
    pushes: dict[str, dict[str, int]] = {}
    claims: dict[str, Claim] = {}
    on_shift: dict[str, float] = {}
