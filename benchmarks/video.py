"""What real video adds to the sound. No data here has both face video and tongue sensors."""

import tempfile
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import DATA, in_babble, run_parts, samples_of, use_local_face_model
from benchmarks.tables import record
from benchmarks.tracking import held_out_clips, landmarks, other_speakers
from simulation import made
from tonguetrace import Tracks, evaluate, invert
from tonguetrace.acoustics.framing import neighbours
from tonguetrace.face import appearance
from tonguetrace.face.columns import APPEARANCE
from tonguetrace.face.measuring import track_face
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.learning.scores import correlation
from tonguetrace.motion.means import less_mean

_SCORED_FRAMES = 148  # that the sound and the picture of every GRID clip both cover


def _tongue(samples: np.ndarray, face: Tracks | None = None) -> np.ndarray:
    positions = invert(samples, sample_rate=SAMPLE_RATE, face=face).array(made.TONGUE_XZ)
    return positions - positions.mean(axis=0)


def in_noise() -> None:
    """The estimate from clean sound stands in for the tongue."""
    rng, rows = np.random.default_rng(0), []
    clips = [(samples_of(path), landmarks(path)) for path in other_speakers()] * 3
    clean = np.vstack([_tongue(samples) for samples, _ in clips])
    for snr in (0, -5):
        noisy = [(in_babble(samples, snr, rng), face) for samples, face in clips]
        alone = np.vstack([_tongue(samples) for samples, _ in noisy])
        both = np.vstack([_tongue(samples, face) for samples, face in noisy])
        scores = {
            "From sound": correlation(alone, clean).mean(),
            "With the picture": correlation(both, clean).mean(),
        }
        rows.append({"Babble, dB": snr} | scores)
    record("video-in-babble", rows)


def appearance_gain() -> None:
    """The same stand-in, for the default model with and without the appearance of the other speakers."""

    def tongue(samples: np.ndarray, face: Tracks, use: str) -> np.ndarray:
        tracks = invert(samples, sample_rate=SAMPLE_RATE, face=face, use=use)
        return less_mean(tracks.array(made.TONGUE_XZ)[:_SCORED_FRAMES])

    paths, rows = other_speakers() * 3, []
    sounds, faces = [samples_of(path) for path in paths], [landmarks(path) for path in paths]
    measures = [face.select(name for name in face if name not in APPEARANCE) for face in faces]
    clean = np.vstack([less_mean(_tongue(samples)[:_SCORED_FRAMES]) for samples in sounds])
    speakers = np.repeat([path.parent.name for path in paths], _SCORED_FRAMES)
    cases = {"None": (0, "face"), "0 dB": (0, "both"), "−5 dB": (-5, "both")}
    for case, (snr, use) in cases.items():
        rng = np.random.default_rng(0)
        noisy = [in_babble(samples, snr, rng) for samples in sounds]
        before, after = (
            np.vstack([tongue(samples, face, use) for samples, face in zip(noisy, given, strict=True)])
            for given in (measures, faces)
        )
        gains = [
            np.mean(correlation(after[own], clean[own]) - correlation(before[own], clean[own]))
            for own in speakers == np.unique(speakers)[:, None]
        ]
        rows.append(
            {
                "Sound": case,
                "Measures": correlation(before, clean).mean(),
                "With appearance": correlation(after, clean).mean(),
                "Speakers who gain, of 8": sum(int(gain > 0) for gain in gains),
                "Least change": min(gains),
            }
        )
    record("appearance-gain", rows, {"Least change": "+.3f"})


def wrong_faces() -> None:
    clips, rows = other_speakers() + held_out_clips()[::2], []
    cases = {
        "Its own": (clips, 0.0),
        "Its own, 200 ms late": (clips, 0.2),
        "Another clip's": (clips[7:] + clips[:7], 0.0),
    }
    for case, (faces, lag) in cases.items():
        origins = [
            invert(samples_of(clip), sample_rate=SAMPLE_RATE, face=landmarks(face).shifted(lag)).origin
            for clip, face in zip(clips, faces, strict=True)
        ]
        kept = [origin for origin in origins if origin.estimated_from == "both"]
        row = {"The face given to a 3 s clip": case, "Dropped": 1 - len(kept) / len(clips)}
        if faces is clips:
            row["Kept, within 60 ms"] = sum(abs(origin.face_lag - lag) < 0.06 for origin in kept) / len(clips)
        rows.append(row)
    record("wrong-faces", rows, {"Dropped": ".0%", "Kept, within 60 ms": ".0%"})


