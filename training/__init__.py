"""How the shipped weights are made. See docs/model.md."""
