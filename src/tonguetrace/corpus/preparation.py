"""From raw takes to clean ones on one clock and in one frame (Kroos et al. 2017, section 2.2)."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tonguetrace.corpus import lag
from tonguetrace.corpus.description import Corpus, write_description
from tonguetrace.corpus.take import Take
from tonguetrace.errors import TonguetraceError, notices
from tonguetrace.face.columns import as_measures
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.loading import saved_description
from tonguetrace.motion import cleaning, frames
from tonguetrace.motion.sync import best_lag, lagged_correlation, trigger_time
from tonguetrace.tracks import Progress, Tracks

SYNCS = ("none", "trigger", "speech")
_MARK = "Written by tonguetrace prepare, which replaces this file when it runs again."


@dataclass(frozen=True)
class _Frame:
    """What all of one speaker's takes are brought to."""

    face_to_motion: frames.Rigid | None = None
    pose: np.ndarray | None = None
    bite_plane: frames.Rigid | None = None


def prepare_corpus(
    corpus: Corpus, folder: Path, *, overrides: dict[str, Any] | None = None, progress: Progress | None = None
) -> list[str]:
    """Write each take's clean motion, and `corpus.toml`, to `folder`. Returns a line for each failure."""
    takes = [take for take in corpus.takes if "motion" in take.files]
    if not takes:
        raise TonguetraceError(f"{corpus.source}: has no motion files to prepare")
    path = folder / "corpus.toml"
    outputs: dict[tuple[str, str], Path] = {
        (t.name, role): folder / role / f"{t.name}.csv"
        for t in takes
        for role in ("motion", "face")
        if role in t.files
    }
    refuse_to_overwrite([path, *outputs.values()], corpus.files)
    foreign = [output for output in outputs.values() if output.exists() and saved_description(output) is None]
    if foreign or (path.exists() and _MARK.encode() not in path.read_bytes()):
        raise TonguetraceError(
            f"{[*foreign, path][0]}: is there already and is not ours; choose a new folder"
        )
    failures, done = [], 0
    for speaker_takes in replace(corpus, takes=takes).speakers.values():
        steps = _stated(asdict(speaker_takes[0].settings.prepare)) | (overrides or {})
        steps["folder"] = str(corpus.folder)
        for take, prepared in _prepare_speaker(speaker_takes, steps):
            if isinstance(prepared, TonguetraceError):
                failures.append(f"{take.name}: {prepared}")
            else:
                for role, tracks in prepared.items():
                    tracks.noting(prepared=steps).save(outputs[take.name, role])
            if progress:
                progress((done := done + 1) / len(takes))
    write_description(path, _new_description(corpus, folder), {"": _MARK})
    return failures


def _stated(table: dict[str, Any]) -> dict[str, Any]:
    return {k: _stated(v) if isinstance(v, dict) else v for k, v in table.items() if v is not None}


def _prepare_speaker(
    takes: list[Take], steps: dict[str, Any]
) -> Iterator[tuple[Take, dict[str, Tracks] | TonguetraceError]]:
    if steps["sync"] not in SYNCS:
        raise TonguetraceError(f"sync under [prepare] is one of {', '.join(SYNCS)}, not {steps['sync']!r}")
    if steps["sync"] == "trigger" and "trigger_channel" not in steps:
        raise TonguetraceError("sync by trigger needs trigger_channel under [prepare]")
    frame, pairs = _speaker_frame(takes[0], steps), {}
    for take in takes if steps["sync"] == "speech" else ():
        try:
            pairs[take.name] = lag.measured_and_estimated(
                _in_frame(take, steps, frame)["motion"], take.sound()
            )
        except TonguetraceError:
            continue  # told below, where the take fails again
    usual_lead = lag.motion_lead(list(pairs.values())) if pairs else (0.0, 0.0)
    for take in takes:
        try:
            streams, lead = _in_frame(take, steps, frame), 0.0
            if steps["sync"] == "trigger":
                lead = trigger_time(take.sound(steps["trigger_channel"]).read())
            elif steps["sync"] == "speech":
                pair = pairs.get(take.name) or lag.measured_and_estimated(streams["motion"], take.sound())
                lead = _speech_lead(lag.motion_lead([pair]), usual_lead)
            yield (
                take,
                {
                    role: _finished(tracks.shifted(lead), steps).noting(lead=round(lead, 4))
                    for role, tracks in streams.items()
                },
            )
        except TonguetraceError as error:
            yield take, error


def _speech_lead(own: tuple[float, float], usual: tuple[float, float]) -> float:
    """The speaker's lag is the more exact, so a take keeps its own only where it surely differs."""
    if own[1] > lag.SURE_ALONE and (usual[1] < lag.SURE_TOGETHER or abs(own[0] - usual[0]) > 0.025):
        return own[0]
    if usual[1] < lag.SURE_TOGETHER:
        raise TonguetraceError("its motion does not follow its sound, so no lag can be found")
    return usual[0]