def _cues(path: Path) -> dict[str, np.ndarray]:
    """What a camera sees, and the clean sound's tongue, for each picture and less the clip's mean."""
    face = track_face(path, tracker="landmarks", mouths=True)
    middle = face.mouths[:, 9:14, 13:20].mean(axis=(1, 2))
    cues = {
        "Opening and jaw": face.measures.array(["mouth_height", "jaw_drop"]),
        "With rounding (width)": face.measures.array(["mouth_width"]),
        "With teeth": face.measures.array(["upper_teeth", "lower_teeth"]),
        # Where the mouth is open, red in its middle is the tongue.
        "With a visible tongue": (middle[:, :1] - middle[:, 1:2])
        * (face.measures.array(["mouth_height"]) > 3),
        "With appearance": appearance.differences(face.mouths),
        "tongue": invert(path, use="sound").at(face.measures.time).array(made.TONGUE_XZ),
    }
    return {name: np.nan_to_num(less_mean(values)) for name, values in cues.items()}


def what_a_camera_sees() -> None:
    """Ridge regressions over 320 ms of picture, learned from speaker 1, to the clean sound's tongue."""
    learned_from = [_cues(path) for path in sorted((DATA / "grid/s1").glob("[!s]*.mp4"))[::5]]
    scored = {"Speaker 1": map(_cues, held_out_clips()[::8]), "Other speakers": map(_cues, other_speakers())}
    scored = {name: list(clips) for name, clips in scored.items()}
    basis = appearance.learn_basis(
        np.vstack([clip["With appearance"] for clip in learned_from]), "principal", 10
    )
    for clip in chain(learned_from, *scored.values()):
        clip["With appearance"] = clip["With appearance"] @ basis

    def inputs_and_tongue(clips: list[dict], cues: set[str]) -> tuple[np.ndarray, np.ndarray]:
        windows = [np.hstack(neighbours(np.hstack([clip[cue] for cue in sorted(cues)]), 4)) for clip in clips]
        return np.vstack(windows), np.vstack([clip["tongue"] for clip in clips])

    base, *added, _ = learned_from[0]
    rows = [{"The face alone: tongue r": cue} for cue in (base, *added)]
    for row, cue in zip(rows, (base, *added), strict=True):
        ridge = make_pipeline(StandardScaler(), Ridge(300)).fit(*inputs_and_tongue(learned_from, {base, cue}))
        for name, clips in scored.items():
            inputs, tongue = inputs_and_tongue(clips, {base, cue})
            row[name] = correlation(ridge.predict(inputs), tongue).mean()
    record("camera-cues", rows, dict.fromkeys(scored, ".2f"))


def _record_methods(name: str, folder: Path, **options: object) -> None:
    scores = [(method.name, method.tongue) for method in evaluate(folder, **options).methods]
    rows = [{"Method": label, "Tongue r": s.r, "From": s.r_low, "To": s.r_high} for label, s in scores if s.r]
    record(name, rows, dict.fromkeys(("Tongue r", "From", "To"), ".2f"))


def _tal_tongue(path: Path) -> Tracks:
    """TaL's tongue points are DeepLabCut's estimates from ultrasound, in pixels, here divided by 4."""
    settings = path.with_name(path.name.replace("tongue.csv", "param")).read_text()
    start = float(settings.split("TimeInSecsOfFirstFrame=")[1].split()[0])
    parts, values = path.read_text().splitlines()[1].split(","), np.loadtxt(path, delimiter=",", skiprows=3)
    x_columns = [parts.index(part) for part in ("tongueBlade2", "tongueDorsum2", "tongueBody2")]
    positions = np.hstack([values[:, [x, x + 1]] * [0.25, -0.25] for x in x_columns])
    return Tracks.from_array(start + np.arange(len(values)) / 60, positions, made.TONGUE_XZ)


def mouth_only_camera() -> None:
    with tempfile.TemporaryDirectory() as name:
        for path in sorted((DATA / "tal").glob("*.tongue.csv")):
            take = path.name.split(".")[0]
            made.table(Path(name, f"{take}.csv"), _tal_tongue(path))
            for suffix in ("wav", "mp4"):
                Path(name, f"{take}.{suffix}").symlink_to(path.with_name(f"{take}.{suffix}"))
        files = "[files]\nmotion = '{take}.csv'\nsound = '{take}.wav'\nvideo = '{take}.mp4'\n"
        Path(name, "corpus.toml").write_text(f"{files}[video]\nmouth_box = [0, 0, 320, 240]")
        _record_methods("mouth-only-camera", Path(name), folds=3, use=["sound", "face", "both"])


if __name__ == "__main__":
    use_local_face_model()
    run_parts([in_noise, appearance_gain, wrong_faces, what_a_camera_sees, mouth_only_camera])
