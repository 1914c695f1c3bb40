"""Measures of the sound: log-mel, line spectrum pairs, pitch, formants and energy."""
