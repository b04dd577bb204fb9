"""The command line, and one run from its choice of tests to its exit status."""
import argparse
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Mapping, Sequence

from . import junit, khronos, lists, piglit, report, spec, vendor
from .execute import Executor
from .logs import Logs
from .model import Outcome, Result, Test, UsageError

HERE = Path(__file__).resolve().parent.parent
EXIT_UNEXPECTED, EXIT_USAGE, EXIT_INTERRUPTED = 1, 2, 130
EPILOG = f"""\
suites:
  spec     Kiln's own cases, written from the specification; they pass on PoCL too
  piglit   piglit's `cl` profile
  khronos  the part of OpenCL-CTS that khronos.ini lists

examples:
  cts-subset/run --backend offline spec
  cts-subset/run --cts ~/OpenCL-CTS/build khronos/api --junit results.xml
  FAKE_GPU_MEMORY_MIB=1024 scripts/with-fake-gpu gfx906 cts-subset/run --backend pal

Many of Khronos' tests fill the device, so the emulated GPU gets 1 GiB unless
KILN_EMU_MEMORY is set. --resume does not notice a replaced clang.

The rate is the share that passed of the tests that did not skip, so expected
failures count against it. Kiln's are in expected/kiln.txt, which gives the form
of a line, in expected/kiln-BACKEND.txt and, where it depends on the clang that
builds for the device, in expected/kiln-BACKEND-clangRELEASE.txt.

exit status:
  0    every result is as expected
  {EXIT_UNEXPECTED}    a test failed that is not listed, or a listed one passed or failed otherwise
  {EXIT_USAGE}    the run could not start, or every test skipped
  {EXIT_INTERRUPTED}  it was interrupted; the JUnit file then has an error for run/finishes
"""


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cts-subset/run", description="Runs OpenCL conformance tests.", epilog=EPILOG,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument_group("tests").add_argument
    add("patterns", nargs="*", metavar="TEST",
        help="a suite (spec, piglit, khronos), a group (khronos/api) or a test, with wildcards; by default spec, "
             "piglit and, given --cts, khronos")
    add("-x", "--exclude", action="append", default=[], metavar="TEST", help="leave these out")
    add("--quick", action="store_true", help="only the slice in quick.txt")
    add("--list", action="store_true", help="name the tests and run none")
    add("--cts", type=Path, metavar="DIR", help="a build of Khronos' OpenCL-CTS")
    add("--piglit", type=Path, metavar="DIR", help="piglit's installation (default: the system's)")

    add = parser.add_argument_group("device").add_argument
    add("--backend", type=str.lower, choices=vendor.BACKENDS, default=os.getenv("KILN_BACKEND") or "emu",
        help="how Kiln runs kernels (default: KILN_BACKEND, or emu)")
    add("--target", default="gfx906", help="the GPU of emu and offline (default: %(default)s)")
    add("--vendor", help="test this vendor instead of Kiln: a registered name (pocl), an .icd file or a library")
    add("--build-dir", type=Path, default=Path(os.getenv("KILN_BUILD_DIR") or HERE.parent / "build"), metavar="DIR",
        help="Kiln's build tree (default: KILN_BUILD_DIR, or build)")
    add("--system-loader", action="store_true", help="use the system's libOpenCL instead of Kiln's")

    add = parser.add_argument_group("running and results").add_argument
    add("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="tests at once (default: %(default)s)")
    add("--timeout", type=positive, default=1800, metavar="SECONDS", help="for each test (default: %(default)s)")
    add("--expected", type=Path, metavar="FILE", help="expected failures (default: expected/VENDOR.txt)")
    add("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML")
    add("--logs", type=Path, metavar="DIR", help="keep each test's output")
    add("--resume", action="store_true",
        help="count the tests that passed or skipped in --logs on this device, build and settings, and run the rest")
    options = parser.parse_intermixed_args(arguments)
    if options.backend not in vendor.BACKENDS:  # argparse does not check a default
        parser.error(f"KILN_BACKEND is {options.backend}, and not one of {', '.join(vendor.BACKENDS)}")
    if options.resume and not options.logs:
        parser.error("--resume needs --logs")
    return options


def make_environment(options: argparse.Namespace, registry: Path) -> tuple[dict[str, str], list[Path]]:
    """With it, the files under test. A library that is known only by its name is left to its driver's version."""
    loader = None if options.system_loader else vendor.built_library(options.build_dir, "libOpenCL.so.1")
    library = vendor.other_library(options.vendor) if options.vendor else vendor.kiln_library(options.build_dir)
    environment = vendor.environment_for(library, loader, registry)
    files = [path for path in (loader, Path(library)) if path and path.is_file()]
    if options.vendor:
        return environment, files
    settings = vendor.kiln_settings(options.backend, options.target)
    return environment | settings, files + vendor.kiln_helpers(options.build_dir)


def find_tests(options: argparse.Namespace, patterns: Sequence[str],
               environment: Mapping[str, str]) -> tuple[list[Test], list[str]]:
    """Every test of the suites and groups that `patterns` may reach, and the names of those that were passed over."""
    passed_over = [] if options.cts else ["khronos"]

    def wanted(group: str) -> bool:
        if any(lists.may_match_within(group, p) for p in patterns) and not lists.matches(group, options.exclude):
            return True
        passed_over.append(group)
        return False

    tests = []
    if wanted("spec"):
        tests += spec.find_tests(options.build_dir, environment)
    if wanted("piglit"):
        tests += piglit.find_tests(options.piglit)
    if options.cts and wanted("khronos"):
        tests += khronos.find_tests(options.cts, HERE / "khronos.ini", environment, wanted)
    return tests, passed_over


def choose_tests(options: argparse.Namespace, patterns: Sequence[str], tests: list[Test]) -> list[Test]:
    for pattern in patterns:
        if not lists.matches(pattern, options.exclude) and not any(lists.matches(t.name, [pattern]) for t in tests):
            hint = "give --cts" if pattern.lower().startswith("khronos") and not options.cts else "--list names them"
            raise UsageError(f"there is no test like {pattern}: {hint}")
    tests = [test for test in tests if lists.matches(test.name, patterns)
             and not lists.matches(test.name, options.exclude)]
    if options.quick:
        quick = [line for _, line in lists.numbered_lines(HERE / "quick.txt")]
        tests = [test for test in tests if lists.matches(test.name, quick)]
    if not tests:
        raise UsageError("--exclude and --quick leave no test")
    return tests


def announce_device(options: argparse.Namespace, environment: Mapping[str, str]) -> str:
    device = spec.describe_device(options.build_dir, environment)
    # An offline device passes whatever runs no kernel, which would read as a result for the backend.
    if "[Offline]" in device and not options.vendor and options.backend not in ("offline", "auto"):
        raise UsageError(f"{options.backend} cannot run kernels on {device}; --backend offline tests the compiler")
    print(f"Testing {device}", flush=True)
    return device


def load_expectations(options: argparse.Namespace, device: str,
                      environment: Mapping[str, str]) -> list[lists.Expectation]:
    if options.expected:
        return lists.read_expectations(options.expected)
    if options.vendor:
        names = [Path(options.vendor).stem]
    else:
        clang = vendor.kiln_clang(options.build_dir, device, environment)
        names = [f"kiln-{options.backend}-clang{clang}"] if clang else []
        names += [f"kiln-{options.backend}", "kiln"]
    paths = [HERE / "expected" / f"{name}.txt" for name in names]
    return [expectation for path in paths if path.is_file() for expectation in lists.read_expectations(path)]


def warn_of_stale(expectations: Sequence[lists.Expectation], found: Sequence[Test], passed_over: Sequence[str]) -> None:
    """Only a warning, since another release of a suite has other tests."""
    for expectation in expectations:
        pattern = expectation.pattern
        if not (any(lists.may_match_within(group, pattern) for group in passed_over)
                or any(lists.matches(test.name, [pattern]) for test in found)):
            print(f"{expectation.place}: warning: there is no test like {pattern}", file=sys.stderr)


def clear_way_for(report_file: Path) -> None:
    """An earlier run's report must not stand for this one, and a bad path should not cost a whole run."""
    if report_file.exists() and not report_file.is_file():
        raise UsageError(f"--junit: {report_file} is not a plain file")
    report_file.parent.mkdir(parents=True, exist_ok=True)
    report_file.unlink(missing_ok=True)
    tempfile.TemporaryFile(dir=report_file.parent).close()


def run(options: argparse.Namespace, chosen: Sequence[Test], expectations: Sequence[lists.Expectation],
        device: str, environment: Mapping[str, str], files: Sequence[Path]) -> int:
    logs = Logs(options.logs, device, environment, files) if options.logs else None
    earlier = {test: result for test in chosen if logs and options.resume and (result := logs.success_of(test))}
    if options.resume:
        print(f"{len(earlier)} of {len(chosen)} tests passed or skipped earlier on this device, build and settings",
              flush=True)
    verdicts = [lists.verdict_on(result, expectations) for result in earlier.values()]
    tests = [test for test in chosen if test not in earlier]
    progress = report.Progress(len(tests), sys.stderr)

    def on_result(result: Result) -> None:
        verdicts.append(lists.verdict_on(result, expectations))
        progress.add(verdicts[-1])
        if logs:
            logs.write(result)

    try:
        Executor(environment, options.jobs, options.timeout).run(tests, on_result)
    finally:
        # An interrupted run still reports the tests that ended.
        progress.finish()
        verdicts.sort(key=lambda verdict: verdict.result.test.name.split("/"))
        shortfall = report.shortfall(len(verdicts), len(chosen))
        print(report.surprises(verdicts) + report.summary(verdicts) + shortfall, end=shortfall and "\n", flush=True)
        if options.junit:
            junit.write(options.junit, verdicts, shortfall)

    if all(verdict.result.outcome is Outcome.SKIP for verdict in verdicts):
        raise UsageError("no test ran on a device; `kiln doctor` says which devices there are")
    return EXIT_UNEXPECTED if any(verdict.surprise for verdict in verdicts) else 0


def carry_out(options: argparse.Namespace, registry: Path) -> int:
    if options.junit and not options.list:
        clear_way_for(options.junit)
    environment, files = make_environment(options, registry)
    patterns = options.patterns or ["spec", "piglit", *(["khronos"] if options.cts else [])]
    found, passed_over = find_tests(options, patterns, environment)
    chosen = choose_tests(options, patterns, found)
    if options.list:
        with suppress(BrokenPipeError):
            print("\n".join(test.name for test in chosen), flush=True)
        return 0
    device = announce_device(options, environment)
    expectations = load_expectations(options, device, environment)
    warn_of_stale(expectations, found, passed_over)
    return run(options, chosen, expectations, device, environment, files)


def main(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    # Tests run in sessions of their own, and would outlive the runner and their time limit.
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="kiln-cts-") as registry:
            return carry_out(options, Path(registry))
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except (UsageError, OSError) as error:
        print(f"cts-subset/run: {error}", file=sys.stderr)
        return EXIT_USAGE
