"""A cache of finished stages. A stage is redone when its inputs or its code change."""

import ast
import hashlib
import importlib.util
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import grimp


class Stages:
    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self._imports = grimp.build_graph("training", "tonguetrace", cache_dir=None)

    def run(self, name: str, make: Callable[..., None], *inputs: Path | float) -> Path:
        """The folder that `make(folder, *inputs)` fills. An input is a number, a file or a folder."""
        key = hashlib.sha256(repr([self._code(make), *map(self._state, inputs)]).encode()).hexdigest()
        folder = self.cache / f"{name}-{key[:12]}"
        if folder.exists():
            print(f"{name}: kept", flush=True)
            return folder
        unfinished, started = self.cache / f"{name}-unfinished", time.monotonic()
        for stale in self.cache.glob(f"{name}-*"):
            shutil.rmtree(stale)
        unfinished.mkdir(parents=True)
        make(unfinished, *inputs)
        print(f"{name}: made in {time.monotonic() - started:.0f} s", flush=True)
        return unfinished.rename(folder)

    def _code(self, function: Callable[..., None]) -> list[str]:
        """Its module and all of ours that this imports, without comments and layout."""
        own = function.__module__
        modules = {own} | (
            self._imports.find_upstream_modules(own) if own in self._imports.modules else set()
        )
        sources = (Path(importlib.util.find_spec(name).origin).read_text("utf-8") for name in sorted(modules))
        return [function.__name__, *(ast.dump(ast.parse(source)) for source in sources)]

    def _state(self, value: Path | float) -> object:
        if not isinstance(value, Path):
            return value
        if value.is_relative_to(self.cache):  # an earlier stage's, whose name holds its key
            return value.relative_to(self.cache).as_posix()
        files = [value] if value.is_file() else sorted(path for path in value.rglob("*") if path.is_file())
        return [
            (path.relative_to(value).as_posix(), hashlib.sha256(path.read_bytes()).digest()) for path in files
        ]
