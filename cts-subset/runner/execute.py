"""Runs tests side by side, each in a process group of its own and under a time limit."""
import os
import signal
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import IO, Callable, Iterable, Mapping, Optional, Sequence

from .model import Exit, Outcome, Result, Test, UsageError

KEPT_OUTPUT_BYTES = 256 << 10
LISTING_SECONDS = 60


def output_of(command: Sequence[str], environment: Mapping[str, str]) -> str:
    """For asking a program which tests it has."""
    try:
        return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, errors="replace", timeout=LISTING_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UsageError(f"cannot list the tests of {command[0]}: {error}") from error


def _tail(file: IO[bytes]) -> str:
    """Every suite gives its verdict last, so the end is the part to keep."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - KEPT_OUTPUT_BYTES))
    return file.read().decode(errors="replace")


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class Executor:
    def __init__(self, environment: Mapping[str, str], jobs: int, time_limit: float) -> None:
        self._environment = environment
        self._jobs = jobs
        self._time_limit = time_limit
        self._lock = threading.Lock()  # guards the next two
        self._running: set["subprocess.Popen[bytes]"] = set()
        self._stopping = False

    def run(self, tests: Iterable[Test], on_result: Callable[[Result], None]) -> None:
        """Calls `on_result` on this thread as each test ends. An interruption leaves no test running."""
        pool = ThreadPoolExecutor(self._jobs)
        try:
            for future in as_completed([pool.submit(self._run_one, test) for test in tests]):
                on_result(future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            with self._lock:
                self._stopping = True
                for process in self._running:
                    _kill_group(process)
            pool.shutdown()

    def _run_one(self, test: Test) -> Result:
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="kiln-cts-") as scratch, tempfile.TemporaryFile() as log:
            report = Path(scratch, "report")
            # The suites keep files of their own among the temporary ones, which parallel tests must not share.
            environment = {**self._environment, "TMPDIR": scratch}
            if test.report_variable:
                environment[test.report_variable] = str(report)
            try:
                process = subprocess.Popen(test.command, cwd=test.folder or scratch, env=environment, stdout=log,
                                           stderr=log, stdin=subprocess.DEVNULL, start_new_session=True)
            except OSError as error:
                return Result(test, Outcome.FAIL, 0, f"cannot start the test: {error}\n")
            status = self._wait(process)
            output = _tail(log)
            if status is None:
                outcome, output = Outcome.TIMEOUT, f"{output}\nstopped after {self._time_limit:g} s\n"
            elif status < 0:
                outcome, output = Outcome.CRASH, f"{output}\n{signal.strsignal(-status)}\n"
            else:
                reported = report.read_text(errors="replace") if report.exists() else ""
                outcome = test.judge(Exit(status, output, reported))
        return Result(test, outcome, time.monotonic() - started, output)

    def _wait(self, process: "subprocess.Popen[bytes]") -> Optional[int]:
        """The exit status, or None if the time ran out."""
        with self._lock:
            self._running.add(process)
            time_limit = 0 if self._stopping else self._time_limit
        try:
            return process.wait(time_limit)
        except subprocess.TimeoutExpired:
            _kill_group(process)
            process.wait()
            return None
        finally:
            with self._lock:
                self._running.remove(process)
