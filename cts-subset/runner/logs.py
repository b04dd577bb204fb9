"""A file for each test: its command, what it ran on, its output, and a last line such as `pass in 0.25 s`."""
import os
import re
import shlex
from pathlib import Path
from typing import Mapping, Optional, Sequence

from .model import Outcome, Result, Test

SUCCESS = re.compile(r"^(pass|skip) in (\d+\.\d+) s\n\Z", re.MULTILINE)
# The variables that steer a driver or a suite. Those that only print or cache leave a result as it is.
SETTING = re.compile("(?!KILN_(LOG|CACHE))(KILN|AMD_OCL|GPU|HSA|ROCM|ROCR|FAKE_GPU|POCL|PIGLIT|CL)_")


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"# {path}: {status.st_size} bytes, written at {status.st_mtime_ns}\n"


class Logs:
    """A log stands for its test only while the device, the settings, `files` and the test's program are the same."""

    def __init__(self, folder: Path, device: str, environment: Mapping[str, str], files: Sequence[Path]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._settings = {name: value for name, value in environment.items() if SETTING.match(name)}
        self._tested = f"# {device}\n" + "".join(map(_stamp, files))

    def _path(self, test: Test) -> Path:
        return self._folder / f"{test.name}.log"

    def _heading(self, test: Test) -> bytes:
        settings = sorted(self._settings.items())
        words = [*(f"{name}={shlex.quote(value)}" for name, value in settings), shlex.join(test.command)]
        program = Path(test.command[0])
        return os.fsencode(f"$ {' '.join(words)}\n{self._tested}{_stamp(program) if program.exists() else ''}\n")

    def write(self, result: Result) -> None:
        path = self._path(result.test)
        path.parent.mkdir(parents=True, exist_ok=True)
        body = f"{result.output.rstrip()}\n{result.outcome.value} in {result.seconds:.2f} s\n"
        path.write_bytes(self._heading(result.test) + body.encode(errors="replace"))

    def success_of(self, test: Test) -> Optional[Result]:
        """The result of an earlier run of the same thing, if it passed or skipped."""
        log = self._path(test).read_bytes() if self._path(test).is_file() else b""
        text = log.decode(errors="replace")
        ending = SUCCESS.search(text)
        if not ending or not log.startswith(self._heading(test)):
            return None
        return Result(test, Outcome(ending[1]), float(ending[2]), text)
