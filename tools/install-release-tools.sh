#!/bin/sh
# Installs what the tests of the packages need: LaTeX, qpdf and tidy for R CMD check, an emulator
# for old processors, and ccache, since the tests compile the core seven times.
set -eu
missing=
for program in ccache pdflatex qemu-x86_64 qpdf tidy; do
  command -v "$program" >/dev/null || missing="$missing $program"
done
[ -n "$missing" ] || exit 0
if ! command -v apt-get >/dev/null; then
  echo "The tests of the packages need these on the PATH:$missing" >&2
  exit 1
fi
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root apt-get install -qq --yes --no-install-recommends ccache qemu-user qpdf tidy \
  texlive-fonts-recommended texlive-latex-base texlive-latex-recommended
