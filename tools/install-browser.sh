#!/bin/sh
# Installs Chromium and what drives it, for the tests of report.html.
set -eu
.venv/bin/python -m pip install --quiet --disable-pip-version-check playwright
command -v chromium >/dev/null && exit
if ! command -v apt-get >/dev/null; then
  echo "The tests of report.html need Chromium. Put it on the PATH as \`chromium\`." >&2
  exit 1
fi
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core
