"""The mathematical, common, relational and geometric functions, with the errors that OpenCL C allows them."""
import ctypes
import ctypes.util
import itertools

import numpy as np

from call import overloads
from values import DTYPES, FLOATS, WIDE, WIDTHS

PI = 4 * np.arctan(WIDE(1))
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


class LongDouble(ctypes.c_longdouble):
    """ctypes would round its own type to a double."""


def libm(name):
    function = LIBM[name + "l"]
    function.restype = LongDouble

    def apply(*arrays):
        lanes = zip(*(a.astype(float).ravel().tolist() for a in arrays))
        results = b"".join(bytes(function(*map(LongDouble, lane))) for lane in lanes)
        return np.frombuffer(results, WIDE).reshape(arrays[0].shape)
    return apply


def ulps(most, of_half):
    return {"half": of_half, "float": most, "double": most}


def no_slack(*_):
    return 0


def ordered(*arrays):
    return ~np.isnan(sum(abs(a) for a in arrays))


def finite(*arrays):
    return np.isfinite(sum(arrays))


def sinpi(x):
    whole = np.rint(x)
    return np.where(np.isfinite(x) & (x == whole), x * 0, np.sin(PI * (x - whole)) * (1 - 2 * (whole % 2)))


def cospi(x):
    return sinpi(0.5 - abs(np.fmod(x, 2))) + 0


def powr(x, y):
    undefined = (x < 0) | ~ordered(x, y) | (y == 0) & ((x == 0) | np.isinf(x)) | (x == 1) & np.isinf(y)
    return np.where(undefined, np.nan, abs(x)**y)


def rootn(x, n):
    n = n.astype(WIDE)
    root = abs(x)**(1 / n)
    return np.where(n % 2 == 1, np.copysign(root, x), np.where((x < 0) | (n == 0), np.nan, root))


def low_quotient(x, y):
    low = np.fmod(abs(x), 128 * abs(y))
    return np.rint((low - libm("remainder")(low, y)) / abs(y)) % 128 * np.sign(x) * np.sign(y)


def ldexp(x, n):
    return np.ldexp(x, np.clip(n, -5000, 5000).astype(int))


def logb(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(abs(x)))


def sign(x):
    return np.where(np.isnan(x), 0, np.where(x == 0, x, np.sign(x)))


def fract(dtype):
    def fraction(x):
        rest = np.minimum(x - np.floor(x), 1 - WIDE(np.finfo(dtype).epsneg))
        return np.where((x == 0) | np.isinf(x), np.copysign(0, x), rest)
    return fraction


def by_magnitude(is_before, tie):
    return lambda x, y: np.where(is_before(abs(x), abs(y)), x, np.where(is_before(abs(y), abs(x)), y, tie(x, y)))


# Name: the reference, the error in ulps, and the same for halves.
UNARY = dict(
    acos=(np.arccos, 4, 2), acosh=(np.arccosh, 4, 2), acospi=(lambda x: np.arccos(x) / PI, 5, 2),
    asin=(np.arcsin, 4, 2), asinh=(np.arcsinh, 4, 2), asinpi=(lambda x: np.arcsin(x) / PI, 5, 2),
    atan=(np.arctan, 5, 2), atanh=(np.arctanh, 5, 2), atanpi=(lambda x: np.arctan(x) / PI, 5, 2),
    cos=(np.cos, 4, 2), cosh=(np.cosh, 4, 2), cospi=(cospi, 4, 2),
    sin=(np.sin, 4, 2), sinh=(np.sinh, 4, 2), sinpi=(sinpi, 4, 2),
    tan=(np.tan, 5, 2), tanh=(np.tanh, 5, 2), tanpi=(lambda x: sinpi(x) / cospi(x), 6, 2),
    exp=(np.exp, 3, 2), exp2=(np.exp2, 3, 2), exp10=(lambda x: 10**x, 3, 2), expm1=(np.expm1, 3, 2),
    log=(np.log, 3, 2), log2=(np.log2, 3, 2), log10=(np.log10, 3, 2), log1p=(np.log1p, 2, 2), logb=(logb, 0, 0),
    erf=(libm("erf"), 16, 4), erfc=(libm("erfc"), 16, 4),
    cbrt=(np.cbrt, 2, 2), rsqrt=(lambda x: 1 / np.sqrt(x), 2, 1),
    ceil=(np.ceil, 0, 0), floor=(np.floor, 0, 0), rint=(np.rint, 0, 0), trunc=(np.trunc, 0, 0),
    round=(lambda x: np.trunc(x + np.copysign(0.5, x)), 0, 0), fabs=(abs, 0, 0),
    degrees=(lambda x: x * 180 / PI, 2, 2), radians=(lambda x: x * PI / 180, 2, 2),
)
BINARY = dict(
    atan2=(np.arctan2, 6, 2), atan2pi=(lambda y, x: np.arctan2(y, x) / PI, 6, 2), hypot=(np.hypot, 4, 2),
    pow=(np.power, 16, 4), powr=(powr, 16, 4), copysign=(np.copysign, 0, 0),
    fdim=(lambda x, y: np.where(x <= y, 0, x - y), 0.5, 0.5), fmod=(np.fmod, 0, 0), remainder=(libm("remainder"), 0, 0),
    step=(lambda edge, x: ~(x < edge), 0, 0),
)
RELATIONS = dict(
    isequal=np.equal, isnotequal=np.not_equal, isgreater=np.greater, isgreaterequal=np.greater_equal, isless=np.less,
    islessequal=np.less_equal, islessgreater=lambda x, y: (x < y) | (x > y), isordered=ordered,
    isunordered=lambda x, y: ~ordered(x, y),
)


