"""Holds `kiln run --profile` to counts that were worked out on paper. The argument is the build folder."""
import json
import subprocess
import sys
import tempfile
import unittest
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv.pop(1)).resolve()
SOURCE = (HERE / "profile.cl").read_text(encoding="utf-8").splitlines()
PLAY = [str(BUILD / "tests/play"), "mended", "profile.cl"]
KINDS = ["vector_alu", "scalar_alu", "vector_memory", "scalar_memory", "lds", "branch", "other"]
# The lanes of a wave, and the bytes of a cache line.
GPUS = {"gfx906": (64, 64), "gfx1100": (32, 128), "gfx1201": (32, 128)}


def run(target: str, name: str, command: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        subprocess.run([str(BUILD / "bin/kiln"), "run", "--emulate", target, "--profile", str(path), "--", *command],
                       cwd=HERE, check=True)
        return path.read_text(encoding="utf-8")


def kernels_of(text: str) -> dict[str, Any]:
    return {kernel["name"]: kernel for kernel in json.loads(text)["kernels"]}


@cache
def profile(target: str) -> dict[str, Any]:
    return kernels_of(run(target, "profile.json", PLAY))


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.texts: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes.update(name for name, value in attributes if not (value or "").startswith("#"))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


class Profile(unittest.TestCase):
    def check(self, target: str, kernel: str, comment: str, **expected: int) -> None:
        number, = (number for number, line in enumerate(SOURCE, 1) if line.endswith("// " + comment))
        counts, = (line["counts"] for line in profile(target)[kernel]["lines"]
                   if (line["file"], line["line"]) == ("profile.cl", number))
        self.assertEqual({name: counts[name] for name in expected}, expected, f"{kernel} on {target}: {comment}")

    def test_copies(self) -> None:
        """4,096 floats in a row fill 16,384 bytes of lines. At 128 bytes from each other, each has its own."""
        for target, (lanes, line_bytes) in GPUS.items():
            for kernel, comment, lines in (("coalesced", "coalesced load", 16384 // line_bytes),
                                           ("coalesced", "coalesced store", 16384 // line_bytes),
                                           ("strided", "strided load", 4096),
                                           ("strided", "strided store", 16384 // line_bytes)):
                self.check(target, kernel, comment, vector_memory=4096 // lanes, global_accesses=4096 // lanes,
                           global_bytes=16384, cache_lines=lines, lds_bank_conflicts=0)

    def test_transposes(self) -> None:
        """32 lanes read each of the tiles' 128 columns. Without padding a column is in one bank, and takes 32 turns."""
        for target, (_, line_bytes) in GPUS.items():
            for kernel, conflicts in ("unpadded", 128 * 31), ("padded", 0):
                self.check(target, kernel, "tile load", lds_bank_conflicts=conflicts, cache_lines=0)
                self.check(target, kernel, "tile store", lds_bank_conflicts=0)
                self.check(target, kernel, "row load", global_bytes=16384, cache_lines=16384 // line_bytes)
                self.check(target, kernel, "row store", global_bytes=16384, cache_lines=16384 // line_bytes)

    def test_kinds_lanes_and_scratch(self) -> None:
        for target, (lanes, line_bytes) in GPUS.items():
            waves = 256 // lanes
            self.check(target, "kinds", "five", instructions=5 * waves, vector_alu=2 * waves, scalar_alu=waves,
                       other=waves, branch=waves, lanes=512, active_lanes=512)
            self.check(target, "kinds", "a quarter", vector_alu=waves, lanes=256, active_lanes=64)
            self.check(target, "kinds", "scratch store", scratch_bytes_written=1024, scratch_bytes_read=0)
            self.check(target, "kinds", "scratch load", scratch_bytes_read=1024, cache_lines=0)
            self.check(target, "kinds", "wide store", global_accesses=waves, cache_lines=4096 // line_bytes)

    def test_totals_and_figures(self) -> None:
        for target, (lanes, line_bytes) in GPUS.items():
            for kernel in profile(target).values():
                for name, total in kernel["counts"].items():
                    self.assertEqual(total, sum(line["counts"][name] for line in kernel["lines"]))
                self.assertEqual(kernel["counts"]["instructions"], sum(kernel["counts"][kind] for kind in KINDS))
            padded = profile(target)["padded"]
            figures = "target", "launches", "waves", "wave_size", "lds_bytes", "cache_line_bytes"
            self.assertEqual([padded[name] for name in figures],
                             [target, 1, 1024 // lanes, lanes, 4 * 32 * 33, line_bytes])
            self.assertTrue(0 < padded["occupancy"] <= padded["max_occupancy"] and padded["vgprs"] and padded["sgprs"])

    def test_programs_and_processes_add_up(self) -> None:
        thrice = kernels_of(run("gfx1100", "profile.json", ["sh", "-c", '"$@" && "$@" profile.cl', "sh", *PLAY]))
        for name, once in profile("gfx1100").items():
            self.assertEqual(thrice[name]["launches"], 3)
            self.assertEqual(thrice[name]["counts"], {key: 3 * count for key, count in once["counts"].items()})
            self.assertEqual(len(thrice[name]["lines"]), len(once["lines"]))

    def test_page_keeps_source_as_text_and_loads_nothing(self) -> None:
        page = Page(run("gfx1100", "profile.HTML", PLAY))
        self.assertIn(next(line for line in SOURCE if "<script>" in line), page.texts)
        self.assertIn("3,968", page.texts)
        self.assertFalse(page.tags & {"script", "b", "link", "img"})
        self.assertFalse(page.attributes & {"src", "href"})

    def test_no_launch(self) -> None:
        self.assertEqual(json.loads(run("gfx906", "profile.json", ["true"])), {"version": 1, "kernels": []})


if __name__ == "__main__":
    unittest.main()
