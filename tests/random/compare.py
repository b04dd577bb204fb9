"""Runs random kernels on Kiln's first device, and compares the default build with -O0 and with PoCL."""

import argparse
import functools
import hashlib
import sys
from pathlib import Path

from device import FAILED, KILN, POCL, Device
from generate import input_of, kernel_of
from reduce import reduced

SKIPPED = 77


class Reference:
    """A device whose digests may be kept in a file. They go by the kernel's text and input, not by its seed."""

    def __init__(self, device: Device, path: Path | None):
        self.device, self.path = device, path
        lines = path.read_text().splitlines() if path and path.exists() else []
        self.known = {key: digest for key, _, digest in (line.partition(" ") for line in lines)}

    def key(self, seed: int, source: str) -> str:
        return hashlib.sha256((self.device.preamble + source).encode() + input_of(seed).tobytes()).hexdigest()[:24]

    def digests(self, sources: dict[int, str]) -> dict[int, str]:
        keys = {seed: self.key(seed, source) for seed, source in sources.items()}
        missing = {seed: source for seed, source in sources.items() if keys[seed] not in self.known}
        fresh = {keys[seed]: digest for seed, digest in self.device.digests(missing).items()} if missing else {}
        self.known |= fresh
        if self.path:
            with self.path.open("a") as file:
                file.write("".join(f"{key} {digest}\n" for key, digest in fresh.items() if digest != FAILED))
        return {seed: self.known[key] for seed, key in keys.items()}


def compare(seeds: range, together: int, tested: Device, references: dict[str, Reference]) -> int:
    wrong = 0
    for start in range(0, len(seeds), together):
        sources = {seed: str(kernel_of(seed)) for seed in seeds[start:start + together]}
        columns = {"tested": tested.digests(sources)} | {name: r.digests(sources) for name, r in references.items()}
        for seed in sources:
            digests = {column[seed] for column in columns.values()}
            if len(digests) > 1 or FAILED in digests:
                wrong += 1
                found = ", ".join(f"{name} {column[seed]}" for name, column in columns.items())
                print(f"seed {seed}: {found}", flush=True)
    print(f"{wrong} of {len(seeds)} kernels differ")
    return 1 if wrong else 0


def reduce(seed: int, tested: Device, references: dict[str, Reference]) -> int:
    def digest(device: Device, source: str) -> str:
        return device.digests({seed: source})[seed]

    @functools.cache
    def differs(device: Device, source: str) -> bool:
        right = digest(device, source)
        return right != FAILED and digest(tested, source) != right

    kernel = kernel_of(seed)
    for name, reference in references.items():
        if differs(reference.device, str(kernel)):
            source = reduced(kernel, functools.partial(differs, reference.device))
            print(f"/* Seed {seed} differs from {name}. */\n{tested.preamble}{source}", end="")
            return 0
    print(f"seed {seed} shows no difference", file=sys.stderr)
    return 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1)
    parser.add_argument("--together", type=int, default=8, metavar="N", help="the kernels in each program")
    parser.add_argument("--options", default="", help="build options for the tested build")
    parser.add_argument("--against", nargs="+", choices=("O0", "PoCL"), default=["O0", "PoCL"])
    parser.add_argument("--references", type=Path, metavar="FOLDER", help="keep their digests for later runs")
    parser.add_argument("--reduce", action="store_true", help="print the first seed's kernel, made small")
    arguments = parser.parse_args()

    tested = Device(KILN, arguments.options)
    if not tested.device.compiler_available:
        print("skipped: the device has no compiler")
        return SKIPPED
    if arguments.references:
        arguments.references.mkdir(parents=True, exist_ok=True)
    references = {}
    for name in arguments.against:
        try:
            device = Device(KILN, "-cl-opt-disable") if name == "O0" else Device(POCL, "")
        except LookupError as error:
            print(f"skipped: {error}")
            return SKIPPED
        references[name] = Reference(device, arguments.references and arguments.references / name)
    if arguments.reduce:
        return reduce(arguments.first, tested, references)
    return compare(range(arguments.first, arguments.first + arguments.count), arguments.together, tested, references)


if __name__ == "__main__":
    sys.exit(main())
