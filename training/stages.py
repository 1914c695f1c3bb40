"""A cache of finished stages. A stage is redone when its inputs or its code change."""

import ast
import hashlib
import importlib.util
import multiprocessing
import pkgutil
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import grimp

PACKAGES = ["training", "tonguetrace"]


@dataclass(frozen=True)
class Stages:
    cache: Path

    def run(self, name: str, function: str, *inputs: Path | float) -> Path:
        """The folder that `function(folder, *inputs)` fills. An input is a number, a file or a folder.

        `function` is named as "module:function". A process of its own gives its memory back.
        """
        state = [function, _code(function.partition(":")[0]), *map(self._state, inputs)]
        folder = self.cache / f"{name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"
        if folder.exists():
            print(f"{name}: kept", flush=True)
            return folder
        for stale in self.cache.glob(f"{name}-*"):
            shutil.rmtree(stale)
        unfinished, started = self.cache / f"{name}-unfinished", time.monotonic()
        unfinished.mkdir(parents=True)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(_call, function, unfinished, *inputs).result()
        print(f"{name}: made in {time.monotonic() - started:.0f} s", flush=True)
        return unfinished.rename(folder)

    def _state(self, value: Path | float) -> object:
        if not isinstance(value, Path):
            return value
        if value.is_relative_to(self.cache):  # an earlier stage's, whose name holds its key
            return value.relative_to(self.cache).as_posix()
        files = [value] if value.is_file() else sorted(path for path in value.rglob("*") if path.is_file())
        return [
            (path.relative_to(value).as_posix(), hashlib.sha256(path.read_bytes()).digest()) for path in files
        ]


def _code(module: str) -> list[str]:
    """A module and all of ours that it imports, without comments and layout."""
    imports = grimp.build_graph(*PACKAGES, cache_dir=None)
    files = (
        importlib.util.find_spec(name).origin
        for name in sorted({module, *imports.find_upstream_modules(module)})
    )
    return [ast.dump(ast.parse(Path(file).read_text("utf-8"))) for file in files]


def _call(function: str, *arguments: Path | float) -> None:
    pkgutil.resolve_name(function)(*arguments)
