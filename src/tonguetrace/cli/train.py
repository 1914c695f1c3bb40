from argparse import ArgumentParser, Namespace

from tonguetrace.cli.options import add_corpus, add_output, corpus, positive
from tonguetrace.cli.progress import progress_bar
from tonguetrace.corpus.checks import sound_takes
from tonguetrace.io.atomic import refuse_to_overwrite, require_writable
from tonguetrace.learning.examples import recordings_of
from tonguetrace.learning.method import CHOICES, Method
from tonguetrace.learning.training import train

_HELP = {
    "method": "network is the best; quick takes seconds; the others are the papers'",
    "features": "the encoder's frames, or 16 line spectrum pairs and energy",
    "use": "the inputs; both takes whichever the corpus has",
    "face_set": "face measures; all markers in 3D; five frontal measures; those with depth; the mouth's look",
    "fusion": "one regression on both inputs, or one on each, weighed by r²",
    "target": "sensor positions, or the tongue model's parameters",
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


def configure(parser: ArgumentParser) -> None:
    add_corpus(parser)
    add_output(parser, "MODEL", "the model file, for invert --model")
    add_method_options(parser, several=False)


def run(options: Namespace) -> None:
    chosen = {name: value for name in CHOICES if (value := getattr(options, name))}
    method, opened = (
        Method(**({"method": "linear"} if options.features == "lsp" else {}) | chosen),
        corpus(options),
    )
    refuse_to_overwrite([options.output], opened.files)
    require_writable(options.output)
    recordings = recordings_of(sound_takes(opened, keep_faulty=options.keep_faulty))
    checkpoint = options.output.with_name(f"{options.output.name}.checkpoint")
    with progress_bar("training") as progress:
        model = train(
            recordings,
            method,
            name=options.output.name,
            epochs=options.epochs,
            checkpoint=checkpoint,
            progress=progress,
        )
    model.save(options.output)
    checkpoint.unlink(missing_ok=True)
    used = Method(**model.card.training.options)
    print(f"{options.output}: {used}, from {len(recordings)} takes of {', '.join(model.card.speakers)}")
