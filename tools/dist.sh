#!/bin/sh
# Writes the R source tarball, the sdist and a wheel into dist.
set -eu
version=$(sed -n 's/^Version: //p' r-package/DESCRIPTION)
if ! grep -qxF "version = \"$version\"" python-package/pyproject.toml ||
  [ "$(grep -m 1 '^## ' CHANGELOG.md)" != "## $version" ]; then
  echo "The R package is at $version. Give python-package/pyproject.toml and the first section" \
    "of CHANGELOG.md the same version." >&2
  exit 1
fi

root=$PWD
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
# CRAN's machines have no nvcc.
(cd r-package && ADSEGMENT_CUDA=OFF Rscript bootstrap.R)
(cd "$staging" && R CMD build "$root/r-package")

# The wheel is built from the sdist, and then takes in the OpenMP library that it was linked with.
python -m build --outdir "$staging/python" python-package
if [ "$(uname)" = Darwin ]; then
  delocate-wheel --wheel-dir "$staging" "$staging"/python/*.whl
else
  auditwheel repair --wheel-dir "$staging" "$staging"/python/*.whl
fi

rm -rf dist
mkdir dist
mv "$staging"/*.tar.gz "$staging"/*.whl "$staging"/python/*.tar.gz dist
ls dist
