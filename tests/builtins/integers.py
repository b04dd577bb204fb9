"""The integer functions, those that pick bits or lanes, and AMD's media operations."""
import itertools

import numpy as np

from call import Call, overloads
from values import DTYPES, FLOATS, INTEGERS, WIDTHS, Type, integer_like


def each(function):
    return lambda *arrays: np.frompyfunc(function, len(arrays), 1)(*arrays)


def arithmetic(element):
    bits = 8 * DTYPES[element].itemsize
    low, high, mask = int(np.iinfo(DTYPES[element]).min), int(np.iinfo(DTYPES[element]).max), 2**bits - 1
    for name, signature, reference in (
        ("abs", "U T", abs),
        ("abs_diff", "U T T", lambda a, b: abs(a - b)),
        ("add_sat", "T T T", lambda a, b: np.clip(a + b, low, high)),
        ("sub_sat", "T T T", lambda a, b: np.clip(a - b, low, high)),
        ("mad_sat", "T T T T", lambda a, b, c: np.clip(a * b + c, low, high)),
        ("hadd", "T T T", lambda a, b: a + b >> 1),
        ("rhadd", "T T T", lambda a, b: a + b + 1 >> 1),
        ("mul_hi", "T T T", lambda a, b: a * b >> bits),
        ("mad_hi", "T T T T", lambda a, b, c: (a * b >> bits) + c),
        ("min", "T T T", np.minimum),
        ("max", "T T T", np.maximum),
        ("clz", "T T", each(lambda a: bits - (a & mask).bit_length())),
        ("ctz", "T T", each(lambda a: ((a - 1) & ~a & mask).bit_length())),
        ("popcount", "T T", each(lambda a: bin(a & mask).count("1"))),
        ("rotate", "T T T", lambda a, b: (a & mask) * (2**bits + 1) >> bits - b % bits),
        ("bitselect", "T T T T", lambda a, b, c: a & ~c | b & c),
    ):
        yield from overloads(name, signature, [element], WIDTHS, reference)
    yield from overloads("min", "T T T1", [element], WIDTHS[1:], np.minimum)
    yield from overloads("max", "T T T1", [element], WIDTHS[1:], np.maximum)
    for signature, widths in ("T T T T", WIDTHS), ("T T T1 T1", WIDTHS[1:]):
        yield from overloads("clamp", signature, [element], widths, np.clip, defined=lambda a, b, c: b <= c)
    if bits < 64:
        yield from overloads("upsample", f"{INTEGERS[INTEGERS.index(element) + 2]} T U", [element], WIDTHS,
                             lambda a, b: a << bits | b)
    if bits == 32:
        def are_24_bits(a, b, c=None):
            return (low >> 8 <= np.minimum(a, b)) & (np.maximum(a, b) <= high >> 8)
        yield from overloads("mul24", "T T T", [element], WIDTHS, lambda a, b: a * b, defined=are_24_bits)
        yield from overloads("mad24", "T T T T", [element], WIDTHS, lambda a, b, c: a * b + c, defined=are_24_bits)
    if low:
        yield from overloads("any", "int1 T", [element], WIDTHS, lambda a: (a < 0).any(1, keepdims=True))
        yield from overloads("all", "int1 T", [element], WIDTHS, lambda a: (a < 0).all(1, keepdims=True))


def picking(element):
    top = 8 * DTYPES[element].itemsize - 1
    for signature in "T T T I", "T T T U":
        yield from overloads("select", signature, [element], WIDTHS,
                             lambda a, b, c: np.where((c >> top if c.shape[1] > 1 else c) != 0, b, a))
    if element in FLOATS:
        yield from overloads("bitselect", "I I I I", [element], WIDTHS, lambda a, b, c: a & ~c | b & c,
                             "as_{I}{n}(bitselect(as_{T}{n}(a), as_{T}{n}(b), as_{T}{n}(c)))")

    def shuffled(*arrays):
        lanes = np.hstack(arrays[:-1])
        return np.take_along_axis(lanes, (arrays[-1] % lanes.shape[1]).astype(int), 1)
    for source, result in itertools.product((2, 4, 8, 16), repeat=2):
        vector, mask = Type(element, source), Type(integer_like(element, "u"), result)
        yield Call("shuffle", "shuffle(a, b)", Type(element, result), [vector, mask], shuffled)
        yield Call("shuffle2", "shuffle2(a, b, c)", Type(element, result), [vector, vector, mask], shuffled)


def parts(a, bits=8):
    return [a >> shift & 2**bits - 1 for shift in range(0, 32, bits)]


def sad(a, b, c=0, bits=8):
    return c + sum(abs(x - y) for x, y in zip(parts(a, bits), parts(b, bits)))


def masked_sad(a, b, c):
    return c + sum(abs(x - y) * (y != 0) for x, y in zip(parts(a), parts(b)))


def four_times(function):
    return lambda a, b, c: sum((function(a >> 8 * i, b, c >> 16 * i) & 0xffff) << 16 * i for i in range(4))


def bit_field(is_signed):
    def extract(a, offset, width):
        offset, width = offset % 32, width % 32
        field = a >> offset & 2**width - 1
        return field - (2 * field & 2**width) * is_signed
    return extract


def lerp(a, b, c):
    return sum(x + y + z % 2 >> 1 << 8 * i for i, (x, y, z) in enumerate(zip(parts(a), parts(b), parts(c))))


def media():
    for name, reference in dict(
        bitalign=lambda a, b, c: (a << 32 | b) >> c % 32,
        bytealign=lambda a, b, c: (a << 32 | b) >> c % 4 * 8,
        lerp=lerp, sad=sad, msad=masked_sad, bfe=bit_field(False),
        sadhi=lambda a, b, c: c + (sad(a, b) << 16),
        sadw=lambda a, b, c: sad(a, b, c, 16),
        sadd=lambda a, b, c: sad(a, b, c, 32),
    ).items():
        yield from overloads(f"amd_{name}", "T T T T", ["uint"], WIDTHS, reference)
    yield from overloads("amd_bfe", "T T U U", ["int"], WIDTHS, bit_field(True))
    yield from overloads("amd_bfm", "T T T", ["uint"], WIDTHS, lambda a, b: 2**(a % 32) - 1 << b % 32)
    yield from overloads("amd_qsad", "T T uint T", ["ulong"], WIDTHS, four_times(sad))
    yield from overloads("amd_mqsad", "T T uint T", ["ulong"], WIDTHS, four_times(masked_sad))
    for i, name in enumerate(("min3", "median3", "max3")):
        yield from overloads(f"amd_{name}", "T T T T", ["int", "uint", "float"], WIDTHS,
                             lambda *abc, i=i: np.sort(abc, 0)[i], slack=lambda *_: 0,
                             defined=lambda a, b, c: (a == a) & (b == b) & (c == c))
    for i in range(4):
        yield from overloads(f"amd_unpack{i}", "float T", ["uint"], WIDTHS, lambda a, i=i: parts(a)[i])
    yield from overloads("amd_sad4", "T1 T T T1", ["uint"], [4], lambda a, b, c: c + sad(a, b).sum(1, keepdims=True))
    yield from overloads("amd_pack", "uint1 T", ["uchar"], [4], lambda a: (a << [0, 8, 16, 24]).sum(1, keepdims=True),
                         "amd_pack(convert_float4(a))")


def calls():
    return itertools.chain(*map(arithmetic, INTEGERS), *map(picking, DTYPES), media())
