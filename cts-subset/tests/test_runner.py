"""Drives cts-subset/run as a user does, on stand-ins for the three suites whose every result is known."""
import gzip
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

RUN = Path(__file__).resolve().parent.parent / "run"

SPEC_CASES = r"""
case $1 in
--list) printf '%s\n' good/passes good/skips good/environment bad/fails bad/crashes slow/hangs pair/a pair/b ;;
--device) case $KILN_TARGETS in none) ;; gfx1100) echo 'device: a [Offline]' ;; *) echo 'device: a' ;; esac ;;
good/passes) [ ! -e "$0.flipped" ] ;;
good/skips) exit 77 ;;
good/environment) cat "$OCL_ICD_VENDORS"*.icd; echo "backend=$KILN_BACKEND targets=$KILN_TARGETS" ;;
bad/fails) printf 'wrong <&> \033[31m \377\n'; [ -e "$0.flipped" ] ;;
bad/crashes) kill -KILL $$ ;;
slow/hangs) sleep 60 & echo $! >"$0.pid"; wait ;;
pair/*) touch "$0.${1#pair/}"; until [ -e "$0.a" ] && [ -e "$0.b" ]; do sleep 0.05; done ;;
esac
"""

PIGLIT_PROFILE = """<PiglitTestList>
<Test name="api@two words"><option name="command" value="['cl-program-tester', 'pass']"/></Test>
<Test name="program@skipped"><option name="filename" value="'skip'"/></Test>
<Test name="program@warned"><option name="filename" value="'warn'"/></Test>
</PiglitTestList>"""

PIGLIT_TESTER = r"""printf 'PIGLIT: {"subtest": {"a" : "pass"}}\nPIGLIT: {"result": "%s" }\n' "$1" """

