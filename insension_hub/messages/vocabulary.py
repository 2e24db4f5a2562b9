"""The signs that the hub's own cameras and microphones report. Other sources may send any names."""

FACE = (
    *("smile", "frown", "brows_raised", "eyes_closed", "eyes_wide", "mouth_open", "mouth_corners_down"),
    *("lips_pressed", "lips_pursed", "grimace", "gaze_up", "gaze_down", "gaze_left", "gaze_right"),
)
HEAD = ("head_nod", "head_shake", "head_turn", "head_tilt")
BODY = (
    *("hand_raised", "both_hands_raised", "arm_raised", "reach", "hand_to_face", "hand_to_mouth", "clap", "rocking"),
    *("arch_back", "fist", "open_hand", "restless", "still", "out_of_zone"),
)
VOICE = ("vocalising", "cry", "laugh", "scream", "groan", "cough", "sneeze", "gasping")
TIMBRE = tuple(f"timbre_{number}" for number in range(1, 257))
"""Features that say what kind of sound stands out. Each is a mean over a second, which keeps no order of sounds."""
NOT_HERS = "not_hers"
"""A sign that carers teach: this kind of sound is someone else's, or a machine's."""
SIGNS = (*FACE, *HEAD, *BODY, *VOICE)
COMMON_NAMES = ("light", "objects", "people", "temperature", "time")
"""Other names that the page shows in the reader's language."""