def plain():
    for table, signature in (UNARY, "T T"), (BINARY, "T T T"):
        for name, (reference, *errors) in table.items():
            yield from overloads(name, signature, FLOATS, WIDTHS, reference, ulps=ulps(*errors))
    for name, signature, reference, error in (
        ("sqrt", "T T", np.sqrt, {"half": 0.5, "float": 3, "double": 0.5}),
        ("fma", "T T T T", libm("fma"), 0.5),
        ("pown", "T T int", lambda x, n: x**n.astype(WIDE), ulps(16, 4)),
        ("rootn", "T T int", rootn, ulps(16, 4)),
        ("ldexp", "T T int", ldexp, 0.5),
        ("ilogb", "int T", lambda x: np.clip(np.nan_to_num(logb(x), nan=2**31), -2**31, 2**31 - 1), 0),
        ("nan", "T U", lambda code: np.nan, 0),
    ):
        yield from overloads(name, signature, FLOATS, WIDTHS, reference, ulps=error)
    for name, signature, expression, reference in (
        ("divide", "T T T", "a / b", np.divide),
        ("reciprocal", "T T", "({T})1 / a", np.reciprocal),
    ):
        yield from overloads(name, signature, FLOATS, WIDTHS, reference, expression,
                             ulps={"half": 1, "float": 2.5, "double": 0.5})
    yield from overloads("ldexp", "T T int1", FLOATS, WIDTHS[1:], ldexp, ulps=0.5)
    yield from overloads("sign", "T T", FLOATS, WIDTHS, sign, defined=lambda x: ~(np.isnan(x) & np.signbit(x)))
    yield from overloads("step", "T T1 T", FLOATS, WIDTHS[1:], BINARY["step"][0])
    yield from overloads("tgamma", "T T", FLOATS, WIDTHS, libm("tgamma"), ulps=ulps(16, 4), slack=no_slack)
    # The specification leaves the error of lgamma open.
    yield from overloads("lgamma", "T T", FLOATS, WIDTHS, libm("lgamma"), ulps=16, slack=lambda x: 0.01)

    for name, reference in ("maxmag", by_magnitude(np.greater, np.fmax)), ("minmag", by_magnitude(np.less, np.fmin)):
        yield from overloads(name, "T T T", FLOATS, WIDTHS, reference, slack=no_slack)
    for scalar, widths in ("T", WIDTHS), ("T1", WIDTHS[1:]):
        for name, reference, defined in ("fmax", np.fmax, None), ("fmin", np.fmin, None), \
                                        ("max", np.fmax, finite), ("min", np.fmin, finite):
            yield from overloads(name, f"T T {scalar}", FLOATS, widths, reference, slack=no_slack, defined=defined)
        yield from overloads("clamp", f"T T {scalar} {scalar}", FLOATS, widths, slack=no_slack,
                             reference=lambda x, low, high: np.fmin(np.fmax(x, low), high),
                             defined=lambda x, low, high: low <= high)


def with_pointers():
    for name, value, pointed, reference, rules in (
        ("sincos", "T", "T", (np.sin, np.cos), dict(ulps=ulps(4, 2))),
        ("modf", "T", "T", (lambda x: np.modf(x)[0], np.trunc), {}),
        ("fract", "T", "T", ({f: fract(DTYPES[f]) for f in FLOATS}, np.floor), dict(ulps=0.5)),
        ("frexp", "T", "int", (lambda x: np.frexp(x)[0], lambda x: np.frexp(x)[1] * np.isfinite(x)), {}),
        ("lgamma_r", "T", "int", (libm("lgamma"), lambda x: np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1)),
         dict(ulps=16, slack=lambda x: 0.01, defined=lambda x: finite(x) & ((x > 0) | (x != np.floor(x))))),
    ):
        call = "({{ %s{n} out; %s(a, &out);" % (pointed.replace("T", "{T}"), name)
        yield from overloads(name, f"{value} T", FLOATS, WIDTHS, reference[0], call + " }})", **rules)
        yield from overloads(name + ".out", f"{pointed} T", FLOATS, WIDTHS, reference[1], call + " out; }})", **rules)
    call = "({{ int{n} out; remquo(a, b, &out);"
    yield from overloads("remquo", "T T T", FLOATS, WIDTHS, libm("remainder"), call + " }})")
    yield from overloads("remquo.out", "int T T", FLOATS, WIDTHS, low_quotient, call + " out % 128; }})")


