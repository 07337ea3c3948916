#!/bin/sh
# Usage: CORE_FLAGS=... clang-tidy.sh JOBS FILE...
# The flags are given here, since the bindings have their own builds. As in the unity build, the
# files of each directory form one translation unit, so that headers are analysed less often.
set -eu
jobs=$1
shift
library_flags=$(
  python -m pybind11 --includes | sed 's/-I/-isystem /g'
  echo "-isystem $(python -m cmeel cmake)/include/eigen3 -idirafter build/gtest/include"
  printf -- '-isystem %s\n' .venv/lib/*/site-packages/nvidia/*/include/cccl
  Rscript -e 'cat(paste("-isystem", c(R.home("include"), system.file("include", package = "Rcpp"))))'
)
units=build/clang-tidy
rm -rf $units && mkdir -p $units
for file in "$@"; do
  unit=$units/$(dirname "$file" | tr / _).cpp
  echo "#include \"$file\"  // NOLINT(bugprone-suspicious-include)" >>"$unit"
done
# shellcheck disable=SC2086
printf '%s\n' $units/*.cpp |
  xargs -P "$jobs" -I UNIT clang-tidy --quiet UNIT -- $CORE_FLAGS -Itests/core -Itests/host_backend $library_flags
