"""Trackers, lip measures, mouth appearance and stereo."""
