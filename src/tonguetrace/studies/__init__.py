"""How face, sound and tongue relate: by frequency band, and by the shapes of curves."""
