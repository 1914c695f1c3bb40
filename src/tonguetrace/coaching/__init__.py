"""Pronunciation feedback: alignment, scores and advice."""
