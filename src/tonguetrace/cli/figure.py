from argparse import ArgumentParser, Namespace

from tonguetrace.cli.options import add_output
from tonguetrace.cli.progress import progress_bar
from tonguetrace.cli.view import add_take_options, take_options
from tonguetrace.corpus.opening import open_take
from tonguetrace.errors import TonguetraceError
from tonguetrace.figures import outlines
from tonguetrace.figures.plots import FIGURE_FORMATS, save_figure
from tonguetrace.io.atomic import refuse_to_overwrite
from tonguetrace.io.labels import choose_tier


def configure(parser: ArgumentParser) -> None:
    add_output(parser, "OUT", "outlines (.svg, .pdf, .png), the animation (.mp4), or the surface (.obj)")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--time", nargs="+", type=float, metavar="S", help="the outline at each of these times")
    what.add_argument(
        "--labels", nargs="*", metavar="LABEL", help="the mean outline for these labels, or for all"
    )
    what.add_argument(
        "--tracks", nargs="*", metavar="NAME", help="plot these channels, or the usual ones, against time"
    )
    parser.add_argument("--tier", metavar="NAME", help="the tier of the labels (default: the phones)")
    parser.add_argument(
        "--at", type=float, default=0.5, metavar="FRACTION", help="where in each interval (default: 0.5)"
    )
    add_take_options(parser)


def run(options: Namespace) -> None:
    kind = options.output.suffix.lower()[1:]
    if kind not in (*FIGURE_FORMATS, "mp4", "obj"):
        raise TonguetraceError(
            f"{options.output}: end the name in .{', .'.join(FIGURE_FORMATS)}, .mp4 or .obj"
        )
    if kind == "obj" and len(options.time or ()) != 1:
        raise TonguetraceError("a mesh is of one moment, so give one --time")
    take = open_take(options.input, **take_options(options))
    refuse_to_overwrite([options.output], take.files)
    if kind == "mp4":
        with progress_bar(options.output.name) as progress:
            outlines.write_animation(take, options.output, progress)
    elif kind == "obj":
        outlines.write_mesh(outlines.pose_at(take, options.time[0]), options.output)
    elif options.tracks is not None:
        save_figure(take.tracks.plot(options.tracks), options.output)
    else:
        if options.time:
            poses = {f"{time:g} s": outlines.pose_at(take, time) for time in options.time}
        elif take.tiers:
            poses = outlines.mean_poses(
                take, choose_tier(take.tiers, options.tier, take.name), options.labels or (), options.at
            )
        else:
            raise TonguetraceError(f"{take.name}: has no labels; give --textgrid, --time or --tracks")
        save_figure(outlines.contact_sheet(take.drawable(), poses), options.output)
