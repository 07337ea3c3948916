"""Regenerate the README's chart: `.venv/bin/python docs/gains.py`."""

import io
from pathlib import Path

from PIL import Image

import adsegment

log = adsegment.example_search_log()
audience = adsegment.clean_audience(adsegment.as_audience(log.events, log.behaviour))
figure = adsegment.plot(adsegment.cross_validate(audience, k=[5, 10, 20]))
figure.suptitle(f"{figure.get_suptitle()} (simulated)", x=0.01, ha="left", fontweight="bold")
figure.set_figheight(3.8)
figure.savefig(png_buffer := io.BytesIO(), dpi=110)
# Quantising to 128 colours reduces the PNG to a third of its size.
Image.open(png_buffer).convert("RGB").quantize(128).save(
    Path(__file__).with_suffix(".png"), optimize=True
)
