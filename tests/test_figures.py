"""`figure`, as a command and as a function."""

import av
import numpy as np
import pytest

from simulation import made
from tonguetrace import TonguetraceError, Tracks, figure, read_sound, sample_clip
from tonguetrace.corpus.sources import open_take
from tonguetrace.figures.slide import Slide
from tonguetrace.io.video import read_pictures
from tonguetrace.tracks import coordinates
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.scene import scene_of


def texts(drawn):
    return [text.get_text() for text in drawn.findobj(lambda artist: hasattr(artist, "get_text"))]


def frames(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [
        ("a.svg", "--time 1 2 --names", b"<?xml"),
        ("a.pdf", "--labels IY K", b"%PDF"),
        ("a.png", "--tier words --labels tea", b"\x89PNG"),
        ("b.PNG", "--tracks", b"\x89PNG"),
    ],
)
def test_still_figures(tmp_path, run, name, options, start):
    run("figure", sample_clip(), *options.split(), "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("a.png", "--at 2", "from 0 to 1"),
        ("a.png", "--at 50", "from 0 to 1"),
        ("a.png", "--at nan", "from 0 to 1"),
        ("a.png", "--time 1 --at 0.2", "means of labels"),
        ("a.png", "--time 50", "has no tongue at 50 s"),
        ("a.png", "--labels ZH", "no interval is labelled ZH"),
        ("a.png", "--slow 2", "for a film"),
        ("a.png", "--tracks tongue_nose", "no channel tongue_nose"),
        ("a.mp4", "--time 1", "start and then its end"),
        ("a.mp4", "--time 2 1", "start and then its end"),
        ("a.gif", "--time 3 9", "runs from"),
        ("a.mp4", "--time 0 5000", "at most 60 minutes"),
        ("a.mp4", "--labels IY", "--labels and --tracks are for"),
        ("a.mp4", "--slow 0", "--slow is from"),
        ("a.obj", "", "one moment"),
        ("a.wav", "", "end the name"),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, run, name, options, complaint):
    assert complaint in run("figure", sample_clip(), *options.split(), "-o", tmp_path / name, fails=True)
    assert not list(tmp_path.iterdir())


def test_only_our_own_figure_is_replaced_without_force(tmp_path, run, speech):
    made.wav(tmp_path / "c.wav", speech)
    (video := tmp_path / "c.mp4").write_bytes(b"the speaker's face")
    assert "not ours" in run("figure", tmp_path / "c.wav", "-o", video, fails=True)
    assert video.read_bytes() == b"the speaker's face"
    (picture := tmp_path / "c.svg").write_text("mine")
    for options in (["--force"], []):
        run("figure", tmp_path / "c.wav", "--time", 1, "-o", picture, *options)
    assert picture.read_text("utf-8").startswith("<?xml")


def test_a_figure_says_what_it_rests_on(clean):
    estimated = texts(figure(clean, time=1, names=True))
    assert {"Tongue estimated from sound", "10 mm", "90% band", "epiglottis"} <= set(estimated)
    measured = texts(figure(made.say(made.SENTENCES[0]).motion.select(made.TONGUE_XZ), time=1))
    assert {"Motion measured by sensors", "unknown", "sensor"} <= set(measured)


def test_a_film_shows_its_stretch_at_1080p_with_its_sound(tmp_path, run, speech):
    run("figure", sample_clip(), "--time", 1.4, 1.7, "-o", tmp_path / "a.mp4")
    pictures = list(read_pictures(tmp_path / "a.mp4"))
    assert len(pictures) == 15 and pictures[0].size == (1920, 1080)
    heard = read_sound(tmp_path / "a.mp4", sample_rate=16000).samples[:4800]
    assert np.corrcoef(heard, speech[22400:27200])[0, 1] > 0.98


def test_slow_motion_keeps_the_pitch(tmp_path, clean):
    time = np.arange(16000) / 16000
    made.wav(tmp_path / "tone.wav", 0.3 * np.sin(2 * np.pi * 440 * time) * (time > 0.55))
    figure(clean, tmp_path / "a.mp4", time=(0.5, 0.6), slow=4, sound=tmp_path / "tone.wav")
    heard = read_sound(tmp_path / "a.mp4", sample_rate=16000).samples[:6400]
    assert len(list(read_pictures(tmp_path / "a.mp4"))) == 20
    assert np.abs(np.fft.rfft(heard, 16000)).argmax() == pytest.approx(440, abs=5)
    assert heard[:2200].std() < 0.02 and heard[4000:6000].std() > 0.15


