"""What a person reads: progress while the tests run, and a summary after."""
import time
from collections import Counter
from typing import Sequence, TextIO

from .lists import Verdict
from .model import Outcome

SECONDS_BETWEEN_LINES = 30
SHOWN_FAILURES = 10
SHOWN_LINES = 12


class Progress:
    """One line that rewrites itself on a terminal, and a line now and then in a log. Surprises always stay."""

    def __init__(self, total: int, stream: TextIO) -> None:
        self._total = total
        self._stream = stream
        self._erase = "\r\x1b[K" if stream.isatty() else ""
        self._done = self._surprises = 0
        self._started = self._last_line = time.monotonic()
        self._show()

    def add(self, verdict: Verdict) -> None:
        self._done += 1
        if verdict.surprise:
            self._surprises += 1
            self._stream.write(f"{self._erase}{verdict.result.test.name}: {verdict.surprise}\n")
        self._show()

    def _show(self) -> None:
        now = time.monotonic()
        line = f"[{self._done}/{self._total}] {self._surprises} unexpected, {now - self._started:.0f} s"
        if self._erase:
            self._stream.write(self._erase + line)
        elif now - self._last_line >= SECONDS_BETWEEN_LINES:
            self._stream.write(line + "\n")
            self._last_line = now
        self._stream.flush()

    def finish(self) -> None:
        self._stream.write(self._erase)
        self._stream.flush()


def _row(label: str, verdicts: Sequence[Verdict]) -> list[str]:
    counts = Counter(verdict.result.outcome for verdict in verdicts)
    applicable = len(verdicts) - counts[Outcome.SKIP]
    # Rounded down, so that only a clean run shows 100%.
    rate = f"{counts[Outcome.PASS] * 1000 // applicable / 10:.1f}%" if applicable else "-"
    unexpected = sum(1 for verdict in verdicts if verdict.surprise)
    return [label, *(str(counts[outcome]) for outcome in Outcome), str(unexpected), rate]


def summary(verdicts: Sequence[Verdict]) -> str:
    """A row for each suite, and under it one for each of its groups. Expected failures count against the rate."""
    suites: dict[str, dict[str, list[Verdict]]] = {}
    for verdict in verdicts:
        suite, _, group = verdict.result.test.group.partition("/")
        suites.setdefault(suite, {}).setdefault(group, []).append(verdict)

    rows = [["", *(outcome.value for outcome in Outcome), "unexpected", "passed"]]
    for suite, groups in suites.items():
        rows.append(_row(suite, [verdict for members in groups.values() for verdict in members]))
        rows += [_row(f"  {group}", members) for group, members in groups.items()]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + "\n" for row in rows)


def shortfall(ended: int, chosen: int) -> str:
    return f"the run stopped early: {chosen - ended} of {chosen} tests have no result" if ended < chosen else ""


def surprises(verdicts: Sequence[Verdict]) -> str:
    """The end of the output of the first few."""
    unexpected = [verdict for verdict in verdicts if verdict.surprise]
    lines = []
    for verdict in unexpected[:SHOWN_FAILURES]:
        lines.append(f"--- {verdict.result.test.name}: {verdict.surprise}")
        lines += verdict.result.output.strip().splitlines()[-SHOWN_LINES:]
    if len(unexpected) > SHOWN_FAILURES:
        lines.append(f"--- and {len(unexpected) - SHOWN_FAILURES} more; --logs keeps the output of each")
    return "".join(line + "\n" for line in lines)
