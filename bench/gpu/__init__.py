"""Checks and timings of LDA on a GPU. They need NumPy, but not the adsegment package."""
