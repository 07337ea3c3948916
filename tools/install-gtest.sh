#!/bin/sh
# Installs GoogleTest: into build/gtest with conda, or else for the machine with apt.
set -eu
for conda in micromamba mamba conda; do
  if command -v "$conda" >/dev/null; then
    rm -rf build/gtest
    exec "$conda" create --yes --quiet --prefix "$PWD/build/gtest" --override-channels \
      --channel conda-forge gtest
  fi
done

if command -v apt-get >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  exec $as_root apt-get install -qq --yes --no-install-recommends libgtest-dev
fi

echo "Neither conda nor apt is available. CMake must find your own installation of GoogleTest." >&2
