"""Fit results to what a target takes: their media, and their text."""
