"""The signs that the hub's own cameras and microphones report. Other sources may send any names."""

FACE = (
    *("smile", "frown", "brows_raised", "eyes_closed", "eyes_wide", "mouth_open", "mouth_corners_down"),
    *("lips_pressed", "lips_pursed", "grimace", "gaze_up", "gaze_down", "gaze_left", "gaze_right"),
)
HEAD = ("head_nod", "head_shake", "head_turn", "head_tilt")
BODY = (
    *("hand_raised", "both_hands_raised", "arm_raised", "reach", "hand_to_face", "hand_to_mouth", "clap", "rocking"),
    *("arch_back", "fist", "open_hand", "restless", "still", "out_of_zone", "under_covers"),
)
VOICE = ("vocalising", "cry", "laugh", "scream", "groan", "cough", "sneeze", "gasping")
TIMBRE = tuple(f"timbre_{number}" for number in range(1, 257))
"""Features that say what kind of sound stands out. Each is a mean over a second, which keeps no order of sounds."""
SEEMS_ASLEEP = "seems_asleep"
NOT_HERS = "not_hers"
"""A sign that carers teach: this kind of sound is someone else's, or a machine's."""
UNTESTED = ("arch_back", "clap", "reach", "head_nod")
"""Rules of thumb that no labelled clip has tested."""
SIGNS = (*FACE, *HEAD, *BODY, *VOICE)
NOTES = ("seizure", "vomit", "feed", "dose", "bowel_movement", "pain_score")
"""What the diary offers at first."""
COMMON_NAMES = (
    *NOTES,
    "mon",
    "tue",
    "wed",
    "thu",
    "fri",
    "sat",
    "sun",
    "light",
    "objects",
    "people",
    "temperature",
    "time",
    "days",
    SEEMS_ASLEEP,
    NOT_HERS,
    "sound",
)
"""Other names that the page shows in the reader's language."""
