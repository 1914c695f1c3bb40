"""IPA and its features, other phone notations, and pronunciations of text."""
