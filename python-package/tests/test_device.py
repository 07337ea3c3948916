"""The argument `device`. The C++ tests cover the GPU kernels, which run there without a GPU."""

import os
import subprocess
import sys

import pytest

import adsegment
from adsegment import InputError
from adsegment.cli import main
from adsegment.sklearn import LDA

MISSING_DEVICE = '`device` is "cuda", but .*(no CUDA device|no CUDA support).*`device` = "cpu"'
CALLS = {
    "fit_lda": lambda model, audience: (audience, 3),
    "update_lda": lambda model, audience: (model, audience),
    "assign_segments": lambda model, audience: (model, audience),
    "memberships": lambda model, audience: (model, audience),
    "cross_validate": lambda model, audience: (audience, 3),
    "plan_targeting": lambda model, audience: (audience, 3),
}


@pytest.fixture(scope="module")
def has_gpu(model, audience):
    try:
        adsegment.assign_segments(model, audience, device="cuda")
    except InputError as error:
        if "no CUDA" not in str(error):
            raise
        return False
    return True


@pytest.mark.parametrize("function_name", CALLS)
def test_cuda_runs_or_reports_the_missing_device(function_name, model, audience, has_gpu):
    function = getattr(adsegment, function_name)
    arguments = CALLS[function_name](model, audience)
    if has_gpu:
        function(*arguments, device="cuda")
    else:
        with pytest.raises(InputError, match=MISSING_DEVICE):
            function(*arguments, device="cuda")


def test_invalid_device_is_rejected(model, audience):
    with pytest.raises(InputError, match=r'`device` must be "cpu" or "cuda", not "gpu"'):
        adsegment.assign_segments(model, audience, device="gpu")
    with pytest.raises(InputError, match='only with `method` = "gibbs", not "online"'):
        adsegment.fit_lda(audience, 3, "online", device="cuda")
    with pytest.raises(InputError, match='only with `method` = "gibbs", not "online"'):
        LDA(2, method="online", device="cuda").fit([[1, 2], [3, 0]])


def test_segment_command_passes_the_device(log, tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("events.csv", "behaviour.csv")]
    log.events.to_csv(paths[0], index=False)
    log.behaviour.to_csv(paths[1], index=False)
    assert main(["segment", *paths, "--device=cuda", "--method=online", f"--out={tmp_path}/o"]) != 0
    assert "trains only with" in capsys.readouterr().err


def test_assign_command_reports_a_hidden_device(log, model, tmp_path):
    adsegment.save_model(model, tmp_path / "model.adseg")
    log.behaviour.to_csv(tmp_path / "behaviour.csv", index=False)
    arguments = ["assign", "model.adseg", "behaviour.csv", "--device=cuda", "--out=results"]
    process = subprocess.run(
        [sys.executable, "-m", "adsegment", *arguments],
        cwd=tmp_path,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode != 0
    assert "no CUDA" in process.stderr
    assert "Traceback" not in process.stderr
