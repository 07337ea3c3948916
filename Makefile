# Everything is installed inside this directory, except for the packages that apt installs.
PYTHON ?= python3
PEER_PYTHON ?= python3.13
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
FUZZ_SECONDS ?= 600

export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.renv/bin:$(CURDIR)/build/java/bin:$(PATH)
# `make check-cuda` compiles the CUDA code, which would add minutes to each package here.
export ADSEGMENT_CUDA ?= OFF
export R_LIBS := $(CURDIR)/build/r-library
PIP := .venv/bin/python -m pip install --quiet --disable-pip-version-check

files = $(shell git ls-files --cached --others --exclude-standard $(1))
SHARED := $(shell find core bindings example-data -type f)
CPP := $(call files,'*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh')
CORE_FLAGS := -std=c++20 -I. -Icore -Icore/include -Icore/src
CMAKE_TESTS = .venv/bin/cmake -S . -G Ninja -DADSEGMENT_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=Checked \
  -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DADSEGMENT_CUDA=OFF -DGTest_ROOT=$(CURDIR)/build/gtest \
  -DCMAKE_PREFIX_PATH=$$(.venv/bin/python -m cmeel cmake)

.PHONY: build-core check-separate check-cuda check-gpu
.PHONY: demo test test-core test-example test-python test-r test-parity test-spark test-vignettes lint format
.PHONY: check check-bench check-slow check-address check-threads fuzz check-release dist bench clean

demo: build/python-package.done
	.venv/bin/adsegment demo --out demo-output

# The installs run sequentially, since they share directories. Two suites then run at a time, so
# idle threads must sleep instead of spinning.
test: build/python-package.done build/r-package.done build/core/build.ninja
	OMP_WAIT_POLICY=passive $(MAKE) --jobs=2 --output-sync=target --no-print-directory \
	  test-core test-python lint test-example test-r test-parity

build-core: build/core/build.ninja
	.venv/bin/cmake --build build/core

test-core: build-core
	.venv/bin/ctest --test-dir build/core --output-on-failure --parallel $(JOBS)

# The example sees only the installed headers and library, as a user's project does.
test-example: build-core
	rm -rf build/example
	.venv/bin/cmake --install build/core --prefix build/example/prefix
	.venv/bin/cmake -S examples/cpp -B build/example -G Ninja -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
	  -DCMAKE_CXX_FLAGS="-Wall -Wextra" -DCMAKE_PREFIX_PATH=$(CURDIR)/build/example/prefix
	.venv/bin/cmake --build build/example
	build/example/segment_users build/example/segments.adseg

test-python: build/python-package.done build/python-tools.done
	.venv/bin/pytest python-package/tests --doctest-modules --pyargs adsegment

test-r: build/r-package.done
	cd r-package/tests && env Rscript testthat.R

test-parity: build/python-package.done build/python-tools.done build/r-package.done
	.venv/bin/pytest tests/integration/parity tests/integration/test_*.py

test-spark: build/python-package.done build/python-tools.done build/java.done
	.venv/bin/pytest tests/integration/spark

test-vignettes: build/python-package.done build/python-tools.done build/r-package.done
	.venv/bin/pytest tests/integration/vignettes

lint: build/core/build.ninja build/r-package.done build/python-package.done
	.venv/bin/clang-format --dry-run --Werror $(CPP)
	@# Two inline functions with one name would link silently, so all headers must compile together.
	printf '#include "%s"\n' $(filter core/%.hpp,$(CPP)) | $(CXX) $(CORE_FLAGS) -fsyntax-only -xc++ -
	.venv/bin/python tools/check_layers.py
	.venv/bin/ruff format --check .
	.venv/bin/ruff check .
	.venv/bin/mypy
	env Rscript tools/lint.R
	CORE_FLAGS="$(CORE_FLAGS)" tools/clang-tidy.sh $(JOBS) $(filter %.cpp,$(CPP))

format: build/python-tools.done build/r-package.done
	.venv/bin/clang-format -i $(CPP)
	.venv/bin/ruff format .
	env Rscript -e 'roxygen2::roxygenise("r-package", load_code = "installed")'

check: test test-spark test-vignettes check-cuda check-bench check-separate check-slow check-address check-threads fuzz check-release

