"""Kiln's own cases, written from the specification: cts-subset/cases."""
import re
from pathlib import Path
from typing import Mapping

from .execute import output_of
from .model import Exit, Outcome, Test, UsageError

EXIT_SKIPPED = 77


def judge(end: Exit) -> Outcome:
    return {0: Outcome.PASS, EXIT_SKIPPED: Outcome.SKIP}.get(end.status, Outcome.FAIL)


def _program(build: Path) -> Path:
    program = build.resolve() / "tests" / "spec_cases"
    if not program.is_file():
        raise UsageError(f"{program} is missing: build Kiln with its tests, or give --build-dir")
    return program


def describe_device(build: Path, environment: Mapping[str, str]) -> str:
    """The name and driver version of the device that every suite takes."""
    found = re.search("^device: (.*)", output_of([str(_program(build)), "--device"], environment), re.MULTILINE)
    if not found:
        raise UsageError("there is no device to test; `kiln doctor` says why")
    return found[1]


def find_tests(build: Path, environment: Mapping[str, str]) -> list[Test]:
    program = _program(build)
    listing = output_of([str(program), "--list"], environment)
    names = listing.splitlines()
    if not names or any(" " in name for name in names):
        raise UsageError(f"{program} gave no list of cases:\n{listing}")
    return [Test(f"spec/{name}", (str(program), name), judge) for name in names]
