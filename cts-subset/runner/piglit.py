"""piglit's `cl` profile, from an installation such as Debian's."""
import ast
import gzip
import re
from pathlib import Path
from typing import Optional
from xml.etree import ElementTree

from .model import Exit, Outcome, Test, UsageError

PROFILE = "tests/cl.xml.gz"
RESULT = re.compile(r'^PIGLIT: \{"result": "(\w+)"', re.MULTILINE)


def find_installation(named: Optional[Path]) -> Path:
    places = [named] if named else [*Path("/usr/lib").glob("*/piglit"), *Path("/usr").glob("lib*/piglit")]
    for place in places:
        if (place / PROFILE).is_file():
            return place.resolve()
    raise UsageError(f"{named} has no {PROFILE}" if named else "piglit is not installed: install it, or give --piglit")


def judge(end: Exit) -> Outcome:
    results = RESULT.findall(end.output)
    if end.status or not results:
        return Outcome.FAIL
    return {"pass": Outcome.PASS, "skip": Outcome.SKIP}.get(results[-1], Outcome.FAIL)


def _test(root: Path, element: ElementTree.Element) -> Test:
    options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in element}
    program, *arguments = options.get("command") or ["cl-program-tester", options["filename"]]
    name = element.attrib["name"].replace("@", "/").replace(" ", "-")
    return Test(f"piglit/{name}", (str(root / "bin" / program), *arguments), judge, folder=root)


def find_tests(named: Optional[Path]) -> list[Test]:
    root = find_installation(named)
    try:
        with gzip.open(root / PROFILE) as profile:
            return [_test(root, element) for element in ElementTree.parse(profile).iter("Test")]
    except (OSError, EOFError, SyntaxError, KeyError, ValueError) as error:
        raise UsageError(f"cannot read {root / PROFILE}: {error!r}") from error