# Compiles each file by itself, which finds the missing includes that a unity build hides.
check-separate: build/python-tools.done build/gtest.done
	$(CMAKE_TESTS) -B build/separate -DADSEGMENT_UNITY_BUILD=OFF -DCMAKE_CXX_FLAGS=-O0
	.venv/bin/cmake --build build/separate

# Compiles the CUDA code, and compares the kernels with the CPU code. It needs nvcc, but no GPU.
check-cuda: build/python-package.done build/python-tools.done
	CMAKE_PREFIX_PATH=$$(.venv/bin/python -m cmeel cmake) .venv/bin/python -m bench.gpu host

# All checks and timings of docs/gpu.md. It needs a GPU, so it is not part of `check`.
check-gpu: build/python-package.done build/python-tools.done
	CMAKE_PREFIX_PATH=$$(.venv/bin/python -m cmeel cmake) .venv/bin/python -m bench.gpu

check-bench: build/python-package.done build/python-tools.done build/r-package.done build/java.done
	.venv/bin/python -m bench smoke

check-slow: build/python-package.done build/r-package.done build/browser.done build/java.done
	.venv/bin/pytest -m slow python-package/tests tests/integration/parity tests/integration/spark

check-address: build/clang.done build/python-package.done build/python-tools.done
	JOBS=$(JOBS) tools/sanitize.sh address

check-threads: build/clang.done build/python-tools.done
	JOBS=$(JOBS) tools/sanitize.sh thread

fuzz: build/clang.done build/python-tools.done
	JOBS=$(JOBS) tools/sanitize.sh fuzz $(FUZZ_SECONDS)

dist: build/python-tools.done build/r-tools.done
	MAKEFLAGS=-j$(JOBS) tools/dist.sh

check-release: build/python-package.done build/python-tools.done build/r-tools.done
	tools/install-release-tools.sh
	tools/with-ccache.sh $(MAKE) dist
	tools/with-ccache.sh .venv/bin/pytest -m slow tests/integration/release

bench: build/python-package.done build/python-tools.done build/r-package.done build/java.done
	MAKEFLAGS=-j$(JOBS) env R CMD INSTALL --preclean --clean r-package # With R's own flags.
	$(PEER_PYTHON) -m venv build/peers
	build/peers/bin/python -m pip install --quiet -r bench/requirements.txt
	env Rscript -e 'library(text2vec)' || tools/install-r.sh text2vec
	.venv/bin/python -m bench all

clean:
	rm -rf .venv .renv build dist demo-output

build/venv.done: tools/make-venv.sh
	tools/make-venv.sh $(PYTHON)
	mkdir -p build && touch $@

build/python-tools.done: tools/requirements.txt build/venv.done
	$(PIP) -r tools/requirements.txt
	touch $@

build/python-package.done: build/venv.done $(SHARED) $(wildcard $(call files,python-package ':!*/tests/*'))
	@echo "Compiling and installing the Python package into .venv"
	$(PIP) --no-build-isolation -C build-dir=../build/python-package ./python-package
	touch $@

build/browser.done: tools/install-browser.sh build/venv.done
	tools/install-browser.sh
	touch $@

build/clang.done: tools/install-clang.sh
	tools/install-clang.sh
	mkdir -p build && touch $@

build/java.done: tools/install-java.sh
	tools/install-java.sh
	mkdir -p build && touch $@

build/r-tools.done: tools/install-r.sh
	tools/install-r.sh
	mkdir -p build && touch $@

build/r-package.done: build/r-tools.done $(SHARED) $(wildcard $(call files,r-package ':!*/tests/*'))
	mkdir -p $(R_LIBS)
	cd r-package && env Rscript bootstrap.R
	MAKEFLAGS="-s -j$(JOBS)" R_MAKEVARS_USER=$(CURDIR)/tools/incremental.mk env R CMD INSTALL r-package
	touch $@

build/gtest.done: tools/install-gtest.sh
	tools/install-gtest.sh
	mkdir -p build && touch $@

# The packages' tests run the optimised core. This build checks its indices, and compiles faster.
build/core/build.ninja: build/python-tools.done build/gtest.done
	$(CMAKE_TESTS) -B build/core -DADSEGMENT_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS="-Og -D_GLIBCXX_ASSERTIONS"
