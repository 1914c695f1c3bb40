"""One reader for each family of motion files. `registry.py` lists them."""
