"""convert_*, and the loads and stores of halves."""
import itertools

import numpy as np

from call import Call, overloads, spacing
from values import DTYPES, FLOATS, WIDE, WIDTHS, Type

ROUNDINGS = {"_rte": np.rint, "_rtz": np.trunc, "_rtp": np.ceil, "_rtn": np.floor}
MODES = ("", *ROUNDINGS)


def to_float(element, mode):
    to_whole = ROUNDINGS[mode or "_rte"]
    largest = WIDE(np.finfo(DTYPES[element]).max)

    def convert(x):
        x = x.astype(WIDE)
        step = spacing(x, DTYPES[element])
        rounded = to_whole(x / step) * step
        overflows = np.isinf(x) | (to_whole(0.75 * np.sign(x)) != 0)
        return np.where(abs(rounded) > largest, np.copysign(np.where(overflows, np.inf, largest), x), rounded)
    return convert


def to_integer(source, result, saturation, mode):
    """The reference, and where it holds."""
    low, high = np.iinfo(DTYPES[result]).min, np.iinfo(DTYPES[result]).max
    if source not in FLOATS:
        return (lambda x: np.clip(x, low, high) if saturation else x), None
    to_whole = ROUNDINGS[mode or "_rtz"]

    def convert(x):
        return np.clip(to_whole(x), WIDE(low), WIDE(high))
    return convert, None if saturation else lambda x: convert(x) == to_whole(x)


def conversions():
    for source, result, saturation, mode in itertools.product(DTYPES, DTYPES, ("", "_sat"), MODES):
        if result in FLOATS and saturation:
            continue
        reference, defined = (to_float(result, mode), None) if result in FLOATS else \
            to_integer(source, result, saturation, mode)
        yield from overloads(f"convert_{result}{saturation}{mode}", f"{result} T", [source], WIDTHS, reference,
                             f"convert_{result}{{n}}{saturation}{mode}(a)", defined=defined)


def half_accesses():
    """Each goes to the second vector in a work-item's own halves. A store must leave the half after its last alone."""
    for space, aligned, width in itertools.product(("global", "local", "private", "generic"), ("", "a"), WIDTHS):
        if aligned and width == 1:
            continue
        halves = Type("half", width)
        n, start = halves.suffix, halves.stored_width if aligned else width
        setup = f"{space} half *p = HALVES_{space};"
        lanes = [f"p[{start + i}]" for i in range(width)]
        fill = " ".join(f"{lane} = a{f'.s{i:x}' if n else ''};" for i, lane in enumerate(lanes))
        yield Call(f"vload{aligned}_half.{space}", f"({{ {setup} {fill} vload{aligned}_half{n}(1, p); }})",
                   Type("float", width), [halves], lambda x: x)
        for source, mode in itertools.product(("float", "double"), MODES):
            after = f"p[{start + width}]"
            store = f"{setup} {after} = 7; vstore{aligned}_half{n}{mode}(a, 1, p);"
            yield Call(f"vstore{aligned}_half{mode}.{space}",
                       f"({{ {store} {after} == 7 ? ({halves})({', '.join(lanes)}) : ({halves})7; }})",
                       halves, [Type(source, width)], to_float("half", mode))


def calls():
    return itertools.chain(conversions(), half_accesses())
