"""Labels: TextGrids against Praat itself, and the other formats against files with known contents."""

import random

import parselmouth
import pytest
from parselmouth.praat import call

from tonguetrace import TonguetraceError, read_labels, sample_clip
from tonguetrace.io.labels import (
    Interval,
    choose_tier,
    is_transcript,
    note_overrun,
    tier_speakers,
    write_textgrid,
)

PRAAT_FORMS = ["text", "short text", "chronological text", "binary"]
AWKWARD = ['"', '""', "\n", " ", "!", "<exists>", "-1", "xmin = 3", "item [2]:", "a", "é", "ß", "\\sh"]
BEYOND_LATIN = ["ʃ", "t͡s", "语", "𝕏"]


def in_praat(grid):
    """The labelled entries of a TextGrid, as Praat tells them."""
    tiers = {}
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            count = call(grid, "Get number of intervals", tier)
            queries = ["Get start time of interval", "Get end time of interval", "Get label of interval"]
        else:
            count = call(grid, "Get number of points", tier)
            queries = ["Get time of point", "Get time of point", "Get label of point"]
        entries = [tuple(call(grid, query, tier, n) for query in queries) for n in range(1, count + 1)]
        tiers[call(grid, "Get tier name", tier)] = [entry for entry in entries if entry[2].strip()]
    return tiers


def random_grid(rng, pieces):
    start, scale = rng.choice([0, -0.5, 12.5]), rng.choice([1e-4, 1, 3600])
    grid = call("Create TextGrid", start, start + scale, "phones marks Mary", "marks")
    for tier in (1, 2, 3):
        times = sorted(start + scale * rng.uniform(0.01, 0.99) for _ in range(rng.randrange(5)))
        for number, time in enumerate(times, 1):
            label = "".join(rng.choices(pieces, k=rng.randrange(4)))
            if tier == 2:
                call(grid, "Insert point", tier, time, label)
            else:
                call(grid, "Insert boundary", tier, time)
                call(grid, "Set interval text", tier, number, label)
    return grid


def short_grid(path, entries, count=None):
    header = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 2 <exists> 1 "IntervalTier" "a" 0 2'
    path.write_text("\n".join([header, str(count or len(entries)), *entries, ""]), "utf-8")
    return path


@pytest.mark.parametrize("form", PRAAT_FORMS)
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "try ISO Latin-1, then UTF-16"])
def test_whatever_praat_saves_is_read_as_praat_reads_it(tmp_path, form, encoding):
    rng, path = random.Random(form + encoding), tmp_path / "a.TextGrid"
    call("Text writing preferences", encoding)
    for pieces in [AWKWARD, AWKWARD + BEYOND_LATIN] * 4:
        call(random_grid(rng, pieces), f"Save as {form} file", str(path))
        assert read_labels(path) == in_praat(parselmouth.read(str(path)))


def test_praat_reads_what_is_written(tmp_path):
    rng = random.Random(0)
    for number in range(15):
        tiers = in_praat(random_grid(rng, AWKWARD + BEYOND_LATIN))
        path = tmp_path / f"{number}.TextGrid"
        write_textgrid(path, {name: [Interval(*e) for e in entries] for name, entries in tiers.items()}, 1)
        assert in_praat(parselmouth.read(str(path))) == tiers == read_labels(path)


@pytest.mark.parametrize(
    "entries",
    [
        ['0 0.4500001 "she"', '0.45 2 "sells"'],
        ['0 6.25e-05 "a"', '6.25E-05 +2 "b"'],
        ['1 2 "second"', '0 1 "first"'],
        ['from 0 to 1/4 says "a" ! "not" 3 this', '25% 2s "b"'],
        ['0 1 "a"', '1 1 "b"'],
    ],
)
def test_textgrids_that_other_programs_wrote_are_read_as_praat_reads_them(tmp_path, entries):
    path = short_grid(tmp_path / "a.TextGrid", entries)
    assert read_labels(path) == in_praat(parselmouth.read(str(path)))
    assert len(read_labels(path)["a"]) == 2


