"""The manual's examples run, and its links lead somewhere."""

import doctest
import importlib
import inspect
import json
import pkgutil
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import tonguetrace
from simulation import made
from tonguetrace.cli import parse
from tonguetrace.corpus.description_file import parse_description

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


@pytest.fixture
def desk(tmp_path, monkeypatch, speech, lab, talking):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    for stem in ("speech", "teacher", "recordings/one", "recordings/more/two"):
        made.wav(Path(f"{stem}.wav"), speech)
        shutil.copy(tonguetrace.sample_clip().with_suffix(".TextGrid"), f"{stem}.TextGrid")
    shutil.copy(talking[0], "clip.mp4")
    shutil.copytree(lab.parent, "lab")
    header = b"AG50xDATA_V003\n00000100\nNumberOfChannels=8\nSamplingFrequencyHz=250\n".ljust(100, b"\0")
    Path("sweep.pos").write_bytes(
        header + np.random.default_rng(0).normal(0, 3, (50, 8, 7)).astype("<f4").tobytes()
    )


@each_page
def test_examples_run(path, desk, run):
    for language, code in re.findall(r"```(\w+)\n(.*?)```", path.read_text("utf-8"), re.S):
        commands = [
            shlex.split(line, comments=True)[1:]
            for line in code.splitlines()
            if line.startswith("tonguetrace ")
        ]
        if language == "python":
            exec(code, {})
        elif language == "toml":
            assert parse_description(tomllib.loads(code))
        for arguments in commands:
            if language == "sh":
                run(*arguments)
                assert "-o" not in arguments or Path(arguments[arguments.index("-o") + 1]).exists()
            else:
                assert parse(arguments).run


@each_page
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_api_page_names_all_that_is_public():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in tonguetrace.__all__ if f"`{name}" not in page] == ["__version__"]


PUBLIC = [name for name in tonguetrace.__all__ if not name.startswith("_")]


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_explain_themselves_and_refuse_a_mistyped_keyword(name):
    public = getattr(tonguetrace, name)
    assert inspect.getdoc(public)
    if inspect.isfunction(public):
        assert ">>>" in public.__doc__
        kinds = [parameter.kind for parameter in inspect.signature(public).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in kinds


def test_docstring_examples_run(desk):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    public = {name: getattr(tonguetrace, name) for name in PUBLIC} | {"tonguetrace": tonguetrace}
    for found in pkgutil.walk_packages(tonguetrace.__path__, "tonguetrace."):
        for test in doctest.DocTestFinder().find(importlib.import_module(found.name), extraglobs=public):
            runner.run(test)
    assert runner.tries > len(PUBLIC) and not runner.failures


def test_the_tables_of_results_are_those_of_the_benchmarks():
    """No table is missing from the page, or has lost a row."""
    page = (ROOT / "docs/results.md").read_text("utf-8")
    blocks = dict(re.findall(r"<!-- table: ([\w-]+) -->\n(.*?)<!-- end -->", page, re.S))
    tables = {
        path.stem: json.loads(path.read_text("utf-8")) for path in ROOT.glob("benchmarks/results/*.json")
    }
    assert {name: len(block.splitlines()) - 2 for name, block in blocks.items()} == {
        name: len(table["rows"]) for name, table in tables.items()
    }