def _speaker_frame(take: Take, steps: dict[str, Any]) -> _Frame:
    frame, references, plane = _Frame(), steps.get("references", []), steps.get("bite_plane")
    for table, keys in (("align", ("motion", "face")), ("bite_plane", ("origin", "behind", "above"))):
        if table in steps and (missing := [key for key in keys if key not in steps[table]]):
            raise TonguetraceError(f"[prepare.{table}] needs {', '.join(missing)}")
    if align := steps.get("align"):
        face, motion = (
            take.motion(role, path=Path(steps["folder"]) / align[role]) for role in ("face", "motion")
        )
        frame = replace(frame, face_to_motion=frames.align_systems(face, motion))
    plate_file = Path(steps["folder"]) / plane["file"] if plane and "file" in plane else None
    if not (plane or len(references) > 1):
        return frame
    plate = take.motion(path=plate_file, orientations=len(references) == 1)
    if len(references) > 1:
        if not set(references) <= set(plate.points) and frame.face_to_motion:
            plate = _with_markers(
                plate, frames.transformed(take.motion("face"), frame.face_to_motion), references
            )
        frame = replace(frame, pose=frames.usual_pose(plate, references))
    if plane:
        plate = frames.correct_head(plate, references, frame.pose) if references else plate
        origin, above, *behind = np.nanmedian(
            frames.positions(plate, [plane["origin"], plane["above"], *plane["behind"]]), axis=0
        )
        frame = replace(frame, bite_plane=frames.bite_plane(origin, np.array(behind), above))
    if take.palate() is not None:
        notices.warning(
            f"{take.speaker}: the palate trace is in the old frame, so the new description leaves it out"
        )
    return frame


def _with_markers(tracks: Tracks, other: Tracks, names: list[str]) -> Tracks:
    """Borrow the reference points that only the other system has."""
    lacking = [name for name in names if name not in tracks.points]
    borrowed = other.select(channel for channel in other if channel.rpartition("_")[0] in lacking)
    return tracks.with_channels(borrowed.at(tracks.time).channels, "mm")


def _in_frame(take: Take, steps: dict[str, Any], frame: _Frame) -> dict[str, Tracks]:
    references = steps.get("references", [])
    streams = {"motion": take.motion(orientations=len(references) == 1)}
    if "face" in take.files:
        streams["face"] = take.motion("face")
    streams = {
        role: cleaning.fill_gaps(cleaning.remove_spikes(t), max_gap=steps["max_gap"])
        for role, t in streams.items()
    }
    if "face" in streams and frame.face_to_motion:
        streams["face"] = frames.transformed(streams["face"], frame.face_to_motion)
    if "face" in streams and steps.get("sync_face"):
        streams["face"] = streams["face"].shifted(_face_lead(streams["face"], streams["motion"]))
    # A face file shares the head's correction only if it is in the sensors' frame.
    movable = ["motion", *(["face"] if "face" in streams and frame.face_to_motion else [])]
    raw = dict(streams)
    for role, other in zip(movable, movable[::-1], strict=True):
        if references:
            borrowed = _with_markers(raw[role], raw[other], references)
            corrected = frames.correct_head(borrowed, references, frame.pose)
            streams[role] = corrected.select(name for name in corrected if name in raw[role])
        if frame.bite_plane:
            streams[role] = frames.transformed(streams[role], frame.bite_plane)
    return streams


def _face_lead(face: Tracks, motion: Tracks) -> float:
    """By the lip or jaw measures that both systems give."""
    ours, theirs = as_measures(motion), as_measures(face)
    shared = [name for name in ours if name in theirs]
    pair = theirs.select(shared).at(ours.time).array(), ours.array(shared)
    lead, agreement = best_lag(*lagged_correlation([pair], ours.rate, 1.0))
    if agreement < lag.SURE_ALONE:
        raise TonguetraceError(
            "its face and its lip or jaw sensors do not move together, so no lag can be found"
        )
    return lead


def _finished(tracks: Tracks, steps: dict[str, Any]) -> Tracks:
    tracks = cleaning.low_pass(tracks, steps["low_pass"]) if steps["low_pass"] else tracks
    return cleaning.resample(tracks, steps["rate"]) if "rate" in steps else tracks


def _new_description(corpus: Corpus, folder: Path) -> dict[str, Any]:
    """The motion is new and needs no layout. Sound, labels and video stay where they are."""
    old, way_back = (
        _stated(asdict(corpus.description)),
        Path(os.path.relpath(corpus.folder, folder)).as_posix(),
    )
    files: dict[str, Any] = {}
    for role, patterns in old["files"].items():
        patterns = [patterns] if isinstance(patterns, str) else patterns
        name = "{speaker}/{take}" if "{speaker}" in patterns[0] else "{take}"
        files[role] = (
            f"{role}/{name}.csv"
            if role in ("motion", "face")
            else [os.path.join(way_back, p) for p in patterns]
        )

    def kept(table: dict[str, Any]) -> dict[str, Any]:
        own: dict[str, Any] = {
            key: table[key] for key in ("names", "exclude", "sound", "labels", "video") if key in table
        }
        is_moved = any(
            take.settings.prepare.references or take.settings.prepare.bite_plane for take in corpus.takes
        )
        if (
            (palate := table.get("motion", {}).get("palate"))
            and not is_moved
            and "axes" not in table["motion"]
        ):
            own["motion"] = {"palate": os.path.join(way_back, palate)}
        return own

    speakers = {name: own for name, table in old.get("speakers", {}).items() if (own := kept(table))}
    return kept(old) | {"files": files} | ({"speakers": speakers} if speakers else {})
