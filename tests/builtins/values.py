"""OpenCL C's types, and the arguments worth trying for each."""
import functools
from typing import NamedTuple

import numpy as np

DTYPES = {name: np.dtype(code) for name, code in dict(
    char="i1", uchar="u1", short="i2", ushort="u2", int="i4", uint="u4", long="i8", ulong="u8",
    half="f2", float="f4", double="f8").items()}
FLOATS = [name for name, dtype in DTYPES.items() if dtype.kind == "f"]
INTEGERS = [name for name in DTYPES if name not in FLOATS]
WIDTHS = (1, 2, 3, 4, 8, 16)

# References compute in this type. It must hold every long, and a double with bits to spare.
WIDE = np.longdouble
assert np.finfo(WIDE).nmant >= 63


def integer_like(element, kind):
    """The signed ("i") or unsigned ("u") type that is as large as `element`."""
    return next(name for name, dtype in DTYPES.items() if dtype.str[1:] == f"{kind}{DTYPES[element].itemsize}")


def wrap(numbers, element):
    """Python integers, reduced to the bits that `element` has."""
    return (np.array(numbers, object) % 2**64).astype(np.uint64).astype(DTYPES[element])


class Type(NamedTuple):
    element: str
    width: int = 1

    def __str__(self):
        return self.element + self.suffix

    @property
    def suffix(self):
        return str(self.width) if self.width > 1 else ""

    @property
    def dtype(self):
        return DTYPES[self.element]

    @property
    def stored_width(self):
        return 4 if self.width == 3 else self.width

    def literal(self, lanes):
        bits = integer_like(self.element, "u")
        return f"({self})({', '.join(f'as_{self.element}(({bits}){v:#x}UL)' for v in lanes.view(DTYPES[bits]))})"


def folding_values(element):
    """The constants for which an optimiser has rules."""
    if element in FLOATS:
        return np.array([0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, np.inf, np.nan], DTYPES[element])
    limits = np.iinfo(DTYPES[element])
    return np.unique(wrap([0, 1, -1, 2, -2, 3, limits.min, limits.max], element))


def extreme_values(element):
    """Few enough to be tried as constants."""
    dtype = DTYPES[element]
    if element not in FLOATS:
        return np.append(folding_values(element), wrap([33, np.iinfo(dtype).max // 2 + 2], element))
    limits = np.finfo(dtype)
    more = [-np.inf, limits.max, -limits.max, limits.smallest_subnormal, 2.5, -0.3, 40000]
    return np.append(folding_values(element), np.array(more, dtype))


@functools.cache
def edge_values(element):
    """The extremes, and both sides of each place where a range ends or rounding sets in."""
    powers = (7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64)
    if element not in FLOATS:
        near = [2**p + d for p in powers for d in (-1, 0, 1, 3)] + [65504, 65505, 65519, 65520]
        return np.unique(np.append(extreme_values(element), wrap(near + [-v for v in near], element)))
    dtype = DTYPES[element]
    ends = [float(v) for f in FLOATS for i in [np.finfo(DTYPES[f])] for v in (i.max, i.tiny, i.smallest_subnormal)]
    centres = [2.0**p for p in powers] + ends + [2**-25, 2**-150, 0.5, 1, 1.5, 2.5, 127.5, 255.5, 65520, np.pi / 2]
    centres = np.array(centres + [1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-24, 1 + 3 * 2**-24]).astype(dtype)
    near = np.unique([centres, np.nextafter(centres, dtype.type(0)), np.nextafter(centres, dtype.type(np.inf))])
    return np.concatenate([extreme_values(element), near, -near])


def random_values(random, element, shape):
    """A third are any bits, a third are of moderate size, and the rest are edges or small."""
    dtype = DTYPES[element]
    bits = np.frombuffer(random.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
    if element in FLOATS:
        moderate = np.ldexp(random.uniform(-1, 1, shape), random.integers(-6, 8, shape))
        small = random.integers(-40, 40, shape) / 4
    else:
        moderate = bits >> random.integers(0, 8 * dtype.itemsize, shape).astype(dtype)
        small = random.integers(-40, 40, shape)
    edges = random.choice(edge_values(element), shape)
    choices = [bits, bits, moderate.astype(dtype), moderate.astype(dtype), edges, small.astype(dtype)]
    return np.choose(random.integers(0, len(choices), shape), choices)


def arguments(random, types, rows):
    """An array for each type, with a row for each call. The first rows are the telling ones."""
    arrays = [random_values(random, t.element, (rows, t.width)) for t in types]
    if len(types) > 1:
        # OpenCL leaves open what signalling NaNs do to fmin and its kin.
        arrays = [np.where(a == a, a, np.copysign(np.nan, a).astype(a.dtype)) for a in arrays]
        starts = np.meshgrid(*(extreme_values(t.element) for t in types))
    elif (size := types[0].dtype.itemsize) <= 2 and types[0].width == 1:
        starts = [np.arange(256**size, dtype=f"u{size}").view(types[0].dtype)]
    else:
        starts = [edge_values(types[0].element)]
    return [np.concatenate([start.reshape(-1, 1).repeat(t.width, 1), array])
            for t, start, array in zip(types, starts, arrays)]
