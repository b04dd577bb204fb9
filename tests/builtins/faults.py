"""The right value for each fault of a built-in that Kiln cures, with loaded and with constant arguments."""
import sys

import numpy as np
from numpy import inf, nan

from call import overloads
from sweep import sweep
from values import FLOATS, WIDTHS

INT_MIN, INT_MAX, LONG_MIN, LONG_MAX = -2**31, 2**31 - 1, -2**63, 2**63 - 1


def case(expression, signature, elements, arguments, right, widths=(1, 3), ulps=0):
    for call in overloads(expression, signature, elements, widths, lambda *_: np.array(right, object), expression,
                          ulps=ulps):
        call.given = [np.full((1, t.width), value, t.dtype) for t, value in zip(call.parameters, arguments)]
        yield call


def integers():
    # A shift shows what the optimiser believes of a result's sign.
    for element, low, high, top in ("int", INT_MIN, INT_MAX, 31), ("long", LONG_MIN, LONG_MAX, 63):
        yield case(f"abs(a) >> {top}", "U T", [element], [low], 1)
        yield case("abs_diff(a, b)", "U T T", [element], [high, -10], high + 10)
        yield case(f"mad_hi(a, a, ({element}{{n}}){high}) >> {top}", "T T", [element], [high], -1)
        yield case("mad_sat(({T}{n})1, a, a)", "T T", [element], [low], low)
        yield case("mad_sat(a, a, b)", "T T T", [element], [high // 3, -5], high)
        yield case("mad_sat(a, b, c)", "T T T T", [element], [-1, low, low], 0)
    yield case("mul24(a, a) >> 31", "T T", ["int"], [50000], -1)
    yield case("mad24((int{n})1, a, (int{n})INT_MIN)", "T T", ["int"], [-2], INT_MAX - 1)


def conversions():
    for mode in "", "_rte", "_rtz", "_rtp", "_rtn":
        widths = [1] if mode else WIDTHS
        for result in "char", "short", "int", "long":
            yield case(f"convert_{result}{{n}}_sat{mode}(a)", f"{result} T", FLOATS, [nan], 0, widths)
        yield case(f"convert_short{{n}}_sat{mode}(a)", "short T", ["half"], [40000], 32767, widths)
        for space in "private", "generic":
            store = f"half p[3] __attribute__((aligned(8))); vstorea_half3{mode}(a, 0, ({space} half *)p);"
            yield case("({{" + store + "(half3)(p[0], p[1], p[2]); }})", "half T", ["float", "double"], [1.5], 1.5, [3])
    yield case("convert_half{n}_rtn(a)", "half T", ["short", "int", "long"], [-2049], -2050)
    for mode, right in ("_rtz", 65504), ("_rtp", inf), ("_rtn", 65504):
        yield case(f"convert_half{{n}}{mode}(a)", "half T", ["int", "long"], [70000], right)
        for result, source, low in ("float", "int", INT_MIN), ("float", "long", LONG_MIN), ("double", "long", LONG_MIN):
            yield case(f"convert_{result}{{n}}{mode}(min(a, ({source})-1))", f"{result} T", [source], [low], low)


def simplified_calls():
    yield case("exp(({T}{n})1) * a", "T T", ["half"], [1], 2.71828, ulps=2)
    yield case("pow(fabs(a), b)", "T T T", FLOATS, [0, 0], 1)
    yield case("pow(a, ({T}{n})0.5)", "T T", FLOATS, [-inf], inf)
    yield case("pow(a, ({T}{n})-0.5)", "T T", FLOATS, [-0.0], inf)
    yield case("powr(a, ({T}{n})2)", "T T", FLOATS, [-3], nan)
    yield case("rootn(a, (int{n})-2)", "T T", FLOATS, [-0.0], inf)


def accuracy():
    yield case("sin(a)", "T T", ["half"], [0.5], 0.479426, ulps=2)
    yield case("tan(a)", "T T", ["half"], [-37120], 1.779393, ulps=2)
    yield case("atan2(a, b)", "T T T", ["half"], [-0.06976, 0.0637], -0.830635, ulps=2)
    yield case("atan2pi(a, b)", "T T T", ["half"], [0.1235, 0.3877], 0.0981431, ulps=2)
    yield case("tgamma(a)", "T T", ["float"], [-29.195063], 3.19026542e-31, ulps=16)
    yield case("tgamma(a)", "T T", ["float"], [-33.5], 6.22760904e-38, ulps=16)
    yield case("tgamma(a)", "T T", ["float"], [-2**-127], -2**127, ulps=16)
    yield case("native_tan(a)", "T T", ["float"], [1], 1.5574077, ulps=8192)
    yield case("sqrt(a)", "T T", ["float"], [2**-140], 2**-70, ulps=3)
    yield case("1 / a", "T T", ["float"], [2**-127], 2**127, ulps=2.5)
    for n in 2, 3, 4:
        yield case("length(a)", "T1 T", ["half"], [3 / 1024], 3 / 1024 * n**0.5, [n], ulps=1)
        yield case("distance(a, b)", "T1 T T", ["half"], [3 / 1024, 0], 3 / 1024 * n**0.5, [n], ulps=1)
        yield case("normalize(a)", "T T", ["half"], [3 / 1024], n**-0.5, [n], ulps=1)


def special_values():
    yield case("normalize(a)", "T T", FLOATS, [nan], nan, [1])
    yield case("sinpi(a)", "T T", FLOATS, [1], 0.0)
    yield case("cospi(a)", "T T", FLOATS, [0.5], 0.0)
    yield case("round(a)", "T T", FLOATS, [-0.25], -0.0)
    for name, elements in ("expm1", FLOATS), ("log1p", ["double"]), ("sinh", ["half"]), ("tanh", ["half"]):
        yield case(f"{name}(a)", "T T", elements, [-0.0], -0.0)
    yield case("pown(a, b)", "T T int", ["half"], [-0.3, 2**30 + 1], -0.0)
    yield case("(half2)(a, -0.0h)", "T T1", ["half"], [1], [1.0, -0.0], [2])
    yield case("(half4)(a, -0.0h, -0.0h, a)", "T T1", ["half"], [1], [1.0, -0.0, -0.0, 1.0], [4])
    for element, least in ("half", 2**-24), ("float", 2**-149), ("double", 2**-1074):
        yield case("nextafter(a, b)", "T T T", [element], [-least, 1], -0.0)
    for space in "private", "generic":
        yield case("({{ {T}{n} whole; fract(a, (%s {T}{n} *)&whole); }})" % space, "T T", FLOATS, [-inf], -0.0)
    for space in "global", "local":
        yield case("fract(a, (%s {T}{n} *)HALVES_%s)" % (space, space), "T T", FLOATS, [-0.0], -0.0, [1, 4])


if __name__ == "__main__":
    groups = integers, conversions, simplified_calls, accuracy, special_values
    sys.exit(sweep([call for group in groups for calls in group() for call in calls]))
