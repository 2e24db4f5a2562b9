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
VOICE = ("vocalising", "cry", "laugh", "scream", "groan", "cough", "sneeze")
SIGNS = (*FACE, *HEAD, *BODY, *VOICE)
COMMON_NAMES = ("light", "objects", "people", "temperature", "time")
"""Other names that the page shows in the reader's language."""
