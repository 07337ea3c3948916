import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def run_python_script(tmp_path):
    """Return a function that runs `code` in a new interpreter in `tmp_path` and returns stdout."""

    def run_script(code, prelude="from adsegment import *"):
        script = tmp_path / "script.py"
        script.write_text(f"{prelude}\n{textwrap.dedent(code)}")
        process = subprocess.run(
            [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert process.returncode == 0, process.stderr
        return process.stdout.strip()

    return run_script
