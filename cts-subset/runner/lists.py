"""The text files that say which tests run, and which are known to fail."""
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterable, Iterator, Optional

from .model import Outcome, Result, UsageError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is neither blank nor a comment, trimmed."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.strip()


def matches(name: str, patterns: Iterable[str]) -> bool:
    """A pattern has the shell's wildcards, and names a test or a group above it, in any letter case."""
    name = name.lower()
    return any(fnmatchcase(name, p) or fnmatchcase(name, p + "/*") for p in (p.lower().rstrip("/") for p in patterns))


@dataclass(frozen=True)
class Expectation:
    pattern: str
    outcome: Outcome
    cause: str


@dataclass(frozen=True)
class Verdict:
    result: Result
    expectation: Optional[Expectation]

    @property
    def surprise(self) -> Optional[str]:
        """Why this result fails the run, if it does. A skip never does: that test does not apply."""
        outcome = self.result.outcome
        if self.expectation is None:
            return outcome.value if outcome.failed else None
        if outcome in (self.expectation.outcome, Outcome.SKIP):
            return None
        return f"{outcome.value}, but listed as {self.expectation.outcome.value}"


def read_expectations(path: Path) -> list[Expectation]:
    """Each line is: PATTERN fail|crash|timeout CAUSE."""
    failures = {outcome.value: outcome for outcome in Outcome if outcome.failed}
    expectations = []
    for number, line in numbered_lines(path):
        fields = line.split(maxsplit=2)
        if len(fields) < 3 or fields[1].lower() not in failures:
            raise UsageError(f"{path}:{number}: expected a test, one of {', '.join(failures)}, and the cause")
        expectations.append(Expectation(fields[0], failures[fields[1].lower()], fields[2]))
    return expectations


def verdict_on(result: Result, expectations: Iterable[Expectation]) -> Verdict:
    return Verdict(result, next((e for e in expectations if matches(result.test.name, [e.pattern])), None))
