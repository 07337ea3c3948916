"""Model serialisation, in a file format shared with the R package."""

import os
from typing import Any

from adsegment._call import CoreObject, call_core


def save_model(model: CoreObject, path: str | os.PathLike[str]) -> None:
    """Write ``model`` to ``path`` atomically: if the write fails, an existing file is unchanged.

    >>> import adsegment, pathlib, tempfile
    >>> model = adsegment.fit_lda(adsegment.example_search_log().behaviour, k=8)
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     save_model(model, pathlib.Path(directory, "segments.adseg"))
    ...     load_model(pathlib.Path(directory, "segments.adseg")).k
    8
    """
    call_core("save_model", model=model, path=os.path.expanduser(path))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save_model` wrote, in R or Python, in this or an earlier version."""
    return call_core("load_model", path=os.path.expanduser(path))
