#!/bin/sh
# Spark needs Java 17 or later. Installs it into build/java with conda, or for the machine with apt.
set -eu
if java -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])'; then exit; fi

for conda in micromamba mamba conda; do
  if command -v "$conda" >/dev/null; then
    rm -rf build/java
    exec "$conda" create --yes --quiet --prefix "$PWD/build/java" --override-channels \
      --channel conda-forge openjdk=21
  fi
done

if command -v apt-get >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  # Debian 13 has only the second.
  $as_root apt-get install -qq --yes --no-install-recommends openjdk-17-jre-headless ||
    $as_root apt-get install -qq --yes --no-install-recommends openjdk-21-jre-headless
  exit
fi

echo "The tests of adsegment.spark need Java 17 or later. Put it on the PATH as \`java\`." >&2
exit 1
