"""Build gpu_bench and run the named steps, by default all. Exits with 1 if a check fails.

Only the step `host` runs without a GPU. Timings are printed, and never fail.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from bench.config import ROOT, MissingInputError
from bench.gpu.inputs import get_input_directory

BUILD_DIRECTORY = ROOT / "build" / "gpu-bench"
PROGRAM = BUILD_DIRECTORY / "gpu_bench"
CORE_COUNT = len(os.sched_getaffinity(0))
QUALITY_CASES = [("search-25k", 20), ("search-25k", 160), ("msweb", 20), ("kos", 40)]
TIMED_K_VALUES = [20, 160, 800]
PUBLISHED_K_VALUES = [10, 20, 30, 45, 70, 110, 160, 240, 350, 530, 800]
MAX_PERPLEXITY_RATIO = 1.03
MIN_AGREEMENT = 0.999

# Each step yields whether a case passed, and a description of its result.
type Results = Iterator[tuple[bool, str]]


def build_program() -> None:
    options = ["-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", "-DADSEGMENT_CUDA=ON"]
    source_directory = ROOT / "bench" / "gpu"
    subprocess.run(["cmake", "-S", source_directory, "-B", BUILD_DIRECTORY, *options], check=True)
    subprocess.run(["cmake", "--build", BUILD_DIRECTORY], check=True)


def make_command(command: str, input_name: str, device: str, *numbers: int) -> list[str]:
    return list(map(str, [PROGRAM, command, get_input_directory(input_name), device, *numbers]))


def run_program(command: str, input_name: str, device: str, *numbers: int) -> dict[str, Any]:
    return json.loads(subprocess.check_output(make_command(command, input_name, device, *numbers)))


def compare_quality(device: str, cases: list[tuple[str, int]]) -> Results:
    for name, k in cases:
        result = run_program("quality", name, device, k, 3)
        ratio = result["device_perplexity"] / result["cpu_perplexity"]
        passed = ratio <= MAX_PERPLEXITY_RATIO and result["agreement"] >= MIN_AGREEMENT
        yield passed, f"{name}, k = {k}: perplexity {ratio - 1:+.1%}, {result}"


def check_host_backend() -> Results:
    return compare_quality("host", QUALITY_CASES)


def check_quality() -> Results:
    return compare_quality("cuda", QUALITY_CASES + [("search-250k", k) for k in TIMED_K_VALUES])


def check_bits() -> Results:
    for name, k, devices in [
        ("search-25k", 45, ["cuda", "cuda", "host"]),
        ("kos", 300, ["cuda", "cuda", "host"]),
        ("search-250k", 800, ["cuda", "cuda"]),
    ]:
        hashes = [run_program("hash", name, device, k)["hash"] for device in devices]
        yield len(set(hashes)) == 1, f"{name}, k = {k}: {devices} give {hashes}"


def check_sanitizer() -> Results:
    for tool in ("memcheck", "initcheck", "racecheck", "synccheck"):
        sanitizer = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"]
        command = [*sanitizer, *make_command("hash", "search-25k", "cuda", 45)]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        passed = process.returncode == 0
        output = process.stdout.splitlines()[-1] if passed else process.stdout + process.stderr
        yield passed, f"{tool}: {output[:2000]}"


def time_fits() -> Results:
    for k in TIMED_K_VALUES:
        cpu, cuda = (run_program("fit", "search-250k", device, k) for device in ("cpu", "cuda"))
        speedup = cpu["seconds"] / cuda["seconds"]
        yield True, f"k = {k}: {speedup:.1f} times faster; {CORE_COUNT} cores {cpu}, GPU {cuda}"


def time_sweeps() -> Results:
    for k in TIMED_K_VALUES:
        rate = run_program("sweep", "search-250k", "cuda", k)["tokens_per_second"]
        yield True, f"k = {k}: {rate / 1e9:.2f} billion tokens a second"


def time_published_study() -> Results:
    result = run_program("study", "search-published", "cuda", CORE_COUNT, *PUBLISHED_K_VALUES)
    yield True, str(result)


def time_cpu_scaling() -> Results:
    parallel, serial = (
        run_program("study", "search-250k", "cpu", thread_count, 10, 40, 160)["seconds"]
        for thread_count in (CORE_COUNT, 1)
    )
    speedup = serial / parallel
    yield True, f"{serial} s on 1 core, {parallel} s on {CORE_COUNT}: {speedup:.1f} times faster"


STEPS = {
    "host": check_host_backend,
    "quality": check_quality,
    "bits": check_bits,
    "sanitizer": check_sanitizer,
    "fit": time_fits,
    "sweep": time_sweeps,
    "published": time_published_study,
    "scaling": time_cpu_scaling,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=", ".join(STEPS))
    steps = parser.parse_args().steps or list(STEPS)
    if unknown_steps := [step for step in steps if step not in STEPS]:
        parser.error(f"unknown steps {unknown_steps}; choose from {list(STEPS)}")
    build_program()
    failure_count = 0
    for step in steps:
        try:
            for passed, description in STEPS[step]():
                print(f"{step}: {'' if passed else 'FAILED: '}{description}", flush=True)
                failure_count += not passed
        except MissingInputError as error:
            print(f"{step}: skipped, because {error}", flush=True)
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            print(f"{step}: FAILED: {error}", flush=True)
            failure_count += 1
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
