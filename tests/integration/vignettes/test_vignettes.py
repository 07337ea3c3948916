"""Runs each vignette and asserts the results that its text states."""

import runpy
import subprocess
from pathlib import Path

import pytest
from matplotlib import pyplot

VIGNETTE_DIRECTORY = Path(__file__).resolve().parents[3] / "vignettes"

# Maps a vignette name to the (Python, R) expressions that must be true after it runs.
POSTCONDITIONS = {
    "getting-started": (
        "study.gains.query('k == @study.best_k and reach == 0.2').lower.item() > 0",
        "glance(study)$lower > 0",
    ),
    "choosing-k": (
        (
            "3 < study.best_k < 48 and "
            "null_study.gains.query('reach == 0.2').eval('lower * upper < 0').all()"
        ),
        "study$best_k %in% 4:47 && with(summary(null_study)$gains, all(lower * upper < 0))",
    ),
    "frequency-caps": (
        "comparison.method[comparison.gain.idxmax()] == 'profit'",
        "comparison$method[which.max(comparison$gain)] == 'profit'",
    ),
}


def test_every_vignette_has_postconditions():
    assert {path.stem for path in VIGNETTE_DIRECTORY.glob("*.Rmd")} == set(POSTCONDITIONS)
    assert {path.stem.replace("_", "-") for path in VIGNETTE_DIRECTORY.glob("*.py")} == set(
        POSTCONDITIONS
    )


@pytest.mark.parametrize("name", POSTCONDITIONS)
def test_python_vignette_satisfies_postcondition(name):
    pyplot.switch_backend("agg")
    namespace = runpy.run_path(str(VIGNETTE_DIRECTORY / f"{name.replace('-', '_')}.py"))
    pyplot.close("all")
    assert eval(POSTCONDITIONS[name][0], namespace)


@pytest.mark.parametrize("name", POSTCONDITIONS)
def test_r_vignette_renders_and_satisfies_postcondition(name, tmp_path):
    source = tmp_path / f"{name}.Rmd"
    source.write_bytes((VIGNETTE_DIRECTORY / source.name).read_bytes())
    postcondition = POSTCONDITIONS[name][1]
    script = f"rmarkdown::render('{source.name}', quiet = TRUE); stopifnot({postcondition})"
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    html = source.with_suffix(".html").read_text(encoding="utf-8")
    assert "<img" in html
    assert "Warning" not in html