def approximate():
    """The half_ and native_ functions, where their ranges are not left open."""
    for prefix in "half", "native":
        def usual(*arrays, most=2**16 if prefix == "half" else 1.5):
            return np.all([(1 / most < abs(a)) & (abs(a) < most) for a in arrays], 0)
        table = {name: UNARY[name][0] for name in "cos exp exp2 exp10 log log2 log10 rsqrt sin tan".split()}
        for name, reference in dict(table, sqrt=np.sqrt, recip=np.reciprocal, divide=np.divide, powr=powr).items():
            yield from overloads(f"{prefix}_{name}", "T T T" if name in ("divide", "powr") else "T T", ["float"],
                                 WIDTHS, reference, ulps=8192, slack=lambda *_: 2**-126,
                                 defined=(lambda x, y, f=usual: f(x, y) & (x > 0)) if name == "powr" else usual)


def of_one_type(element):
    dtype = DTYPES[element]
    limits = np.finfo(dtype)
    epsilon, tiny = WIDE(limits.eps), WIDE(limits.tiny)

    def largest(*arrays):
        return abs(np.hstack(arrays)).max(1, keepdims=True)

    def moderate(*arrays):
        return largest(*arrays) < np.sqrt(limits.max) / 4

    def smoothstep(low, high, x):
        t = np.clip((x - low) / (high - low), 0, 1)
        return t * t * (3 - 2 * t)

    yield from overloads("nextafter", "T T T", [element], WIDTHS,
                         lambda x, y: np.where(x == y, y, np.nextafter(x.astype(dtype), y.astype(dtype))))
    yield from overloads("mad", "T T T T", [element], WIDTHS, lambda a, b, c: a * b + c, ulps=1, defined=moderate,
                         slack=lambda a, b, c: abs(a * b) * epsilon + tiny)
    for scalar, widths in ("T", WIDTHS), ("T1", WIDTHS[1:]):
        yield from overloads("mix", f"T T T {scalar}", [element], widths, lambda x, y, a: x + (y - x) * a,
                             slack=lambda x, y, a: (abs(x) + abs(y)) * 2 * epsilon + tiny,
                             defined=lambda x, y, a: moderate(x, y) & (0 <= a) & (a <= 1))
        yield from overloads("smoothstep", f"T {scalar} {scalar} T", [element], widths, smoothstep,
                             slack=lambda *_: 8 * epsilon,
                             defined=lambda low, high, x: moderate(low, high, x) & (low < high))

    tests = dict(isfinite=np.isfinite, isinf=np.isinf, isnan=np.isnan, signbit=np.signbit,
                 isnormal=lambda x: np.isfinite(x) & (abs(x) >= tiny))
    for table, parameters in (tests, "T"), (RELATIONS, "T T"):
        for name, holds in table.items():
            yield from overloads(name, f"int {parameters}", [element], [1], holds)
            yield from overloads(name, f"I {parameters}", [element], WIDTHS[1:], lambda *xy, f=holds: -1 * f(*xy))

    def length(p):
        return np.sqrt((p * p).sum(1, keepdims=True))

    def normalize(p):
        p = np.where(np.isinf(p).any(1, keepdims=True), np.where(np.isinf(p), np.sign(p), 0 * p), p)
        return np.where(length(p) == 0, p, p / length(p))

    def cross(p, q):
        return np.pad(np.cross(p[:, :3], q[:, :3]), ((0, 0), (0, p.shape[1] - 3)))

    for n in 1, 2, 3, 4:
        errors = {"half": (0.25 + n / 2, 2 * n, 1 + n), "float": (2.75 + n / 2, 2.5 + 2 * n, 2 + n),
                  "double": (5.5 + n, 5 + 4 * n, 4.5 + n)}[element]
        for (name, signature, reference), error in zip((
            ("length", "T1 T", length),
            ("distance", "T1 T T", lambda p, q: length(p - q)),
            ("normalize", "T T", normalize),
        ), errors):
            yield from overloads(name, signature, [element], [n], reference, ulps=error)
            if element == "float":
                yield from overloads(f"fast_{name}", signature, [element], [n], reference, ulps=8192, slack=no_slack,
                                     defined=lambda p, q=0: moderate(p - q) & (length(p - q) > 2**-60))
        products = dict(slack=lambda p, q, n=n: largest(p, q)**2 * (2 * n - 1) * epsilon + tiny, defined=moderate)
        yield from overloads("dot", "T1 T T", [element], [n], lambda p, q: (p * q).sum(1, keepdims=True), **products)
        if n > 2:
            yield from overloads("cross", "T T T", [element], [n], cross, **products)


def calls():
    return itertools.chain(plain(), with_pointers(), approximate(), *map(of_one_type, FLOATS))
