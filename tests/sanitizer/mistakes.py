"""Runs the kernels under kernels/, each with one mistake and a mended twin, and checks what the sanitizer finds.

A file's first line says what is wrong. play.c explains its commands. The line of the mistake ends with a mark:

    // expect KIND                      the finding, or a place that it relates to, is on this line
    // expect KIND on gfx1100 gfx1201   and on other GPUs there is no finding at all
    // missed KIND: WHY                 Kiln cannot see it. That is checked too, so that the manual stays true.

A mark on a line of its own is for a finding that has no line. The twin must draw no finding.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

KERNELS = Path(__file__).resolve().parent / "kernels"
TARGETS = ["gfx906", "gfx1100", "gfx1201"]
MARK = re.compile(r"(.*)// (expect|missed) ([a-z-]+)(?: on ([^:]+))?(?::.*)?$")
Finding = dict[str, Any]


@dataclass
class Mark:
    kind: str
    line: int | None
    targets: list[str]


class Case:
    def __init__(self, path: Path) -> None:
        self.name = str(path.relative_to(KERNELS))
        text = path.read_text()
        self.kernels = set(re.findall(r"^//! (?:\w+: )?launch (\w+)", text, re.MULTILINE))
        self.marks = [Mark(mark[3], number if mark[1].strip() else None,
                           [] if mark[2] == "missed" else mark[4].split() if mark[4] else TARGETS)
                      for number, line in enumerate(text.splitlines(), 1) if (mark := MARK.match(line))]
        if not self.marks:
            sys.exit(f"{self.name} marks no mistake")

    def owns(self, finding: Finding) -> bool:
        return bool(finding["file"] == self.name if finding["file"] else finding["kernel"] in self.kernels)


def describe(finding: Finding) -> str:
    return "{kind} at {file}:{line} in {kernel}: {message}".format_map(finding)


def sanitize(build: Path, target: str, twin: str, cases: list[Case], shows: bool) -> tuple[list[Finding], list[str]]:
    """Gives the findings, and what else went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        run = subprocess.run([build / "bin/kiln", "run", "--emulate", target, "--sanitize", "--report", report, "--",
                              build / "tests/play", twin, *(case.name for case in cases)],
                             cwd=KERNELS, capture_output=True, text=True)
        findings = json.loads(report.read_text())["findings"] if report.exists() else []
    if shows:
        print(run.stderr, end="")
    if run.returncode == (1 if findings else 0):
        return findings, []
    return findings, [f"the {twin} kernels ended with status {run.returncode}:\n{run.stdout}{run.stderr[-2000:]}"]


def is_at(finding: Finding, mark: Mark) -> bool:
    lines = [place["line"] for place in [finding, *finding["related"]]]
    return finding["kind"] == mark.kind and (mark.line is None or mark.line in lines)


def check(build: Path, target: str, cases: list[Case], shows: bool) -> Iterator[str]:
    findings, failures = sanitize(build, target, "wrong", cases, shows)
    yield from failures
    for case in cases:
        found = [finding for finding in findings if case.owns(finding)]
        due = [mark for mark in case.marks if target in mark.targets]
        for mark in due:
            if not any(is_at(finding, mark) for finding in found):
                yield f"{case.name}:{mark.line or 1}: no {mark.kind}, but {[describe(other) for other in found]}"
        if found and not due:
            yield f"{case.name}: not expected here: {describe(found[0])}"
    findings, failures = sanitize(build, target, "mended", cases, shows)
    yield from failures
    yield from (f"false alarm: {describe(finding)}" for finding in findings)


def ask_oclgrind(build: Path, case: Case) -> str:
    """Any complaint counts, of whatever kind and at whatever line. So does a failure to build or to run."""
    def complains(twin: str) -> bool:
        with tempfile.NamedTemporaryFile() as log:
            run = subprocess.run(["oclgrind", "--data-races", "--uninitialized", "--check-api", "--max-errors", "3",
                                  "--log", log.name, build / "tests/play", twin, case.name],
                                 cwd=KERNELS, capture_output=True, text=True, timeout=120)
            return bool(log.read().strip()) or run.returncode != 0
    verdict = "rejects the twin of" if complains("mended") else "finds" if complains("wrong") else "misses"
    print(f"Oclgrind {verdict} {case.name}", file=sys.stderr)
    return verdict


def print_table(build: Path, cases: list[Case]) -> None:
    """Kiln's column is what the marks say, which the tests hold it to."""
    rows: dict[str, Counter[str]] = {}
    for case in cases:
        mark = case.marks[0]
        rows.setdefault(f"`{mark.kind}`", Counter()).update(all=1, kiln=1 if mark.targets else 0)
        rows[f"`{mark.kind}`"][ask_oclgrind(build, case)] += 1
    rows["All"] = sum(rows.values(), Counter())
    print("| Kind | Mistakes | Kiln finds | Oclgrind finds | Oclgrind rejects the twin |\n|---|---|---|---|---|")
    for name, row in rows.items():
        print(f"| {name} | {row['all']} | {row['kiln']} | {row['finds']} | {row['rejects the twin of']} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("words", nargs="*", help="only the files whose paths have one of these")
    parser.add_argument("--target", action="append", choices=TARGETS)
    parser.add_argument("--show", action="store_true", help="print the reports")
    parser.add_argument("--table", action="store_true", help="run Oclgrind instead, and print the manual's table")
    options = parser.parse_intermixed_args()

    cases = [Case(path) for path in sorted(KERNELS.rglob("*.cl"))]
    cases = [case for case in cases if any(word in case.name for word in options.words or [""])]
    if not cases:
        sys.exit("no file is chosen")
    if options.table:
        print_table(options.build.resolve(), cases)
        return 0
    failures = [f"{target}: {failure}" for target in options.target or TARGETS
                for failure in check(options.build.resolve(), target, cases, options.show)]
    print(*failures, f"{len(cases)} mistakes, {len(failures)} failures", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
