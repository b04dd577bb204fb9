"""The part of Khronos' OpenCL-CTS that khronos.ini lists, from a build of the user's own."""
import configparser
import json
from pathlib import Path
from typing import Callable, Mapping

from .execute import output_of
from .lists import matches, read_text
from .model import Exit, Outcome, Test, UsageError


def judge(end: Exit) -> Outcome:
    # Some of its programs exit with 0 after a failure, and others write no report, so both must agree.
    try:
        results = set(json.loads(end.report)["results"].values())
    except (ValueError, KeyError):
        return Outcome.FAIL
    if end.status or not results or results - {"pass", "skip"}:
        return Outcome.FAIL
    return Outcome.PASS if "pass" in results else Outcome.SKIP


def _names(program: Path, patterns: list[str], environment: Mapping[str, str]) -> list[str]:
    """Not every program can list its tests, so it is asked only if there is a wildcard."""
    if not any("*" in pattern for pattern in patterns):
        return patterns
    usage = output_of([str(program), "-h"], environment)
    listed = [line.strip() for line in usage.partition("Test names:\n")[2].splitlines() if line.startswith("\t")]
    names = [name for name in listed if matches(name, patterns)]
    if not names:
        raise UsageError(f"{program} -h lists no test like {' '.join(patterns)}:\n{usage}")
    return names


def find_tests(build: Path, subset: Path, environment: Mapping[str, str], wanted: Callable[[str], bool]) -> list[Test]:
    """`wanted` says whether a group may hold a chosen test; the program of any other need not have been built."""
    root = build / "test_conformance" if (build / "test_conformance").is_dir() else build
    groups = configparser.ConfigParser(interpolation=None, defaults={"arguments": "", "options": "", "tests": "*"})
    try:
        groups.read_string(read_text(subset), str(subset))
        rows = [(f"khronos/{group}", groups[group]) for group in groups.sections()]
        programs = {group: root.resolve() / groups.get(row.name, "program") for group, row in rows}
    except configparser.Error as error:
        raise UsageError(f"{subset}: {error}") from error

    tests = []
    for group, row in rows:
        if not wanted(group):
            continue
        program = programs[group]
        if not program.is_file():
            raise UsageError(f"{program} is missing: build it, or leave it out with --exclude {group}")
        for name in _names(program, row["tests"].split(), environment):
            arguments = row.get(f"arguments.{name}", row["arguments"]).split()
            command = (str(program), *arguments, name, *row["options"].split())
            tests.append(Test(f"{group}/{name}", command, judge, folder=program.parent,
                              report_variable="CL_CONFORMANCE_RESULTS_FILENAME"))
    return tests
