"""One overload of a built-in, and how its results are judged."""
from dataclasses import dataclass
from typing import Callable, Optional

import numpy as np

from values import FLOATS, WIDE, Type, integer_like, wrap


def spacing(x, dtype):
    """The distance between the numbers of `dtype` around x."""
    limits = np.finfo(dtype)
    exponent = np.where(x == 0, limits.minexp, np.frexp(x)[1] - 1)
    return np.ldexp(WIDE(1), np.clip(exponent, limits.minexp, limits.maxexp - 1) - limits.nmant)


@dataclass
class Call:
    """The functions among the fields take an array for each argument: Python's integers, or WIDE numbers."""
    name: str
    expression: str                   # in terms of a, b and c
    result: Type
    parameters: list
    reference: Callable
    ulps: float = 0                   # 0.5 is correctly rounded
    slack: Optional[Callable] = None  # an absolute error that is allowed too; it frees the sign of zero as well
    defined: Optional[Callable] = None
    given: Optional[list] = None      # the arguments, if they are not to be drawn

    def __str__(self):
        return f"{self.name}({','.join(map(str, self.parameters))})"

    def judge(self, arguments, got):
        """The right results, and a mask of those in `got` that the specification does not allow."""
        exact = [a.astype(WIDE if a.dtype.kind == "f" else object) for a in arguments]
        want = np.broadcast_to(self.reference(*exact), got.shape)
        if self.result.element in FLOATS:
            wrong = ~self.is_close(exact, want.astype(WIDE), got.astype(WIDE))
        else:
            if want.dtype.kind == "f":
                want = np.frompyfunc(int, 1, 1)(np.where(np.isfinite(want), want, 0))
            want = wrap(want, self.result.element)
            wrong = got != want
        return want, wrong & self.defined(*exact) if self.defined else wrong

    def is_close(self, arguments, want, got):
        # An infinity stands for the number after the largest, since a result may round up to it.
        beyond = np.ldexp(WIDE(1), np.finfo(self.result.dtype).maxexp)
        error = abs(np.clip(got, -beyond, beyond) - np.clip(want, -beyond, beyond))
        allowed = self.ulps * spacing(want, self.result.dtype)
        if self.slack:
            close = error <= allowed + self.slack(*arguments)
        else:
            close = np.where(want == 0, (got == 0) & (np.signbit(got) == np.signbit(want)), error <= allowed)
        return np.where(np.isfinite(want), close, (got == want) | np.isnan(got) & np.isnan(want))


def overloads(name, signature, elements, widths, reference, expression=None, **rules):
    """The calls of a function that works lane by lane.

    `signature` is the result's type and then the parameters'. T is the element, and I and U are the signed and unsigned
    integers of its size. A type that ends in 1 stays scalar. `expression` may use {T}, {I} and the width's suffix {n}.
    A rule may be a dictionary by element.
    """
    for element in elements:
        names = {"T": element, "I": integer_like(element, "i"), "U": integer_like(element, "u")}
        for width in widths:
            result, *parameters = (Type(names.get(word.rstrip("1"), word.rstrip("1")), 1 if "1" in word else width)
                                   for word in signature.split())
            text = expression or f"{name}({', '.join('abc'[:len(parameters)])})"
            yield Call(name, text.format(n=Type(element, width).suffix, **names), result, parameters,
                       reference[element] if isinstance(reference, dict) else reference,
                       **{key: rule[element] if isinstance(rule, dict) else rule for key, rule in rules.items()})
