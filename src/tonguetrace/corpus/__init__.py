"""A laboratory's folder of takes: its description, checks and preparation."""
