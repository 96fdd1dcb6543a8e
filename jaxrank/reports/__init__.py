"""Plots, pages, files and terminal text. Nothing here knows how a result was computed."""
