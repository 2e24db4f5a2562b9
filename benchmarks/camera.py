"""`insension-hub watch` beside stock MediaPipe: whole-process CPU with decoding, and agreement on her signs.

    python3.11 -m venv reference && reference/bin/pip install mediapipe==0.10.21 av
    python -m benchmarks.camera reference/bin/python FOLDER_OF_CLIPS

Each clip is played there and back, at ten frames a second, until it is `--seconds` long.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks import clips
from insension_hub.perception import model_files
from insension_hub.perception.body import Body
from insension_hub.perception.gestures import Gestures
from insension_hub.perception.pictures import Region
from insension_hub.perception.streams import open_file
from insension_hub.perception.tracking import View

MOVING = {
    "signs/yes.mkv": (),
    "signs/book.mkv": (),
    "neutral_smile_neutral.mp4": (),
    "head_turns.gif": (),
    "bed_sitting_eating.mp4": (),
    "bed_lying_then_falls.mp4": (),
    "room_enters_and_sits.mp4": (),
    "people_come_and_go.mp4": (20, 60),
}
STILL = ("signs/yes.mkv",)
SIGNS = {"smile": "mouthSmile", "eyes_closed": "eyeBlink", "frown": "browDown", "mouth_open": "jawOpen"}
BODY_SIGNS = ("hand_raised", "arm_raised", "both_hands_raised", "reach", "arch_back")
REFERENCE = Path(__file__).with_name("mediapipe_reference.py")


def body_signs(line, picture):
    """What the hub's own rules make of Holistic's skeleton, which is new in every frame."""
    said = json.loads(line)
    if "pose" not in said:
        return {}
    points, sure = np.array(said["pose"])[:, :2] * (picture.width, picture.height), np.array(said["pose"])[:, 2] > 0.6
    body = Body(0, points, np.array(said["world"]), sure & picture.contains(points), Region.of(picture, None))
    return Gestures(None).read(picture, View(body), zoned=False)["signals"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=int, default=40)
    options = parser.parse_args()
    scenes = {
        name: clips.there_and_back(clips.pictures(options.folder / name, *span), options.seconds)
        for name, span in MOVING.items()
    }
    for name in STILL:
        scenes[f"still: {name}"] = clips.noisy(
            clips.there_and_back(clips.pictures(options.folder / name)[:1], 3 * options.seconds)
        )
    ratios, pairs, postures = {}, {sign: [] for sign in SIGNS}, {sign: Counter() for sign in BODY_SIGNS}
    print(
        f"{'ms of CPU a frame':36} {'Tasks':>6} {'Holistic':>8} {'hub':>6} {'ratio':>6} {'MB':>7}  faces: hub, Holistic"
    )
    with tempfile.TemporaryDirectory() as scratch:
        clips.measured(options.python, REFERENCE, "bundle", scratch, model_files.folder() / model_files.FACE)
        for name, frames in scenes.items():
            clip = clips.save(Path(scratch, "clip.mp4"), frames)
            tasks = clips.measured(options.python, REFERENCE, "tasks", clip, scratch)
            holistic = clips.measured(options.python, REFERENCE, "holistic", clip)
            hub = clips.measured(sys.executable, "-m", "insension_hub", "watch", clip)
            theirs = [json.loads(line) for line in tasks[2].splitlines()]
            lines = map(json.loads, hub[2].splitlines())
            ours = [line["payload"].get("signals", {}) for line in lines if line["topic"].endswith("signals")]
            for mine, reference in zip(ours, theirs, strict=True):
                for sign, shape in SIGNS.items():
                    if reference and sign in mine and name in MOVING:
                        pairs[sign].append(
                            (mine[sign], np.mean([v for key, v in reference.items() if key.startswith(shape)]))
                        )
            with closing(open_file(clip)) as stream:
                picture = next(iter(stream))
            for mine, line in zip(ours, holistic[2].splitlines(), strict=True):
                reference = body_signs(line, picture) if name in MOVING else {}
                for sign in postures.keys() & reference.keys():
                    postures[sign][mine[sign] >= 0.5 if sign in mine else None, reference[sign] >= 0.5] += 1
            ratios[name], each = min(tasks[0], holistic[0]) / hub[0], 1000 / len(theirs)
            faces = f"{sum('smile' in mine for mine in ours)}, {holistic[2].count('true')} of {len(ours)}"
            print(
                f"{name:36} {tasks[0] * each:6.1f} {holistic[0] * each:8.1f} {hub[0] * each:6.1f}",
                f"{ratios[name]:6.1f} {hub[1]:7.0f}  {faces}",
                flush=True,
            )
    print(f"Geometric mean over moving clips: {geometric_mean(ratios[name] for name in MOVING):.1f} times less")
    print(
        "Correlation with Tasks:",
        ", ".join(f"{sign} {np.corrcoef(np.array(found).T)[0, 1]:.2f}" for sign, found in pairs.items()),
    )
    for sign, counts in postures.items():
        both = sum(count for (mine, _), count in counts.items() if mine is not None)
        print(
            f"{sign}: read by both in {both} of Holistic's {counts.total()} frames.",
            f"Present for both {counts[True, True]}, the hub alone {counts[True, False]},",
            f"Holistic alone {counts[False, True]}",
        )


if __name__ == "__main__":
    main()
