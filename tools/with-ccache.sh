#!/bin/sh
# Runs a command so that R and pip, which each build in a new temporary directory, compile a file once.
set -eu
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR CCACHE_DIR="${CCACHE_DIR:-$PWD/build/ccache}"
export CCACHE_BASEDIR="$TMPDIR" CCACHE_NOHASHDIR=1

export R_MAKEVARS_USER="$TMPDIR/Makevars"
# shellcheck disable=SC2016
echo 'CXX20 := ccache $(CXX20)' >"$R_MAKEVARS_USER"

# A build directory inside the sources keeps the paths to them the same.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache SKBUILD_BUILD_DIR=build/wheel
"$@"
