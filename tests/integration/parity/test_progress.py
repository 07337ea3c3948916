"""Long-running calls show a progress bar by default when attached to a terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time

import pytest

# This call runs for minutes; wait_for_output kills the process once the output matches.
FIT_CALL = "fit_lda(simulate_search_log(20000){}behaviour, 12, iterations=1000000, threads=1)"
PYTHON_COMMAND = [sys.executable, "-c", "from adsegment import *; " + FIT_CALL.format(".")]
R_COMMAND = ["R", "--quiet", "--vanilla", "--no-readline"]


def wait_for_output(command, stdin_text, pattern, timeout=60):
    """Run `command` in a pty; return whether its output matches `pattern` within `timeout` s."""
    master_fd, slave_fd = pty.openpty()
    fcntl.ioctl(slave_fd, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], slave_fd)
    with subprocess.Popen(command, **streams, env={**os.environ, "TERM": "xterm"}) as process:
        os.write(master_fd, stdin_text.encode())
        output, deadline = b"", time.monotonic() + timeout
        while not re.search(pattern, output) and time.monotonic() < deadline:
            if select.select([master_fd], [], [], 1)[0]:
                output += os.read(master_fd, 4096)
        process.kill()
    os.close(master_fd)
    os.close(slave_fd)
    return re.search(pattern, output) is not None


@pytest.mark.parametrize(
    ("command", "stdin_text"),
    [(PYTHON_COMMAND, ""), (R_COMMAND, f"library(adsegment); {FIT_CALL.format('$')}\n")],
    ids=["Python", "R"],
)
def test_progress_bar_is_shown_in_terminal(command, stdin_text):
    assert wait_for_output(command, stdin_text, rb"fit_lda[^\r\n]*\d%")
