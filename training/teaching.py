"""What the network is taught for each 10 ms of the open speech: phones, paths and formants."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tonguetrace.phonetics.inventory import SILENCE
from training import targets
from training.composition import Composer
from training.inventory import INVENTORY
from training.labels import UNKNOWN, Labels
from training.recordings import Recordings
from training.speech import teaching_speech
from training.targets import CHANNELS, SENSORS, THIRDS, Target, TargetTable

# The units make each path vary by about 1.
PATH_UNIT = 3.0  # mm
FORMANT_UNITS = np.array([0.25, 0.22, 0.10], np.float32)  # of log Hz
# `paths` holds the sensors, then F1 to F3, then how far this token's formants lie from its vowel's usual.
SENSOR_PATHS, FORMANT_PATHS, TOKEN_PATHS = slice(0, 12), slice(12, 15), slice(15, 18)
PATHS = TOKEN_PATHS.stop
FRAME = np.dtype(
    [
        ("phone", "i2"),
        ("third", "i1"),
        ("expert", "f2"),
        ("voiced", "f2"),
        ("velum", "f2"),
        ("paths", "f2", PATHS),
    ]
)
# The velum's coil also moves with the tongue, so its readings from here to there count as shut to open.
_SHUT, _OPEN, _BREATHING = 0.35, 1.25, 0.9
_FORMANT_BLUR = 2.0  # frames
_OUTLYING = 2.5  # formant units; further off is the tracker's mistake


def prepare(folder: Path, data: Path, decoded: Path, labelled: Path, table_file: Path) -> None:
    labels, recordings, utterances = Labels.load(labelled), Recordings.load(decoded), teaching_speech(data)

    def each_frame(values: list) -> np.ndarray:
        return np.repeat(values, np.diff(recordings.starts))

    table = TargetTable.load(table_file)
    is_english = each_frame([utterance.language.startswith("en") for utterance in utterances])
    symbols = labels.symbols.tolist()
    kinds = [(symbol, english) for english in (False, True) for symbol in symbols]
    kind = (
        np.where(labels.symbol == UNKNOWN, symbols.index(SILENCE), labels.symbol) + len(symbols) * is_english
    )
    composer = Composer(table)
    composed = [_with_plain_velum(composer.target(s, english=english), s) for s, english in kinds]
    third = _thirds_by_time(labels)
    paths = targets.paths(composed, kind, third, table.nearness)

    speaker = np.unique([f"{u.corpus} {u.speaker}" for u in utterances], return_inverse=True)[1]
    formants = _formant_paths(recordings, labels, each_frame(speaker), THIRDS * kind + third)
    frames = np.zeros(len(kind), FRAME)
    frames["phone"], frames["third"], frames["expert"] = labels.classes, labels.third, labels.expert
    frames["voiced"], frames["velum"] = (
        recordings.voiced,
        ((paths[:, -1] - _SHUT) / (_OPEN - _SHUT)).clip(0, 1),
    )
    frames["paths"] = np.hstack([paths[:, : len(SENSORS)] / PATH_UNIT, formants])
    frames["paths"][~labels.trusted, SENSOR_PATHS] = np.nan
    np.save(folder / "frames.npy", frames)


def load_frames(folder: Path) -> np.ndarray:
    return np.load(folder / "frames.npy")


def pause_frame() -> np.ndarray:
    """For sound that is no speech."""
    rest = TargetTable.load().targets[SILENCE].position[1, : len(SENSORS)] / PATH_UNIT
    velum = (_BREATHING - _SHUT) / (_OPEN - _SHUT)
    return np.array((INVENTORY.silence, 1, 2, 0, velum, np.pad(rest, (0, PATHS - len(rest)))), FRAME)


def token_starts(phone: np.ndarray, third: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, (np.diff(phone) != 0) | (np.diff(third) < 0)])


def _thirds_by_time(labels: Labels) -> np.ndarray:
    """The targets are for equal thirds of a phone, which the aligner's states need not be."""
    starts = token_starts(labels.symbol, labels.third)
    lengths = np.diff(starts, append=len(labels.symbol))
    into = np.arange(len(labels.symbol)) - starts.repeat(lengths) + 0.5
    is_pause = labels.each_frame([sound is None for sound in labels.sounds], True)
    return targets.thirds_with_pauses((THIRDS * into / lengths.repeat(lengths)).astype(int), is_pause)


def _with_plain_velum(target: Target, symbol: str) -> Target:
    """An oral sound's velum opens only as far as its neighbours pull it."""
    if symbol != SILENCE and INVENTORY.phones[INVENTORY.nearest(symbol)].nasal:
        return target
    highest = np.r_[np.full(len(CHANNELS) - 1, np.inf), _BREATHING if symbol == SILENCE else _SHUT]
    return replace(target, position=np.minimum(target.position, highest))


def _formant_paths(
    recordings: Recordings, labels: Labels, speaker: np.ndarray, state: np.ndarray
) -> np.ndarray:
    """Frames × (F1 to F3 free of the speaker, then the same less the phone's usual ones)."""
    is_resonant = labels.each_frame(
        [bool(s and s.manner in ("vowel", "approximant")) for s in labels.sounds], False
    )
    known = is_resonant & np.isfinite(recordings.log_formants).all(axis=1)
    formants = recordings.log_formants[known] / FORMANT_UNITS
    formants -= formants.mean(axis=0)
    # A speaker of two sentences has a mean that depends on their vowels, so both are found together.
    of_phone = np.zeros_like(formants)
    for _ in range(3):
        free = formants - _group_means(formants - of_phone, speaker[known])
        of_phone = _group_means(free, state[known])
    values = np.zeros((len(known), 2 * len(FORMANT_UNITS)), np.float32)
    of_token = (free - of_phone).clip(-_OUTLYING, _OUTLYING)
    values[known] = np.hstack([of_phone + of_token, of_token])
    # Between vowels the paths sink back to 0.
    weight = gaussian_filter1d(np.where(known, 1, 0.1).astype(np.float32), _FORMANT_BLUR)
    return gaussian_filter1d(values, _FORMANT_BLUR, axis=0) / weight[:, None]


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, the mean of its group."""
    totals = np.column_stack([np.bincount(groups, column) for column in values.T])
    return (totals / np.bincount(groups).clip(1)[:, None])[groups]
