"""Measurements of gfxcheck. docs/measurements.md has the commands and the current figures."""