KHRONOS_PROGRAM = r"""
case $1 in
-h) printf 'Usage:\n\t<test name>\nTest names:\n\tpass\n\tskip\n\tfail\n\tsilent\n' ;;
silent) ;;
*) printf '{"results": {"t": "%s"}}' "$1" >"$CL_CONFORMANCE_RESULTS_FILENAME" ;;
esac
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Runner(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="kiln é ")
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        self.write("lib/libkiln.so", b"")
        self.script("tests/spec_cases", SPEC_CASES)
        self.write("piglit/tests/cl.xml.gz", gzip.compress(PIGLIT_PROFILE.encode()))
        self.script("piglit/bin/cl-program-tester", PIGLIT_TESTER)
        self.script("cts/test_conformance/api/test_api", KHRONOS_PROGRAM)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}".encode()).chmod(0o755)

    def start(self, *arguments):
        environment = {**os.environ, "KILN_BUILD_DIR": str(self.root), "KILN_BACKEND": ""}
        command = [sys.executable, RUN, "--piglit", "piglit", "--junit", "out.xml", *arguments]
        return subprocess.Popen(command, cwd=self.root, env=environment, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)

    def expect(self, status, *arguments):
        with self.start(*arguments) as process:
            output = process.communicate()[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def junit(self):
        cases = ElementTree.parse(self.root / "out.xml").iter("testcase")
        return {case.get("name"): case[0].tag if len(case) else "passed" for case in cases}

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def expect_hung_child_gone(self):
        pid = int((self.root / "tests/spec_cases.pid").read_text())
        self.wait_until(lambda: not is_running(pid))

    def test_counts_each_outcome(self):
        output = self.expect(1, "spec/good", "SPEC/BAD")
        self.assertRegex(output, r"spec +2 +1 +1 +1 +0 +2 +50.0%")
        self.assertIn("wrong <&>", output)
        self.assertEqual(self.junit(), {"passes": "passed", "environment": "passed", "skips": "skipped",
                                        "fails": "failure", "crashes": "error"})

    def test_stops_a_hung_test_with_its_children(self):
        self.assertIn("spec/slow/hangs: timeout", self.expect(1, "spec/slow", "--timeout", "1"))
        self.expect_hung_child_gone()

    def test_reports_and_leaves_nothing_running_when_interrupted(self):
        self.interrupt(signal.SIGTERM)

    def test_leaves_nothing_running_when_its_terminal_closes(self):
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))  # under nohup too
        self.interrupt(signal.SIGHUP)

    def interrupt(self, number):
        with self.start("spec/good/passes", "spec/slow", "-j1") as process:
            pid_file = self.root / "tests/spec_cases.pid"
            self.wait_until(lambda: pid_file.exists() and pid_file.read_text())
            process.send_signal(number)
            self.assertRegex(process.communicate()[0], "(?s)unexpected.*of 2 tests have no result")
        self.assertEqual(process.returncode, 130)
        self.assertNotIn("hangs", self.junit())
        self.assertEqual(self.junit()["finishes"], "error")
        self.expect_hung_child_gone()

    def test_resumes_with_what_did_not_pass(self):
        self.expect(1, "spec/good", "spec/bad/fails", "--logs", "logs")
        self.write("tests/spec_cases.flipped", b"")
        self.assertRegex(self.expect(0, "spec/good", "spec/bad/fails", "--logs", "logs", "--resume"), r"spec +3 +1 +0")
        self.assertIn("passes: fail", self.expect(1, "spec/good", "--logs", "logs"))
        self.assertIn("needs --logs", self.expect(2, "spec/good", "--resume"))

    def test_resumes_nothing_from_another_device_build_or_setting(self):
        def counted(*arguments):
            return "\n1 of 1 tests" in self.expect(0, "spec/good/passes", "--logs", "logs", "--resume", *arguments)

        self.write("other.icd", b"libother.so")
        self.assertFalse(counted("--vendor", "other.icd"))
        self.assertFalse(counted("--backend", "hsa"))
        self.assertFalse(counted("--target", "gfx900"))
        self.assertFalse(counted())
        self.assertTrue(counted())
        self.write("lib/libkiln.so", b"rebuilt")
        self.assertFalse(counted())
        self.script("tests/spec_cases", SPEC_CASES + "# rebuilt")
        self.assertFalse(counted())

    def test_leaves_no_earlier_report_and_tries_its_paths_first(self):
        self.expect(0, "spec/good/passes")
        self.expect(2, "spec/good/passes", "--target", "none")
        self.assertFalse((self.root / "out.xml").exists())
        os.mkfifo(self.root / "pipe")
        self.assertIn("not a plain file", self.expect(2, "spec/good/passes", "--junit", "pipe"))
        self.assertNotIn("passed", self.expect(2, "spec/good/passes", "--logs", "lib/libkiln.so"))

    def test_runs_tests_side_by_side(self):
        self.expect(0, "spec/pair", "-j2", "--timeout", "30")

    def test_takes_listed_failures_as_people_save_them(self):
        self.write("list", "\ufeff# known\r\n\r\n spec/bad/f*  FAIL a cause\r\nspec/bad/crashes crash so\r\n".encode())
        self.assertRegex(self.expect(0, "spec/bad", "--expected", "list"), r"spec +0 +0 +1 +1 +0 +0 +0.0%")
        self.assertIn("expected fail: a cause", (self.root / "out.xml").read_text())

    def test_fails_on_an_unexpected_pass_or_another_kind_of_failure(self):
        self.write("list", b"spec/good/passes fail once it did\nspec/bad/crashes fail it only failed\n")
        output = self.expect(1, "spec/good/passes", "spec/bad/crashes", "--expected", "list")
        self.assertIn("passes: pass, but listed as fail", output)
        self.assertIn("crashes: crash, but listed as fail", output)

    def test_fails_on_a_listed_failure_without_its_symptoms(self):
        self.write("list", b"spec/bad/fails fail `wrong  <&>` a cause\n")
        self.expect(0, "spec/bad/fails", "--expected", "list")
        self.write("list", b"spec/bad/fails fail `wrong` `by one` a cause\n")
        self.assertIn("fail, but without the listed `by one`", self.expect(1, "spec/bad/fails", "--expected", "list"))

    def test_expects_a_clangs_failures_only_where_it_builds_for_the_device(self):
        test = "program@execute@vload@vload-int-local"
        profile = f"""<List><Test name="{test}"><option name="filename" value="'pass'"/></Test></List>"""
        self.write("piglit/tests/cl.xml.gz", gzip.compress(profile.encode()))
        compilers = [{"path": "new", "llvm": 22}, {"path": "old", "llvm": 19}]
        for own, other, status in ("new", "old", 1), ("old", "new", 0):
            targets = [{"name": "b", "compiler": other}, {"name": "a", "compiler": own}]
            self.script("bin/kiln", f"echo '{json.dumps({'kiln': {'compilers': compilers, 'targets': targets}})}'")
            self.assertEqual("pass, but listed as fail" in self.expect(status, "piglit"), status == 1)

    def test_warns_of_a_listed_failure_that_names_no_test(self):
        patterns = "spec/bad/fails", "spec/bad/gone", "piglit/api/unseen", "piglet/api", "khronos/basic/a", "khronos/b"
        self.write("list", "".join(f"{pattern} fail a cause\n" for pattern in patterns).encode())
        output = self.expect(0, "spec/good", "khronos/api/pass", "--cts", "cts", "--expected", "list")
        self.assertEqual(re.findall(r"list:(\d): warning", output), ["2", "4", "6"])

    def test_refuses_a_listed_failure_without_a_cause(self):
        self.write("list", b"\nspec/bad/fails fail\n")
        self.assertIn("list:2:", self.expect(2, "spec/bad", "--expected", "list"))

    def test_refuses_a_run_that_tests_nothing(self):
        self.assertIn("no test like spec/typo", self.expect(2, "spec/good", "spec/typo"))
        self.assertIn("no test ran", self.expect(2, "spec/good/skips"))
        self.assertIn("--cts", self.expect(2, "khronos"))
        self.assertIn("leave no test", self.expect(2, "spec/good", "-x", "spec"))

    def test_refuses_a_backend_without_its_device(self):
        self.assertIn("no device to test", self.expect(2, "spec/good", "--target", "none"))
        self.assertIn("Testing a [Offline]", self.expect(0, "spec/good", "--target", "gfx1100", "--backend", "offline"))

    def test_shows_a_test_one_vendor(self):
        log = self.root / "logs/spec/good/environment.log"
        self.expect(0, "spec/good/environment", "--logs", "logs", "--target", "gfx900")
        self.assertIn(f"{self.root}/lib/libkiln.so\nbackend=emu targets=gfx900", log.read_text())
        self.write("other.icd", b"\r\nlibother.so \r\n")
        self.expect(0, "spec/good/environment", "--logs", "logs", "--vendor", "other.icd")
        self.assertIn("\nlibother.so\n", log.read_text())

    def test_reads_piglits_results(self):
        self.expect(1, "piglit")
        self.assertEqual(self.junit(), {"two-words": "passed", "skipped": "skipped", "warned": "failure"})

    def test_believes_khronos_report_over_its_exit_status(self):
        self.expect(1, "khronos/api", "--cts", "cts")
        self.assertEqual(self.junit(), {"pass": "passed", "skip": "skipped", "fail": "failure", "silent": "failure"})
        self.assertIn("test_basic is missing", self.expect(2, "khronos/basic", "--cts", "cts"))

    def test_gives_one_khronos_test_its_own_arguments(self):
        self.script("cts/test_conformance/images/kernel_read_write/test_image_streams",
                    r"printf 'Test names:\n\t2D\n\t3D\n'")
        self.expect(1, "khronos/images_streams", "--cts", "cts", "--logs", "logs")
        logs = self.root / "logs/khronos/images_streams"
        self.assertIn("test_image_streams' 2D\n", (logs / "2D.log").read_text())
        self.assertIn("test_image_streams' CL_RGBA 3D\n", (logs / "3D.log").read_text())

    def test_lists_the_chosen_tests(self):
        self.assertEqual(self.expect(0, "--list", "--quick", "-x", "spec"), "piglit/api/two-words\n")
        self.assertEqual(self.expect(0, "--list", "*skip*"), "spec/good/skips\npiglit/program/skipped\n")
