"""Pronunciation feedback: what was to be said, what was heard, and what to work on."""
