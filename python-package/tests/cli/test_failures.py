"""CLI subprocesses that are killed by a signal or fail to write."""

import random
import resource
import signal
import subprocess
import sys
import time

import pytest

SEGMENT_COMMAND = [sys.executable, "-m", "adsegment", "segment", "events.csv", "behaviour.csv"]


def read_directory_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def test_failed_write_preserves_previous_results(run_command, tmp_path):
    assert run_command("segment events.csv behaviour.csv --k=2") == 0
    initial_files = read_directory_files(tmp_path)
    # RLIMIT_FSIZE causes a partial write, like a full disk. 4096 bytes fails a checkpoint write,
    # and 40,000 bytes fails a result write.
    for limit in 4096, 40_000:
        process = subprocess.run(
            [*SEGMENT_COMMAND, "--k=3", "--out", tmp_path],
            preexec_fn=lambda size=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
            capture_output=True,
            text=True,
            check=False,
        )
        assert process.returncode == 1
        assert "adsegment: Cannot write" in process.stderr
        assert read_directory_files(tmp_path) == initial_files
        assert not list(tmp_path.rglob(".adsegment-*"))


@pytest.mark.slow
def test_randomly_killed_run_resumes_to_identical_results(export_directory, tmp_path):
    def start_command(name):
        options = ["--k=2,3,4,5,6,8,10,12,16,20", "--iterations=300", "--out", tmp_path / name]
        return subprocess.Popen([*SEGMENT_COMMAND, *options], cwd=export_directory)

    def count_checkpoints():
        return len(list(tmp_path.glob("killed/checkpoint/*.adseg")))

    start_time = time.monotonic()
    assert start_command("uninterrupted").wait() == 0
    uninterrupted_seconds = time.monotonic() - start_time
    rng = random.Random(1)
    checkpoint_counts = []
    while True:
        process, initial_count = start_command("killed"), count_checkpoints()
        # Wait for a new checkpoint, so that each attempt progresses at any machine speed.
        while count_checkpoints() == initial_count < 10 and process.poll() is None:
            time.sleep(0.01)
        try:
            assert (
                process.wait(
                    rng.uniform(0, uninterrupted_seconds / 10) if initial_count < 10 else None
                )
                == 0
            )
            break
        except subprocess.TimeoutExpired:
            process.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
            assert process.wait() in (-signal.SIGKILL, 130)
            checkpoint_counts.append(count_checkpoints())
    assert sum(count < 10 for count in checkpoint_counts) >= 3, checkpoint_counts
    assert read_directory_files(tmp_path / "killed") == read_directory_files(
        tmp_path / "uninterrupted"
    )
