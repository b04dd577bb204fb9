"""What a test is, and what can become of it."""
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Callable, Optional


class UsageError(Exception):
    """The run cannot start. The text says what to change."""


class Outcome(Enum):
    PASS = "pass"
    SKIP = "skip"
    FAIL = "fail"
    CRASH = "crash"
    TIMEOUT = "timeout"

    @property
    def failed(self) -> bool:
        return self not in (Outcome.PASS, Outcome.SKIP)


@dataclass(frozen=True)
class Exit:
    """What a test that ended by itself left behind."""

    status: int
    output: str
    report: str  # the file that `Test.report_variable` named, or empty


@dataclass(frozen=True)
class Test:
    name: str  # SUITE/GROUP/...
    command: tuple[str, ...]
    judge: Callable[[Exit], Outcome]
    folder: Optional[Path] = None
    report_variable: Optional[str] = None  # tells the test where to write its results

    @property
    def group(self) -> str:
        return "/".join(self.name.split("/")[:2])


@dataclass(frozen=True)
class Result:
    test: Test
    outcome: Outcome
    seconds: float
    output: str
