"""Stock MediaPipe on every frame of a clip. It runs in an environment of its own: see benchmarks/camera.py."""

import json
import sys
from itertools import islice

import av
import mediapipe as mp
from mediapipe.tasks.python import BaseOptions, vision


def frames(path):
    for frame in av.open(path).decode(video=0):
        yield round(frame.time * 1000), frame.to_ndarray(format="rgb24").copy()


def holistic(path, most=None):
    with mp.solutions.holistic.Holistic() as model:
        for _, picture in islice(frames(path), most and int(most)):
            found = model.process(picture)
            said = {"face": found.face_landmarks is not None}
            if found.pose_landmarks:
                said["pose"] = [(each.x, each.y, each.visibility) for each in found.pose_landmarks.landmark]
                said["world"] = [(each.x, each.y, each.z) for each in found.pose_world_landmarks.landmark]
            print(json.dumps(said))


def tasks(path, folder):
    def make(kind, options, name, **more):
        base = BaseOptions(model_asset_path=f"{folder}/{name}.task")
        return kind.create_from_options(options(base_options=base, running_mode=vision.RunningMode.VIDEO, **more))

    face = make(vision.FaceLandmarker, vision.FaceLandmarkerOptions, "face", output_face_blendshapes=True)
    pose = make(vision.PoseLandmarker, vision.PoseLandmarkerOptions, "pose")
    hands = make(vision.HandLandmarker, vision.HandLandmarkerOptions, "hands", num_hands=2)
    for at, picture in frames(path):
        image = mp.Image(mp.ImageFormat.SRGB, picture)
        found = face.detect_for_video(image, at).face_blendshapes
        pose.detect_for_video(image, at)
        hands.detect_for_video(image, at)
        print(json.dumps({shape.category_name: shape.score for shape in found[0]} if found else {}))


def bundle(folder, face_task):
    """The Tasks bundles for pose and hands, from the networks in the wheel.

    Tasks needs their input scaling as metadata.
    """
    import shutil
    import zipfile
    from pathlib import Path

    from mediapipe.tasks.python.metadata.metadata_writers import metadata_writer

    shutil.copy(face_task, f"{folder}/face.task")
    modules = Path(mp.__file__).parent / "modules"
    for name, members in {
        "pose": {
            "pose_detector": ("pose_detection", 127.5, 127.5),
            "pose_landmarks_detector": ("pose_landmark_full", 0, 255),
        },
        "hands": {
            "hand_detector": ("palm_detection_full", 0, 255),
            "hand_landmarks_detector": ("hand_landmark_full", 0, 255),
        },
    }.items():
        with zipfile.ZipFile(f"{folder}/{name}.task", "w") as archive:
            for member, (file, mean, spread) in members.items():
                writer = metadata_writer.MetadataWriter(bytearray(next(modules.rglob(f"{file}.tflite")).read_bytes()))
                writer.add_general_info(file)
                writer.add_image_input([mean], [spread])
                archive.writestr(f"{member}.tflite", bytes(writer.populate()[0]))


if __name__ == "__main__":
    {"holistic": holistic, "tasks": tasks, "bundle": bundle}[sys.argv[1]](*sys.argv[2:])
