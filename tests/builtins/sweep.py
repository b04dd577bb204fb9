"""Compares OpenCL C's built-in functions on the first device with references computed on the host.

Each overload is called with loaded arguments. A scalar one is also called with constants, and with one argument
constant, because the optimiser then has its say in the result.
"""
import argparse
import collections
import fnmatch
import sys
import zlib

import numpy as np
import pyopencl as cl

import conversions
import floats
import integers
import values

PREAMBLE = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define HALVES_global (global half *)(global_halves + 3 * i)
#define HALVES_local (local half *)(local_halves + 3 * get_local_id(0))
#define HALVES_private (private half *)private_halves
#define HALVES_generic (i % 2 ? (generic half *)HALVES_global : (generic half *)HALVES_private)
"""
GROUP_SIZE = 64
MIXED_ROWS = 512
CALLS_IN_A_PROGRAM = 150


class Trial:
    """The kernel for one call. Each of its forms has the arguments that are constant, and fills some rows."""

    def __init__(self, call, rows, seed):
        self.call = call
        random = np.random.default_rng([seed, zlib.crc32(str(call).encode())])
        self.arguments = call.given or values.arguments(random, call.parameters, rows)
        self.rows = len(self.arguments[0])
        self.forms = [({}, self.rows), *self.constant_forms(random)]

    def constant_forms(self, random):
        types = self.call.parameters
        if self.call.given:
            yield {i: a[0] for i, a in enumerate(self.arguments)}, 1
        elif all(t.width == 1 for t in types):
            pools = [values.extreme_values(t.element) for t in types]
            count = max(map(len, pools))
            for row in zip(*(random.permutation(np.resize(pool, count)) for pool in pools)):
                yield {i: np.array([value]) for i, value in enumerate(row)}, 1
            for i, t in enumerate(types if len(types) > 1 else []):
                yield from (({i: np.array([value])}, MIXED_ROWS) for value in values.folding_values(t.element))
        else:
            yield {len(types) - 1: self.arguments[-1][-1]}, MIXED_ROWS

    def source(self, name):
        types = list(zip("abc", self.call.parameters))
        lines = [f"kernel void {name}(global half16 *global_halves, local half16 *local_halves, "
                 f"global {self.call.result} *results{''.join(f', global const {t} *{v}_all' for v, t in types)}) {{",
                 "size_t i = get_global_id(0); half16 private_halves[3];"]
        start = 0
        for constants, rows in self.forms:
            arguments = (f"const {t} {v} = {t.literal(constants[j]) if j in constants else f'{v}_all[i]'};"
                         for j, (v, t) in enumerate(types))
            lines.append(f"if (i < {rows}) {{ {' '.join(arguments)} results[{start} + i] = {self.call.expression}; }}")
            start += rows
        return "\n".join(lines) + "\n}\n"

    def run(self, queue, kernel):
        result = self.call.result
        size = sum(rows for _, rows in self.forms) * result.stored_width * result.dtype.itemsize
        got = np.full(size, 0xa5, np.uint8).view(result.dtype).reshape(-1, result.stored_width)
        padded = [np.pad(a, ((0, 0), (0, t.stored_width - t.width)))
                  for a, t in zip(self.arguments, self.call.parameters)]
        buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (got, *padded)]
        items = -(-self.rows // GROUP_SIZE) * GROUP_SIZE
        halves = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 96 * items)
        kernel(queue, (items,), (GROUP_SIZE,), halves, cl.LocalMemory(96 * GROUP_SIZE), *buffers).wait()
        cl.enqueue_copy(queue, got, buffers[0])
        return got[:, :result.width]

    def complaints(self, got):
        """One line for the loaded arguments if any result is wrong, and one for the constant ones."""
        arguments = [np.concatenate([np.tile(constants[i], (rows, 1)) if i in constants else loaded[:rows]
                                     for constants, rows in self.forms]) for i, loaded in enumerate(self.arguments)]
        want, wrong = self.call.judge(arguments, got)
        rows = np.flatnonzero(wrong.any(1))
        for kind, some in ("loaded", rows[rows < self.rows]), ("constant", rows[rows >= self.rows]):
            if len(some):
                row = some[0]
                yield (f"{self.call}: {len(some)} wrong with {kind} arguments, such as "
                       f"{' '.join(str(a[row]) for a in arguments)}: {got[row]} for {want[row]}")


def sample_widths(calls, seed):
    """Keeps one in five of the vector overloads of a function that has every width, and all other overloads."""
    kinds = collections.defaultdict(list)
    for call in calls:
        kinds[(call.name, *((t.element, t.width > 1) for t in call.parameters))].append(call)
    random = np.random.default_rng(seed)
    return [call for widths in kinds.values()
            for call in (widths if len(widths) < 5 else widths[random.integers(5)::5])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="calls to try, such as 'atan2*(half*'")
    parser.add_argument("--all-widths", action="store_true", help="try every vector width, not one drawn for each")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try only every Nth call")
    parser.add_argument("--rows", type=int, default=2048, help="random arguments for each call")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    calls = [*integers.calls(), *floats.calls(), *conversions.calls()]
    calls = [call for call in calls if any(fnmatch.fnmatchcase(str(call), p) for p in options.patterns)]
    calls = calls if options.all_widths else sample_widths(calls, options.seed)
    calls = calls[options.seed % options.every::options.every]
    return sweep(calls, options.rows, options.seed)


def sweep(calls, rows=0, seed=0):
    """Returns an exit status."""
    np.seterr(all="ignore")
    np.set_printoptions(linewidth=sys.maxsize, floatmode="unique")
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    results = failures = 0
    for first in range(0, len(calls), CALLS_IN_A_PROGRAM):
        trials = {f"k{i}": Trial(call, rows, seed) for i, call in enumerate(calls[first:first + CALLS_IN_A_PROGRAM])}
        source = PREAMBLE + "".join(trial.source(name) for name, trial in trials.items())
        program = cl.Program(queue.context, source).build("-cl-std=CL2.0 -w")
        for name, trial in trials.items():
            try:
                got = trial.run(queue, cl.Kernel(program, name))
                results += got.size
                complaints = list(trial.complaints(got))
            except cl.Error as error:
                complaints = [f"{trial.call}: {error}"]
            failures += bool(complaints)
            print(*complaints, sep="\n", end="\n" * bool(complaints), flush=True)
    print(f"{len(calls)} overloads, {results} results, {failures} overloads wrong")
    return int(failures > 0 or not calls)


if __name__ == "__main__":
    sys.exit(main())
