"""The aligner's accuracy, its speed and its memory, and the cost of `measure`.

python -m benchmarks.alignment [words] [phones] [hour] [speed] [table]
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.io import wavfile

import tonguetrace
from benchmarks.aligned_sets import SCORED_REGIONS, Sentence, edge_errors, summary, timit, typed, voxangeles
from benchmarks.common import DATA, run_command, run_parts, samples_of
from benchmarks.tables import record
from tonguetrace.errors import notices
from tonguetrace.io.labels import Interval, write_textgrid
from tonguetrace.io.sound import SAMPLE_RATE
from tonguetrace.phonetics.lexicon import Lexicon

FORMATS = {"Mean error, ms": ".1f", "Within 20 ms": ".0%"}
STRANGER = "8629"  # the LibriSpeech speaker whose speech is left out of the hour's transcript


class Pocketsphinx:
    def __init__(self) -> None:
        from pocketsphinx import Decoder

        self.decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")

    def knows(self, text: str) -> bool:
        return all(map(self.decoder.lookup_word, text.lower().split()))

    def words(self, samples: np.ndarray, text: str) -> list[Interval]:
        """Its first pass, which places words."""
        self.decoder.set_align_text(text.lower())
        self._decode(samples)
        spoken = (own for own in self.decoder.seg() or () if own.word[0] not in "<[(")
        return [Interval(own.start_frame / 100, (own.end_frame + 1) / 100, own.word) for own in spoken]

    def words_and_phones(self, samples: np.ndarray, text: str) -> None:
        self.words(samples, text)
        self.decoder.set_alignment()
        self._decode(samples)

    def _decode(self, samples: np.ndarray) -> None:
        self.decoder.start_utt()
        self.decoder.process_raw(_pcm(samples).tobytes(), full_utt=True)
        self.decoder.end_utt()


def words() -> None:
    """A file fails if any word is missing, and then gives no errors."""
    peer, sentences = Pocketsphinx(), list(timit(SCORED_REGIONS))
    aligners: dict[str, Callable[[Sentence], list[Interval]]] = {
        "tonguetrace": lambda own: tonguetrace.align(own.path, text=own.text)["words"],
        "pocketsphinx": lambda own: (
            peer.words(samples_of(own.path), own.text) if peer.knows(own.text) else []
        ),
    }
    found = {name: {own.path: align(own) for own in sentences} for name, align in aligners.items()}
    whole = {
        name: [s for s in sentences if len(tiers[s.path]) == len(s.words)] for name, tiers in found.items()
    }
    sets = {"Intact": [own for own in sentences if own.is_intact], "All": sentences}
    rows = []
    for title, chosen in sets.items():
        for name, tiers in found.items():
            done = [own for own in chosen if own in whole[name]]
            errors = [error for own in done for error in edge_errors(tiers[own.path], own.words)]
            counts = {"Aligned": len(done), "Failed": len(chosen) - len(done)}
            rows.append({"Files": title, "Aligner": name, **counts, **summary(errors)})
    record("alignment-words", rows, FORMATS)


def phones() -> None:
    english = [(own.path, own.phones) for own in timit(SCORED_REGIONS) if own.is_intact]
    rows = []
    for title, takes in {"VoxAngeles": list(voxangeles()), "TIMIT, intact": english}.items():
        errors = []
        for path, true in takes:
            errors += edge_errors(tonguetrace.align(path, phones=typed(true))["phones"], true)
        rows.append({"Set": title, "Files": len(takes), **summary(errors)})
    record("alignment-phones", rows, FORMATS)


def hour() -> None:
    """One file with a plain transcript, against the same utterances aligned one by one."""
    every = _librispeech()
    strangers = iter([path for path, _ in every if path.parent.name == STRANGER])
    parts, texts, expected, seconds, untranscribed = [], [], [], 0.0, 0.0
    for path, text in every:
        # A minute of the stranger's speech after every nine.
        while seconds % 600 > 540 and untranscribed < 60 * (1 + seconds // 600):
            parts.append(_pcm(samples_of(next(strangers))))
            seconds, untranscribed = (own + len(parts[-1]) / SAMPLE_RATE for own in (seconds, untranscribed))
        if seconds >= 3600:
            break
        parts.append(_pcm(samples_of(path)))
        pieces = tonguetrace.align(parts[-1], sample_rate=SAMPLE_RATE, text=text)["words"]
        expected += [Interval(start + seconds, end + seconds, label) for start, end, label in pieces]
        texts.append(text)
        seconds += len(parts[-1]) / SAMPLE_RATE
    with tempfile.TemporaryDirectory() as folder:
        wavfile.write(sound := Path(folder, "hour.wav"), SAMPLE_RATE, np.concatenate(parts))
        sound.with_suffix(".txt").write_text("\n".join(texts))
        _, megabytes = run_command("align", sound, "-o", sound.with_suffix(".TextGrid"))
        found = tonguetrace.read_labels(sound.with_suffix(".TextGrid"))["words"]
    rows = {
        "Minutes": seconds / 60,
        "Of those, untranscribed": untranscribed / 60,
        "Words": len(expected),
        "Word edges within 100 ms of the pieces'": _share_near(found, expected),
        "Peak memory, MB": megabytes,
        "LibriSpeech transcripts read": len(every),
        "Of those, refused": sum(not Lexicon().tokens(text) for _, text in every),
    }
    formats = dict.fromkeys(rows, ",.0f") | {"Word edges within 100 ms of the pieces'": ".1%"}
    record("alignment-hour", [{"Measure": name, "Value": value} for name, value in rows.items()], formats)


def speed() -> None:
    """From samples in memory to edges, by CPU time, once each aligner has loaded its model."""
    peer = Pocketsphinx()
    known = [(path, text) for path, text in _librispeech()[::7] if peer.knows(text)][:10]
    short = [(samples_of(path), text) for path, text in known]
    long = [(np.concatenate([samples for samples, _ in short]), " ".join(text for _, text in short))]
    aligners = {
        "tonguetrace": lambda samples, text: tonguetrace.align(samples, sample_rate=SAMPLE_RATE, text=text),
        "pocketsphinx": peer.words_and_phones,
        "pocketsphinx, words only": peer.words,
    }
    seconds, rows = len(long[0][0]) / SAMPLE_RATE, []
    for title, takes in {
        "10 utterances": short,
        f"The same as one file of {seconds / 60:.0f} min": long,
    }.items():
        speeds = {}
        for name, align in aligners.items():
            align(*short[0])
            started = time.process_time()
            for take in takes:
                align(*take)
            speeds[name] = seconds / (time.process_time() - started)
        rows += [
            {
                "Input": title,
                "Aligner": name,
                "× real time": own,
                "tonguetrace's ratio": speeds["tonguetrace"] / own,
            }
            for name, own in speeds.items()
        ]
    record("alignment-speed", rows, {"× real time": ".0f", "tonguetrace's ratio": ".1f"})


def table() -> None:
    """Whole commands in fresh processes, with one job, by CPU time."""
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        for number, (path, text) in enumerate(_librispeech()[::25][:40]):
            (sound := folder / "short" / f"{number}.wav").parent.mkdir(exist_ok=True)
            wavfile.write(sound, SAMPLE_RATE, _pcm(samples_of(path)))
            sound.with_suffix(".lab").write_text(text)
        long = folder / "long.wav"
        joined = np.concatenate([wavfile.read(path)[1] for path in sorted(folder.glob("short/*.wav"))])
        wavfile.write(long, SAMPLE_RATE, np.resize(joined, 1000 * SAMPLE_RATE))
        intervals = [Interval(n / 50, (n + 1) / 50, "aik"[n % 3]) for n in range(50_000)]
        write_textgrid(long.with_suffix(".TextGrid"), {"phones": intervals}, 1000)
        for title, source in {
            "40 utterances to align": folder / "short",
            "50,000 intervals in 17 min": long,
        }.items():
            apart = sum(
                _cost(command, source, "-o", folder / f"{command}-{source.stem}", "--jobs", 1)[0]
                for command in ("invert", "acoustics")
            )
            seconds, megabytes = _cost("measure", source, "-o", folder / "table.csv", "--jobs", 1)
            rows.append(
                {
                    "Input": title,
                    "invert and acoustics, s": apart,
                    "measure, s": seconds,
                    "measure, MB": megabytes,
                }
            )
    record("measure", rows, {"invert and acoustics, s": ".1f", "measure, s": ".1f", "measure, MB": ".0f"})


def _cost(*arguments: object) -> tuple[float, float]:
    """A command's CPU seconds and peak MB."""
    before = os.times()
    _, megabytes = run_command(*arguments)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system,
        megabytes,
    )


def _librispeech() -> list[tuple[Path, str]]:
    lines = (line.split(" ", 1) for line in (DATA / "librispeech/text").read_text().splitlines())
    return [(DATA / "librispeech" / name.partition("-")[0] / f"{name}.opus", text) for name, text in lines]


def _pcm(samples: np.ndarray) -> np.ndarray:
    return (samples.clip(-1, 1) * 32767).astype(np.int16)


def _share_near(found: list[Interval], expected: list[Interval]) -> float:
    """Of the expected edges, those that the same word has within 100 ms."""
    edges: dict[str, list[tuple[float, float]]] = {}
    for start, end, label in found:
        edges.setdefault(label, []).append((start, end))
    apart = [
        np.abs(np.subtract(edges.get(label, [(np.inf,) * 2]), (start, end))).min(axis=0)
        for start, end, label in expected
    ]
    return float(np.mean(np.less_equal(apart, 0.1)))


if __name__ == "__main__":
    notices.disabled = True  # LibriSpeech has many guessed words
    run_parts([words, phones, hour, speed, table])
