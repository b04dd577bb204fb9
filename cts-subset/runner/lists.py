"""The text files that say which tests run, and which are known to fail."""
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Iterable, Iterator, Optional

from .model import Outcome, Result, UsageError

EXPECTATION = re.compile(r'(\S+)\s+(\w+)\s+((?:`[^`]+`\s+)*)(.+)')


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


def may_match_within(group: str, pattern: str) -> bool:
    """Judged without the group's tests, by what stands before the first wildcard: a `*` takes slashes too."""
    fixed, inside = re.split(r"[*?[]", pattern.lower().rstrip("/") + "/")[0], group.lower() + "/"
    return fixed.startswith(inside) or inside.startswith(fixed)


@dataclass(frozen=True)
class Expectation:
    pattern: str
    outcome: Outcome
    symptoms: tuple[str, ...]  # each is in the output, but for its spacing
    cause: str
    place: str  # FILE:LINE

    def missing_symptom(self, output: str) -> Optional[str]:
        output = " ".join(output.split())
        return next((symptom for symptom in self.symptoms if " ".join(symptom.split()) not in output), None)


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
        if outcome is Outcome.SKIP:
            return None
        if outcome is not self.expectation.outcome:
            return f"{outcome.value}, but listed as {self.expectation.outcome.value}"
        missing = self.expectation.missing_symptom(self.result.output)
        return missing and f"{outcome.value}, but without the listed `{missing}`"


def read_expectations(path: Path) -> list[Expectation]:
    """Each line is: PATTERN fail|crash|timeout [`SYMPTOM`]... CAUSE."""
    failures = {outcome.value: outcome for outcome in Outcome if outcome.failed}
    expectations = []
    for number, line in numbered_lines(path):
        fields = EXPECTATION.fullmatch(line)
        if not fields or fields[2].lower() not in failures:
            raise UsageError(f"{path}:{number}: expected a test, one of {', '.join(failures)}, and the cause")
        symptoms = tuple(fields[3].split("`")[1::2])
        outcome = failures[fields[2].lower()]
        expectations.append(Expectation(fields[1], outcome, symptoms, fields[4], f"{path}:{number}"))
    return expectations


def verdict_on(result: Result, expectations: Iterable[Expectation]) -> Verdict:
    return Verdict(result, next((e for e in expectations if matches(result.test.name, [e.pattern])), None))
