"""A file for each test: its command, its output, and a last line such as `pass in 0.25 s`."""
import re
import shlex
from pathlib import Path
from typing import Optional

from .model import Outcome, Result, Test

SUCCESS = re.compile(r"^(pass|skip) in (\d+\.\d+) s\n\Z", re.MULTILINE)


def _heading(test: Test) -> str:
    return f"$ {shlex.join(test.command)}\n"


def write(folder: Path, result: Result) -> None:
    path = folder / f"{result.test.name}.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    ending = f"{result.outcome.value} in {result.seconds:.2f} s"
    path.write_text(f"{_heading(result.test)}{result.output.rstrip()}\n{ending}\n", encoding="utf-8")


def success_in(folder: Path, test: Test) -> Optional[Result]:
    """The result of an earlier run of the same command, if it passed or skipped."""
    path = folder / f"{test.name}.log"
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    ending = SUCCESS.search(text)
    if not ending or not text.startswith(_heading(test)):
        return None
    return Result(test, Outcome(ending[1]), float(ending[2]), text)