@pytest.mark.parametrize("form", ["text", "short text", "binary"])
def test_a_textgrid_that_is_cut_off_anywhere_is_refused(tmp_path, form):
    path = tmp_path / "a.TextGrid"
    call("Text writing preferences", "UTF-8")
    call(random_grid(random.Random(3), ["ab"]), f"Save as {form} file", str(path))
    whole = path.read_bytes().rstrip()
    for size in range(1, len(whole), 7):
        path.write_bytes(whole[:size])
        with pytest.raises(TonguetraceError, match=r"a\.TextGrid"):
            read_labels(path)


def test_labels_past_the_announced_size_or_the_recording_get_a_notice(tmp_path, caplog):
    path = short_grid(tmp_path / "a.TextGrid", ['0 1 "a"', '1 2 "b"'], count=1)
    tiers = read_labels(path)
    assert tiers == {"a": [(0, 1, "a")]} and "more than its sizes" in caplog.text
    note_overrun(tiers, 0.95, path)
    assert "longer" not in caplog.text
    note_overrun(tiers, 0.5, path)
    assert "longer than the recording" in caplog.text


def test_tiers_of_one_name_are_kept_apart_and_a_chosen_one_is_trimmed(tmp_path):
    grid = call("Create TextGrid", 0, 1, "phones phones", "")
    call(grid, "Set interval text", 2, 1, "a ")
    grid.save(str(tmp_path / "a.TextGrid"))
    tiers = read_labels(tmp_path / "a.TextGrid")
    assert tiers == {"phones": [], "phones_2": [(0, 1, "a ")]}
    assert choose_tier(tiers, None, "a") == [(0, 1, "a")]


def test_no_label_is_lost_to_an_overlap_or_a_shared_time(tmp_path, caplog):
    tiers = {
        "phones": [Interval(0, 0.4500001, "a"), Interval(0.45, 0.45, "b"), Interval(0.45, 1, "c")],
        "marks": [Interval(0.3, 0.3, "x"), Interval(0.3, 0.3, "y")],
    }
    write_textgrid(tmp_path / "a.TextGrid", tiers, 1)
    found = in_praat(parselmouth.read(str(tmp_path / "a.TextGrid")))
    for name, entries in tiers.items():
        assert found[name] == [pytest.approx(tuple(entry), abs=1e-5) for entry in entries]
    assert not caplog.text


def test_a_long_textgrid_goes_out_and_back(tmp_path):
    tiers = {"phones": [Interval(n / 10, (n + 1) / 10, f"p{n}") for n in range(50_000)]}
    write_textgrid(tmp_path / "a.TextGrid", tiers, 5000)
    assert read_labels(tmp_path / "a.TextGrid") == tiers


def elan_tier(attributes, annotations):
    def element(name, links, text):
        kind = "ALIGNABLE" if "TIME_SLOT" in links else "REF"
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        opening = f'<{kind}_ANNOTATION ANNOTATION_ID="{name}" {links}>'
        return f"<ANNOTATION>{opening}{value}</{kind}_ANNOTATION></ANNOTATION>"

    return f"<TIER {attributes}>{''.join(element(*annotation) for annotation in annotations)}</TIER>"


def test_elan_with_dependent_tiers_an_offset_and_participants(tmp_path):
    def between(first, second):
        return f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{second}"'

    tiers = [
        elan_tier(
            'TIER_ID="morphemes" PARENT_REF="words"',
            [
                ("m2", 'ANNOTATION_REF="w2" PREVIOUS_ANNOTATION="m1"', "-s"),
                ("m1", 'ANNOTATION_REF="w2"', "sell"),
            ],
        ),
        elan_tier('TIER_ID="said" PARTICIPANT="Zoë"', [("u", between("t1", "t3"), "she &amp; sells")]),
        elan_tier(
            'TIER_ID="words" PARENT_REF="said"',
            [("w1", between("t1", "t2"), "she"), ("w2", between("t2", "t3"), "sells")],
        ),
        elan_tier('TIER_ID="note" PARENT_REF="said"', [("n", 'ANNOTATION_REF="u"', "")]),
    ]
    (path := tmp_path / "a.eaf").write_text(
        '<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">'
        '<MEDIA_DESCRIPTOR MIME_TYPE="audio/x-wav" TIME_ORIGIN="1000"/></HEADER><TIME_ORDER>'
        '<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="200"/><TIME_SLOT TIME_SLOT_ID="t2"/>'
        f'<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="1000"/></TIME_ORDER>{"".join(tiers)}'
        "</ANNOTATION_DOCUMENT>",
        "utf-8",
    )
    assert read_labels(path) == {
        "morphemes": [(1.6, 1.8, "sell"), (1.8, 2, "-s")],
        "said": [(1.2, 2, "she & sells")],
        "words": [(1.2, 1.6, "she"), (1.6, 2, "sells")],
        "note": [],
    }
    assert tier_speakers(path) == {"said": "Zoë"}
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(TonguetraceError, match="ELAN"):
        read_labels(path)


