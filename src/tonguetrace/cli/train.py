from argparse import ArgumentParser, Namespace
from typing import Any

from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.learning.method import CHOICES, Method
from tonguetrace.learning.training import train

_HELP = {
    "method": "network is the best; quick takes seconds; the others are the papers'",
    "features": "the encoder's frames, or 16 line spectrum pairs and energy",
    "use": "the inputs; both takes whichever the corpus has",
    "face_set": "face measures; all markers in 3D; five frontal measures; those with depth; the mouth's look",
    "fusion": "one regression on both inputs, or one on each, weighed by r²",
    "target": "the positions of sensors or of a contour, or the tongue model's parameters",
    "components": "of the mouth's appearance",
}


def add_method_options(parser: ArgumentParser, *, several: bool) -> None:
    group = parser.add_argument_group(
        "method; several values are compared in all combinations" if several else "method"
    )
    for name, choices in CHOICES.items():
        default = "quick" if several and name == "method" else getattr(Method, name)
        group.add_argument(
            f"--{name.replace('_', '-')}",
            choices=choices,
            nargs="+" if several else None,
            help=f"{_HELP[name]} (default: {default})",
        )
    group.add_argument(
        "--epochs", type=positive(int), metavar="N", help="the network's most passes over the data"
    )


def method_options(options: Namespace) -> dict[str, Any]:
    """Those that were given."""
    return {name: value for name in (*CHOICES, "epochs") if (value := getattr(options, name))}


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser)
    add_output(parser, "NAME.model", "the model file, for the --model of other commands")
    add_method_options(parser, several=False)


def run(options: Namespace) -> None:
    with progress_bar("training") as progress:
        model = train(
            corpus(options),
            options.output,
            **method_options(options),
            keep_faulty=options.keep_faulty,
            force=options.force,
            progress=progress,
        )
    training, speakers = model.card.training, ", ".join(model.card.speakers)
    takes = "1 take" if len(training.takes) == 1 else f"{len(training.takes)} takes"
    print(f"{options.output}: {Method(**training.options)}, from {takes} of {speakers}")
