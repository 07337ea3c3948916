#!/bin/sh
# Installs Clang with its sanitizers, its OpenMP and a GoogleTest that links with it.
set -eu
if ! command -v apt-get >/dev/null; then
  echo "Without apt, install Clang, compiler-rt, LLVM's OpenMP and GoogleTest yourself." >&2
  command -v clang++ >/dev/null
  exit
fi
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root apt-get install -qq --yes --no-install-recommends clang libclang-rt-dev libomp-dev llvm \
  libgtest-dev