SPACED = {"phones": [(0, 0.5, "a"), (0.5, 1.2, "b c")]}
HTK = {"phones": [(0, 0.25, "dh"), (0.25, 0.4, "ax")], "words": [(0, 0.4, "THE")]}


@pytest.mark.parametrize(
    ("name", "text", "tiers"),
    [
        ("a.lab", "0 0.5 a\n0.5 1.2 b c\n", SPACED),
        ("a.lab", "0 5000000 a\r\n5000000 12000000 b c", SPACED),
        ("a.lab", "signal x\n#\n 0.5 26 a\n 1.2 26 b c\n", SPACED),
        ("a.lab", "0 1 tone 1\n1 2 tone 2\n", {"phones": [(0, 1, "tone 1"), (1, 2, "tone 2")]}),
        ("a.lab", "0 2500000 dh -830.25 THE\n2500000 4000000 ax -402.1\n", HTK),
        ("a.lab", "0 2500000 dh THE\n2500000 4000000 ax\n", HTK),
        ("a.PHN", "0 3200 h#\n3200 4800 sh\n", {"phones": [(0, 0.2, "h#"), (0.2, 0.3, "sh")]}),
        ("a.wrd", "2400 7200 café\n", {"words": [(0.15, 0.45, "café")]}),
        ("a.align", "0 5000 sil\n", {"words": [(0, 0.2, "sil")]}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_with_a_line_for_each_interval(tmp_path, name, text, tiers, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_labels(tmp_path / name) == tiers
    assert not is_transcript(tmp_path / name)


@pytest.mark.parametrize("name", ["a.TextGrid", "a.lab", "a.eaf"])
def test_text_that_is_not_labels_is_refused(tmp_path, name):
    (tmp_path / name).write_text("THE WORDS OF THE PROMPT\n")
    with pytest.raises(TonguetraceError, match=name):
        read_labels(tmp_path / name)
    assert is_transcript(tmp_path / name) == (name == "a.lab")


@pytest.mark.parametrize(("name", "encoding"), [("a.lab", "utf-8"), ("a.txt", "utf-16")])
def test_a_textgrid_is_known_whatever_its_name(tmp_path, name, encoding):
    original = sample_clip().with_suffix(".TextGrid")
    (tmp_path / name).write_text(original.read_text("utf-8"), encoding)
    assert read_labels(tmp_path / name) == read_labels(original) and not is_transcript(tmp_path / name)


def test_audacitys_labels(tmp_path):
    (tmp_path / "a.txt").write_text("0.150000\t0.450000\tshe sells\n1.000000\t1.000000\tburst\n")
    assert read_labels(tmp_path / "a.txt") == {"labels": [(0.15, 0.45, "she sells"), (1, 1, "burst")]}


def test_a_table_of_intervals_keeps_the_time_of_a_sample(tmp_path, run):
    (tmp_path / "a.phn").write_text("1 4559 sh\n")
    run("invert", sample_clip(), "--textgrid", tmp_path / "a.phn", "-o", tmp_path / "a.csv")
    assert "phones,sh,6.25e-05,0.2849375," in (tmp_path / "a.csv").read_text("utf-8")
