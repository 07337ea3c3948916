#!/bin/sh
# Usage: sanitize.sh address | thread | fuzz SECONDS   Run it through make, which sets up the tools.
set -eu
jobs=${JOBS:-1}

# Usage: build DIRECTORY FLAGS [CMAKE OPTION...]
build() {
  directory=$1
  flags="-O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS $2"
  shift 2
  cmake -S . -B "$directory" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_BUILD_TYPE=Sanitized -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
    -DCMAKE_PREFIX_PATH="$(python -m cmeel cmake);$(python -m pybind11 --cmakedir)" \
    -DCMAKE_IGNORE_PREFIX_PATH="$PWD/.renv" -DADSEGMENT_CUDA=OFF -DADSEGMENT_BUILD_TESTS=ON -DADSEGMENT_UNITY_BUILD=ON -Wno-unused-cli "$@"
  cmake --build "$directory" --parallel "$jobs"
}

# This is also the build without OpenMP.
build_for_addresses() {
  build build/address "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all" \
    -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON -DPython_EXECUTABLE="$(command -v python)"
}

# A copy of the package with the sanitized core. Python leaves its own memory unfreed at exit.
test_python() {
  package=build/address/python/adsegment
  rm -rf $package && mkdir -p $package
  cp -R python-package/src/adsegment/. example-data build/address/tests/fuzz/_core*.so $package
  runtime=$(clang++ -print-file-name="libclang_rt.asan-$(uname -m).so")
  LD_PRELOAD="$runtime $(clang++ -print-file-name=libstdc++.so)" ASAN_OPTIONS=detect_leaks=0 \
    PYTHONPATH=$PWD/build/address/python python -m pytest --capture=sys "$@"
}

export UBSAN_OPTIONS=print_stacktrace=1
case $1 in
address)
  build_for_addresses
  build/address/tests/core/core_tests --gtest_brief=1
  build/address/tests/fuzz/threaded_core_tests --gtest_brief=1
  test_python python-package/tests/files
  ;;
thread)
  build build/thread -fsanitize=thread
  # LLVM's OpenMP tells the sanitizer of its barriers, but is not itself instrumented.
  TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" \
    build/thread/tests/core/core_tests --gtest_brief=1
  ;;
fuzz)
  build_for_addresses
  mkdir -p build/fuzz/corpus
  build/address/tests/fuzz/fuzz_load_model -max_total_time="$2" -max_len=80000 -timeout=60 \
    -verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/ build/fuzz/corpus tests/fixtures
  ;;
*)
  echo "Usage: $0 address | thread | fuzz SECONDS" >&2
  exit 2
  ;;
esac
