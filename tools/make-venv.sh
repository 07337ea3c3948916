#!/bin/sh
# Creates .venv with the Python that the first argument names, and installs the build requirements.
set -eu
exit_missing() {
  echo "adsegment needs $1" >&2
  exit 1
}
command -v "${CXX:-c++}" >/dev/null || exit_missing "a C++20 compiler. Install g++ or clang."
"$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null ||
  exit_missing "Python 3.15 or later. Install it, or name it: make PYTHON=python3.15"
"$1" -c 'import os, sys, sysconfig as c; sys.exit(not os.path.exists(c.get_path("include") + "/Python.h"))' ||
  exit_missing "Python's headers. On Debian and Ubuntu, install python3-dev."
"$1" -m venv .venv || exit_missing "Python's venv module. On Debian and Ubuntu, install python3-venv."
# The package is built without isolation, so that its build directory can be reused.
.venv/bin/python -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"], "cmake", "ninja", sep="\n")' \
  <python-package/pyproject.toml >.venv/build-requirements.txt
.venv/bin/python -m pip install --quiet --disable-pip-version-check -r .venv/build-requirements.txt
