"""Aligning sound with text, and take with take."""