def test_a_gif_of_a_stretch_is_that_part_of_a_longer_one(tmp_path, clean):
    long, short = (
        frames(figure(clean, tmp_path / f"{start}.gif", time=(start, 1.6))) for start in (1.2, 1.4)
    )
    head = np.s_[:, :520]
    differences = [np.abs(frame[head].astype(int) - short[0][head]).mean() for frame in long]
    assert (len(long), len(short), np.argmin(differences)) == (10, 5, 5)
    assert short[0][0, -1].tolist() == [255, 255, 255]


def test_the_mesh_is_as_wide_as_the_tracks_say(tmp_path, clean):
    lines = figure(clean, tmp_path / "a.obj", time=1).read_text().splitlines()
    vertices = np.array([line.split()[1:] for line in lines if line[0] == "v"], float)
    assert np.ptp(vertices[:, 1]) == pytest.approx(clean["tongue_width"][50], abs=0.01)


def test_a_plot_derives_speed_and_shows_a_stretch():
    time = np.arange(400) / 200
    circle = Tracks.from_array(
        time, 5 * np.column_stack([np.cos(4 * time), np.sin(4 * time)]), ["TT_x", "TT_z"], "mm"
    )
    np.testing.assert_allclose(circle.plot(["TT_speed"]).axes[0].lines[0].get_ydata()[50:-50], 20, atol=0.1)
    shown, speed = figure(circle, tracks="TT_speed", time=(0.5, 1)).axes[0].lines[0].get_data()
    assert (shown[0], shown[-1]) == (0.5, 1) and np.abs(speed - 20).max() < 0.1


@pytest.fixture
def contours():
    """Four frames of a flat contour in pixels, at heights 10, 20, 30 and 50. The last point is seen once."""
    points = np.zeros((4, 5, 2))
    points[..., 0], points[..., 1] = np.linspace(80, 0, 5), np.array([[10], [20], [30], [50]])
    points[1:, -1] = np.nan
    names = coordinates(f"contour_{number:02d}" for number in range(1, 6))
    return Tracks.from_array(np.arange(4) / 10, points.reshape(4, -1), names, "px")


def test_contours_are_averaged_by_label(tmp_path, contours):
    (labels := tmp_path / "a.lab").write_text("0 0.04 a\n0.06 0.14 a\n0.16 0.24 a\n0.26 0.34 $k$\n")
    axes = figure(contours, textgrid=labels, labels="a").axes[0]
    (mean,) = axes.lines
    assert mean.get_label() == "a  (n = 3)" and "px" in axes.get_xlabel()
    np.testing.assert_allclose(mean.get_ydata(), [62 / 3] * 4 + [np.nan])
    with pytest.raises(TonguetraceError, match="no tongue at 2 s"):
        figure(contours, time=2)


def test_contours_make_a_film(tmp_path, contours):
    shown = [frame[:, :530].astype(int) for frame in frames(figure(contours, tmp_path / "a.gif"))]
    rows = [np.nonzero(frame[..., 0] - frame[..., 1] > 60)[0].mean() for frame in shown[:8]]
    assert (np.diff(rows) < 0).all()  # the red line rises


@pytest.mark.parametrize("names", [False, True])
def test_a_films_picture_keeps_nothing_of_those_before_it(names):
    take = open_take(sample_clip())
    scene, poses = scene_of(take.tract), pose_rows(take.fitted_tracks.at(np.arange(0.5, 2, 0.3)), take.tract)
    used, fresh = (Slide(scene, poses, 270, "", 2, names=names) for _ in range(2))
    for number, pose in enumerate(poses):
        before = used.image(number, pose, ["a very long word" * number, "Ẫ̰ɡ͡ɟ"]).copy()
    after = used.image(9.0, poses[0], ["a", ""])
    assert (after == fresh.image(9.0, poses[0], ["a", ""])).all()
    assert (after != before).any(axis=2).mean() > 0.02
