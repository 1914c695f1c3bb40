"""Plots, pages, figures and the live server."""
