"""Results in JUnit's XML, for CI systems."""
import re
from itertools import groupby
from pathlib import Path
from typing import Sequence
from xml.etree import ElementTree

from .lists import Verdict
from .model import Outcome

# XML 1.0 has no way to write these, even escaped.
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _case(verdict: Verdict) -> ElementTree.Element:
    result = verdict.result
    group, _, name = result.test.name.rpartition("/")
    case = ElementTree.Element("testcase", classname=group.replace("/", "."), name=name, time=f"{result.seconds:.3f}")
    if verdict.surprise:
        tag = "error" if result.outcome in (Outcome.CRASH, Outcome.TIMEOUT) else "failure"
        ElementTree.SubElement(case, tag, message=verdict.surprise).text = FORBIDDEN.sub("\ufffd", result.output)
    elif result.outcome is Outcome.SKIP:
        ElementTree.SubElement(case, "skipped", message="does not apply")
    elif verdict.expectation:
        ElementTree.SubElement(case, "skipped", message=f"expected {result.outcome.value}: {verdict.expectation.cause}")
    return case


def _count(element: ElementTree.Element) -> None:
    for attribute, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        element.set(attribute, str(len(list(element.iter(tag)))))


def write(path: Path, verdicts: Sequence[Verdict], shortfall: str) -> None:
    """`verdicts` is sorted by name. A `shortfall` is an error, so that part of a run does not read as a clean one."""
    root = ElementTree.Element("testsuites")
    for group, members in groupby(verdicts, lambda verdict: verdict.result.test.group):
        suite = ElementTree.SubElement(root, "testsuite", name=group)
        suite.extend(map(_case, members))
        _count(suite)
    if shortfall:
        suite = ElementTree.SubElement(root, "testsuite", name="run")
        case = ElementTree.SubElement(suite, "testcase", classname="run", name="finishes")
        ElementTree.SubElement(case, "error", message=shortfall)
        _count(suite)
    _count(root)
    ElementTree.indent(root)

    draft = path.with_name(f".{path.name}.draft")
    try:
        ElementTree.ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
