"""The face trackers, stereo, and what the face adds to the sound."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import CACHE, DATA, in_babble, run_parts, samples_of, show, use_local_face_model
from simulation import made
from tonguetrace import Tracks, invert, measure_face
from tonguetrace.corpus.description import open_corpus
from tonguetrace.face.columns import as_measures
from tonguetrace.learning.evaluation import cross_validate
from tonguetrace.learning.examples import recordings_of
from tonguetrace.learning.method import Method
from tonguetrace.learning.scores import correlation

_TRACKER_NOISE = 0.5  # mm


def other_speakers() -> list[Path]:
    return sorted((DATA / "grid").glob("s*/*.mpg"))


def held_out_clips() -> list[Path]:
    return sorted((DATA / "grid/s1").glob("s*.mp4"))


@cache
def landmarks(path: Path) -> Tracks:
    return measure_face(path, tracker="landmarks")


def with_lip_sensors() -> None:
    from benchmarks.accuracy import compare
    from training.measured import SCORED_TEXTS, SPEAKERS, stem_takes

    takes = stem_takes(DATA, SCORED_TEXTS)
    unseen = [
        (own, CACHE / f"figures-from-{other}.model")
        for own, other in zip(SPEAKERS, SPEAKERS[::-1], strict=True)
    ]
    for speaker, model in [(own, None) for own in SPEAKERS] + [pair for pair in unseen if pair[1].exists()]:
        for snr in (None, 5, -5, -15):
            figures = {}
            for use in ("sound", "both", *["face"] * (snr is None)):
                rng, jitter = np.random.default_rng(0), np.random.default_rng(1)

                def estimate(take, snr=snr, use=use, model=model, rng=rng, jitter=jitter):
                    face = (
                        as_measures(take.motion)
                        .select(["mouth_height", "mouth_width"])
                        .frames(slice(None, None, 10))
                    )
                    face = face.with_channels(
                        {n: face[n] + jitter.normal(0, _TRACKER_NOISE, len(face)) for n in face}
                    )
                    samples = take.samples if snr is None else in_babble(take.samples, snr, rng)
                    return invert(samples, sample_rate=16000, face=face, use=use, model=model).at(
                        np.arange(len(take.movement)) / 50
                    )

                means, spreads, truth = compare([take for take in takes if take.speaker == speaker], estimate)
                r, inside = correlation(means, truth), np.abs(means - truth) <= 1.645 * spreads
                figures[use] = [r[:6].mean(), r[-1], inside[:, :6].mean(), inside[:, -1].mean()]
            name = f"{speaker}, {model.stem if model else 'shipped'}, babble at {snr} dB"
            show(f"{name}: tongue r, lower lip r, and their shares in band", figures)


def with_real_video() -> None:
    from training.measured import less_mean

    rng, rows = np.random.default_rng(0), {"clean": [], "sound": [], "both": []}
    for path in other_speakers() * 5:
        noisy = in_babble(samples := samples_of(path), 0, rng)
        for name, sound, face in (
            ("clean", samples, None),
            ("sound", noisy, None),
            ("both", noisy, landmarks(path)),
        ):
            rows[name].append(less_mean(invert(sound, sample_rate=16000, face=face).array(made.TONGUE_XZ)))
    clean = np.vstack(rows.pop("clean"))
    show(
        "Babble at 0 dB, tongue r with the clean estimate",
        {name: correlation(np.vstack(v), clean).mean() for name, v in rows.items()},
    )
    clips = other_speakers() + held_out_clips()
    for case, shift, faces in (
        ("own face", 0, clips),
        ("own face 200 ms late", 0.2, clips),
        ("another clip's face", 0, clips[7:] + clips[:7]),
    ):
        facts = [
            invert(samples_of(c), sample_rate=16000, face=landmarks(f).shifted(shift)).provenance
            for c, f in zip(clips, faces, strict=True)
        ]
        show(
            case,
            {
                "dropped": np.mean([f["use"] == "sound" for f in facts]),
                "lag within 60 ms": np.mean(
                    [f["use"] == "both" and abs(f["face_lag"] - shift) < 0.06 for f in facts]
                ),
            },
        )


def _compare(folder: Path, description: str, methods: list[Method], folds: int) -> None:
    (folder / "corpus.toml").write_text(description)
    for method in cross_validate(recordings_of(open_corpus(folder)), methods, fold_count=folds)["methods"]:
        show(method["name"], {key: method["tongue"][key] for key in ("r", "r_low", "r_high")})


def appearance_on_grid() -> None:
    """The target is the estimate from clean sound: a stand-in, since GRID has no sensors."""
    with tempfile.TemporaryDirectory() as name:
        for clip in sorted((DATA / "grid/s1").glob("*.mp4"))[::3]:
            made.table(Path(name, f"{clip.stem}.csv"), invert(clip, use="sound").select(made.TONGUE_XZ))
            Path(name, clip.name).symlink_to(clip)
        sets = [
            Method("quick", use="face", face_set=kind)
            for kind in ("measures", "appearance", "measures+appearance")
        ]
        _compare(Path(name), "[files]\nmotion = '{take}.csv'\nvideo = '{take}.mp4'", sets, 4)


def mouth_only_camera() -> None:
    """TaL's tongue points are DeepLabCut's estimates from ultrasound, in pixels, here divided by 4."""
    points = {"tongue_tip": "tongueBlade2", "tongue_body": "tongueDorsum2", "tongue_dorsum": "tongueBody2"}
    with tempfile.TemporaryDirectory() as name:
        for path in sorted((DATA / "tal").glob("*.tongue.csv")):
            take = path.name.split(".")[0]
            start = float(
                path.with_name(f"{take}.param").read_text().split("TimeInSecsOfFirstFrame=")[1].split()[0]
            )
            parts, values = (
                path.read_text().splitlines()[1].split(","),
                np.loadtxt(path, delimiter=",", skiprows=3),
            )
            columns = np.hstack(
                [
                    values[:, [parts.index(part), parts.index(part) + 1]] * [0.25, -0.25]
                    for part in points.values()
                ]
            )
            made.table(
                Path(name, f"{take}.csv"),
                Tracks.from_array(start + np.arange(len(values)) / 60, columns, made.TONGUE_XZ),
            )
            for suffix in ("wav", "mp4"):
                Path(name, f"{take}.{suffix}").symlink_to(path.with_name(f"{take}.{suffix}"))
        description = "[files]\nmotion = '{take}.csv'\nsound = '{take}.wav'\nvideo = '{take}.mp4'\n"
        description += "[video]\nmouth_box = [0, 0, 320, 240]"
        _compare(Path(name), description, [Method("quick", use=use) for use in ("sound", "face", "both")], 3)


if __name__ == "__main__":
    use_local_face_model()
    run_parts(
        [
            with_lip_sensors,
            with_real_video,
            closures,
            still_face,
            template,
            stereo_rig,
            speed,
            appearance_on_grid,
            mouth_only_camera,
        ]
    )
