"""The model file: its card, graphs and figures."""
