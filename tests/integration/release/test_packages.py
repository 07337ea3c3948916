"""Installs the `make dist` artifacts and the HEAD commit. Run by `make check-release`."""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import adsegment

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[3]
TARBALL = ROOT / "dist" / f"adsegment_{adsegment.__version__}.tar.gz"
SDIST = ROOT / "dist" / f"adsegment-{adsegment.__version__}.tar.gz"
# Nehalem is the last Intel microarchitecture without AVX, and the minimum for NumPy and Arrow.
QEMU_WITHOUT_AVX = ["qemu-x86_64", "-cpu", "Nehalem"]


def run_command(directory, *command, **variables):
    """Run `command` in `directory`, isolated from the packages that `make` installed."""
    inherited_variables = {
        name: value for name, value in os.environ.items() if name != "PYTHONPATH"
    }
    path = [entry for entry in os.get_exec_path() if Path(entry) != ROOT / ".venv/bin"]
    isolation_variables = {
        "PATH": os.pathsep.join(path),
        "R_LIBS": directory,
        "MAKEFLAGS": f"-j{os.cpu_count()}",
    }
    process = subprocess.run(
        command,
        cwd=directory,
        env=inherited_variables | isolation_variables | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def run_workflows(directory, suffix, *interpreter, **variables):
    script = shutil.copy(Path(__file__).with_name(f"run_workflows.{suffix}"), directory)
    return run_command(directory, *interpreter, script, **variables)


def install_with_pip(directory, requirement, **variables):
    run_command(directory, sys.executable, "-m", "venv", ".")
    run_command(directory, "bin/pip", "install", "--no-compile", requirement, **variables)
    return directory


def check_python_install(directory, expected_output):
    assert run_workflows(directory, "py", "bin/python") == expected_output
    (directory / "shown.csv").write_text("user,campaign,time,clicked\n1,1,1,1\n1,1,2,0\n2,1,3,1\n")
    tables = [next(directory.rglob(f"search-{name}.csv")) for name in ("events", "behaviour")]
    run_command(directory, "bin/adsegment", "segment", *tables, "--k=4", "--out=segments")
    run_command(
        directory, "bin/adsegment", "cap", "shown.csv", "--cpm=1", "--click-value=1", "--out=caps"
    )
    for output_directory in "segments", "caps":
        assert "<img" in (directory / output_directory / "report.html").read_text()


@pytest.fixture(scope="module")
def expected_output(tmp_path_factory):
    """The stdout of run_workflows.py under the development install."""
    return run_workflows(tmp_path_factory.mktemp("expected"), "py", sys.executable)


@pytest.fixture(scope="module")
def wheel():
    (path,) = ROOT.glob(f"dist/adsegment-{adsegment.__version__}-*.whl")
    return path


@pytest.fixture(scope="module")
def wheel_environment(tmp_path_factory, wheel):
    return install_with_pip(tmp_path_factory.mktemp("wheel"), wheel)


def test_artifacts_share_one_version(wheel):
    assert set(ROOT.glob("dist/*")) == {TARBALL, SDIST, wheel}


def test_twine_accepts_sdist_and_wheel(tmp_path, wheel):
    run_command(tmp_path, sys.executable, "-m", "twine", "check", "--strict", SDIST, wheel)


@pytest.mark.skipif(sys.platform != "linux", reason="asserts Linux file names")
def test_wheel_bundles_openmp_and_licence(wheel):
    assert "manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = "\n".join(archive.namelist())
    assert re.search(r"adsegment\.libs/libg?omp", names)
    assert ".dist-info/licenses/LICENSE" in names


def test_wheel_installs(wheel_environment, expected_output):
    check_python_install(wheel_environment, expected_output)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="requires x86-64")
def test_wheel_runs_without_avx(wheel_environment, expected_output, tmp_path):
    (tmp_path / "avx.cpp").write_text('int main() { asm("vzeroupper"); }')
    run_command(tmp_path, "c++", "avx.cpp", "-o", "avx")
    control = subprocess.run(
        [*QEMU_WITHOUT_AVX, "avx"], cwd=tmp_path, capture_output=True, check=False
    )
    assert control.returncode == -signal.SIGILL
    # Override OPENBLAS_CORETYPE: an inherited value could select the host CPU's AVX kernels.
    output = run_workflows(
        wheel_environment, "py", *QEMU_WITHOUT_AVX, "bin/python", OPENBLAS_CORETYPE="Nehalem"
    )
    assert output == expected_output


def test_sdist_installs(tmp_path, expected_output):
    check_python_install(install_with_pip(tmp_path, SDIST), expected_output)


def test_pip_installs_from_git(tmp_path, expected_output):
    url = f"git+{ROOT.as_uri()}#subdirectory=python-package"
    # This build directory gives the core the sdist's relative path, so ccache gets cache hits.
    check_python_install(
        install_with_pip(tmp_path, url, SKBUILD_BUILD_DIR="../build/wheel"), expected_output
    )


def test_r_tarball_installs(tmp_path, expected_output):
    run_command(tmp_path, "R", "CMD", "INSTALL", TARBALL)
    assert (tmp_path / "adsegment/doc/getting-started.html").exists()
    assert run_workflows(tmp_path, "R", "Rscript", "--vanilla") == expected_output


def test_remotes_installs_from_git(tmp_path, expected_output):
    install = f'remotes::install_git("{ROOT.as_uri()}", subdir = "r-package", dependencies = FALSE)'
    run_command(tmp_path, "Rscript", "--vanilla", "-e", install)
    assert (tmp_path / "adsegment").is_dir()
    assert run_workflows(tmp_path, "R", "Rscript", "--vanilla") == expected_output


def make_offline_variables(directory):
    """Return environment variables that point R CMD check at an empty local repository."""
    index = directory / "empty/src/contrib/PACKAGES"
    index.parent.mkdir(parents=True)
    index.touch()
    empty_repository = (directory / "empty").as_uri()
    profile = directory / "profile.R"
    profile.write_text(f'options(repos = c(CRAN = "{empty_repository}"))\n')
    return {
        "R_PROFILE_USER": profile,
        "R_CRAN_WEB": empty_repository,
        "_R_CHECK_XREFS_REPOSITORIES_": empty_repository,
        "_R_CHECK_CRAN_INCOMING_REMOTE_": "false",
        "_R_CHECK_SYSTEM_CLOCK_": "false",
    }


def test_cran_check_status_is_ok(tmp_path):
    settings = make_offline_variables(tmp_path) | {
        # Allow the flags from R's own configuration, such as conda's -march.
        "_R_CHECK_COMPILATION_FLAGS_KNOWN_": run_command(
            tmp_path, "R", "CMD", "config", "CXX20FLAGS"
        ),
        # Omit the default inconsolata font, which requires a 1 GB TeX font package.
        "R_RD4PDF": "times,hyper",
    }
    output = run_command(tmp_path, "R", "CMD", "check", "--as-cran", TARBALL, **settings)
    assert "\nStatus: OK\n" in output, output
