"""One reader for each family of motion files. `tonguetrace.io.motion` picks among them."""
