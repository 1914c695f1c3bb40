"""Pack CMUdict, and train the network that pronounces English words from their spelling.

    python -m training.spelling cmudict.dict

The file is that of https://github.com/cmusphinx/cmudict. One word in fifty is kept out, for the score.
"""

import gzip
import re
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch

from tonguetrace.phonetics import english
from tonguetrace.phonetics.letters import LETTERS, sounds_of_letters
from tonguetrace.phonetics.spelling import Weights, feature_count, features, guess_pronunciation

DATA = Path(__file__).parents[1] / "src" / "tonguetrace" / "data"
WIDTH, EPOCHS, BATCH = 256, 4, 512
RAREST_SOUND = 40  # uses; rarer pairs of phones come from abbreviations and from mistakes


def pack(source: Path) -> None:
    pronunciations = defaultdict(list)
    for line in source.read_text("utf-8").splitlines():
        word, *codes = line.partition("#")[0].split()
        pronunciations[re.sub(r"\(\d\)$", "", word)].append(" ".join(codes))
    lines = sorted(f"{word}\t{'|'.join(own)}\n" for word, own in pronunciations.items())
    (DATA / "cmudict.txt.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def examples(words: list[str]) -> tuple[list[str], torch.Tensor, torch.Tensor]:
    """What a letter can stand for, and the inputs and the answer for each letter of the words."""
    spelled = {word: sounds_of_letters(word, english.look_up(word)[0]) for word in words}
    spelled = {word: [" ".join(codes) for codes in own] for word, own in spelled.items() if own}
    counts = Counter(sound for own in spelled.values() for sound in own)
    sounds = sorted(sound for sound, count in counts.items() if count >= RAREST_SOUND)
    numbers = {sound: number for number, sound in enumerate(sounds)}
    inputs, answers = [], []
    for word, own in spelled.items():
        if all(sound in numbers for sound in own):
            answer = [numbers[sound] for sound in own]
            inputs += [features(word, place, answer[place + 1 :], sounds) for place in range(len(word))]
            answers += answer
    return sounds, torch.from_numpy(np.array(inputs)), torch.tensor(answers)


def train(words: list[str]) -> Weights:
    torch.manual_seed(0)
    sounds, inputs, answers = examples(words)
    embedding = torch.nn.EmbeddingBag(feature_count(len(sounds)), WIDTH, mode="sum")
    torch.nn.init.normal_(embedding.weight, std=0.1)
    hidden, output = torch.nn.Linear(WIDTH, WIDTH), torch.nn.Linear(WIDTH, len(sounds))
    network = torch.nn.Sequential(embedding, torch.nn.ReLU(), hidden, torch.nn.ReLU(), output)
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(answers)).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=len(batches), pct_start=0.1)
    for rows in batches:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(inputs[rows]), answers[rows]).backward()
        optimiser.step()
        schedule.step()
    parameters = {
        "embedding": embedding.weight,
        "hidden": hidden.weight.T,
        "hidden_bias": hidden.bias,
        "output": output.weight.T,
        "output_bias": output.bias,
    }
    return {name: value.detach().numpy() for name, value in parameters.items()} | {"sounds": np.array(sounds)}


def share_right(words: list[str], weights: Weights) -> float:
    """Of whole words, whatever their stress."""

    def bare(codes: english.Codes) -> list[str]:
        return [code.rstrip("012") for code in codes]

    return np.mean([bare(guess_pronunciation(w, weights)) in map(bare, english.look_up(w)) for w in words])


def main() -> None:
    torch.set_flush_denormal(True)
    pack(Path(sys.argv[1]))
    listed = (line.partition("\t")[0] for line in english.entries())
    words = [word for word in listed if set(word) <= set(LETTERS)]
    kept_out = {word for word in words if zlib.crc32(word.encode()) % 50 == 0}
    weights = train([word for word in words if word not in kept_out])
    halved = {name: array if name == "sounds" else array.astype("f2") for name, array in weights.items()}
    np.savez_compressed(DATA / "spelling.npz", **halved)
    print(f"{share_right(sorted(kept_out), weights):.1%} of {len(kept_out)} unseen words are wholly right")


if __name__ == "__main__":
    main()
