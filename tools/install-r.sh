#!/bin/sh
# Installs R and its packages: into .renv with conda, or else for the machine with apt.
set -eu
packages="bit64 cli data.table lintr lubridate matrix rcpp rcppeigen roxygen2 stringi testthat tibble"
# For the learners that fit_caps can name. Debian has no Cubist or duckdb: their tests skip.
packages="$packages e1071 fnn gbm nnet ranger withr"
# For plots, tidiers and vignettes. Debian has no quanteda either.
packages="$packages generics ggplot2 knitr rmarkdown tm"
# For the test of installing from git.
packages="$packages pkgbuild remotes"
# Arguments name more packages.
packages="$packages $*"
add_prefix() {
  for package in $packages; do printf '%s ' "$1$package"; done
}

for conda in micromamba mamba conda; do
  if command -v "$conda" >/dev/null; then
    rm -rf .renv
    # shellcheck disable=SC2046
    exec "$conda" create --yes --quiet --prefix "$PWD/.renv" --override-channels \
      --channel conda-forge r-base r-cubist r-duckdb r-quanteda $(add_prefix r-)
  fi
done

if command -v apt-get >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  # shellcheck disable=SC2046
  exec $as_root apt-get install -qq --yes --no-install-recommends r-base-dev \
    $(add_prefix r-cran-)
fi

echo "The tests need R, from conda (or mamba, or micromamba) or from apt." >&2
echo "This machine has none of these: install one, and run this again." >&2
exit 1
