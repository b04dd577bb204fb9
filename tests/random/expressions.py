"""Random expressions whose every bit the OpenCL C specification fixes, but for the sign and payload of a NaN."""

import random

from tree import INTEGER_BITS, Node, Type

UINT = Type("uint")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
FLOAT_CONSTANTS = ("0.0f", "-0.0f", "0.5f", "1.0f", "-1.0f", "2.0f", "-4.0f", "0.1f", "255.0f", "6e-5f", "3e4f")


def converted(to: Type, text: str) -> str:
    """A modelled half is rounded by convert_half alone, so each inexact result passes through it."""
    return f"convert_{to}({text})" if to.width > 1 or to.element == "half" else f"(({to})({text}))"


def splat(to: Type, value: object) -> str:
    scalar = converted(Type(to.element), str(value))
    return f"(({to})({scalar}))" if to.width > 1 else scalar


def narrowed(to: Type, text: str) -> str:
    """Undoes the promotion of a small scalar to int."""
    return f"(({to})({text}))" if to.width == 1 and to.bits < 32 else f"({text})"


def without_nan(of: Type, text: str) -> str:
    return f"({{ {of} x = {text}; x == x ? x : {splat(of, '3.0f')}; }})"


class Expressions:
    def __init__(self, chance: random.Random, variables: list[Node]):
        self.chance = chance
        self.variables = variables

    def some_type(self) -> Type:
        chosen = self.chance.choice(self.variables).type
        assert chosen
        return chosen

    def make(self, of: Type, depth: int) -> Node:
        if depth <= 0:
            return self.leaf(of)
        operation = self.float_operation if of.is_float else self.integer_operation
        maker, = self.chance.choices([operation, self.conversion, self.choice, self.rearrangement], [13, 4, 2, 2])
        text, operands = maker(of)
        return Node(of, text, [self.make(operand, depth - self.chance.choice((1, 1, 2))) for operand in operands])

    def number(self) -> Node:
        """A uint, to index or branch by."""
        source = Type(self.some_type().element)
        if source.is_float:
            source = UINT
        return Node(UINT, "((uint)@)", [self.make(source, self.chance.choice((0, 0, 1)))])

    def leaf(self, of: Type) -> Node:
        if self.chance.random() < 0.15:
            return Node(of, self.constant(of))
        alike = [variable for variable in self.variables if variable.type and variable.type.element == of.element]
        variable = self.chance.choice([v for v in alike if v.type == of] or alike or self.variables)
        assert variable.type
        text, found = variable.text, variable.type
        if found.width == 1 and of.width > 1:
            text = f"(({found.element}{of.width})({text}))"
        elif found.width != of.width:
            text += self.swizzle(found, of)
        if found.element != of.element:
            text = self.conversion_text(of, of.of(found.element)).replace("@", text)
        return Node(of, text)

    def swizzle(self, source: Type, to: Type) -> str:
        return ".s" + "".join(f"{self.chance.randrange(source.width):x}" for _ in range(to.width))

    def constant(self, of: Type) -> str:
        if of.width > 1 and self.chance.random() < 0.3:
            return f"(({of})({', '.join(self.constant(Type(of.element)) for _ in range(of.width))}))"
        if of.is_float:
            return splat(of, self.chance.choice(FLOAT_CONSTANTS))
        power = 1 << self.chance.choice((self.chance.randrange(of.bits), 7, 8, 15, 16, 24, of.bits - 1))
        small = self.chance.randrange(-3, 34)
        value = self.chance.choice((-1, small, small, power, power - 1, -power, self.chance.getrandbits(64)))
        return splat(of, f"{value % (1 << of.bits):#x}UL")

    def conversion_text(self, to: Type, source: Type) -> str:
        if source.is_float and not to.is_float:
            limit = min(2.0 ** (to.bits - 2), 2.0 ** 14 if source.element == "half" else 2.0 ** 62)
            low, high = splat(source, f"{-limit if to.is_signed else 0.0}f"), splat(source, f"{limit}f")
            return converted(to, f"fmin(fmax(@, {low}), {high})")
        if not source.is_float and not to.is_float and self.chance.random() < 0.25:
            return f"convert_{to}_sat(@)"
        return converted(to, "@")

    def conversion(self, to: Type) -> tuple[str, list[Type]]:
        is_familiar = self.chance.random() < 0.7
        source = to.of(self.some_type().element if is_familiar else self.chance.choice(list(INTEGER_BITS)))
        if not to.is_float and self.chance.random() < 0.2:
            size = to.bits * to.width
            same_size = [Type(name, size // bits) for name, bits in INTEGER_BITS.items()
                         if size // bits in (1, 2, 4, 8)]
            if to.width != 3 and same_size:
                return f"as_{to}(@)", [self.chance.choice(same_size)]
        if to.element == "float" and self.chance.random() < 0.3:
            mode = self.chance.choice(("rte", "rtz", "rtp", "rtn"))
            if source.element == "double":
                return f"convert_{to}_{mode}(@)", [source]
            return (f"({{ {to} y = {without_nan(to, '@')}; ushort bits[{to.width}]; "
                    f"vstore_half{to.suffix}_{mode}(y, 0, (stored_half *)bits); "
                    f"vload_half{to.suffix}(0, (stored_half *)bits); }})"), [to]
        return self.conversion_text(to, source), [source]

    def choice(self, of: Type) -> tuple[str, list[Type]]:
        compared = Type(self.some_type().element) if self.chance.random() < 0.3 else of
        comparison = self.chance.choice(COMPARISONS)
        if compared == of and not of.is_float and self.chance.random() < 0.25:
            return converted(of, f"@ {comparison} @"), [of, of]
        return narrowed(of, f"@ {comparison} @ ? @ : @"), [compared, compared, of, of]

    def rearrangement(self, of: Type) -> tuple[str, list[Type]]:
        if of.width > 1 and self.chance.random() < 0.5:
            parts = [Type(of.element, (of.width + 1) // 2), Type(of.element, of.width // 2)]
            return f"(({of})(@, @))", parts
        source = Type(of.element, max(2, self.some_type().width))
        return f"(@){self.swizzle(source, of)}", [source]

    def float_operation(self, of: Type) -> tuple[str, list[Type]]:
        inexact = ["@ + @", "@ - @", "@ * @"] * 2 + ["fma(@, @, @)"]
        if of.element == "double":
            inexact += ["@ / @", "sqrt(@)"]
        zero = splat(of, "0.0f")  # adding it hides which of two zeros fmin and fmax chose
        exact = ["(-@)", "fabs(@)", "floor(@)", "ceil(@)", "trunc(@)", "rint(@)", f"(fmin(@, @) + {zero})",
                 f"(fmax(@, @) + {zero})", f"copysign(@, {without_nan(of, '@')})"]
        text = self.chance.choice(inexact + exact)
        if text in inexact:
            text = converted(of, text) if of.element == "half" else f"({text})"
        return text, [of] * text.count("@")

    def integer_operation(self, of: Type) -> tuple[str, list[Type]]:
        makers = [self.wrapping, self.bitwise, self.division, self.built_in]
        text = self.chance.choices(makers, [6, 6, 2, 6])[0](of)
        return text, [of] * text.count("@")

    def wrapping(self, of: Type) -> str:
        operator = self.chance.choice(("+", "-", "*", "*", "<<"))
        wide = UINT if of.width == 1 and of.bits < 32 else of.unsigned
        if wide == of:
            return f"(@ {operator} @)"
        return converted(of, f"{converted(wide, '@')} {operator} {converted(wide, '@')}")

    def bitwise(self, of: Type) -> str:
        constant = self.constant(of)
        texts = ("@ & @", "@ | @", "@ ^ @", "~@", "@ >> @", f"@ & {constant}", f"@ | {constant}", f"@ >> {constant}")
        return narrowed(of, self.chance.choice(texts))

    def division(self, of: Type) -> str:
        """None is by 0, or of the least value by -1. Bits that the compiler knows decide how it divides."""
        if self.chance.random() < 0.2:
            shift = self.chance.choice((of.bits - 3, of.bits - 2, of.bits // 2))
            return narrowed(of, f"(@ >> {shift}) {self.chance.choice('//%')} ((@ >> {shift}) | {splat(of, 1)})")
        few_bits = splat(of, f"{(1 << self.chance.randrange(1, of.bits - 1)) - 1}UL")
        dividend = self.chance.choice(("@", "@", f"(@ & {few_bits})", f"(@ | ~{few_bits})", f"(@ >> {few_bits})",
                                       f"(@ >> {self.chance.randrange(of.bits)})", self.constant(of)))
        divisor = self.chance.choice((f"((@ & {splat(of, -2)}) | {splat(of, 2)})",
                                      f"((@ & {few_bits}) + {splat(of, 1)})",
                                      f"(((@ >> {self.chance.randrange(of.bits)}) & {splat(of, -2)}) | {splat(of, 2)})",
                                      splat(of, self.chance.randrange(2, 128))))
        return narrowed(of, f"{narrowed(of, dividend)} {self.chance.choice('/%')} {narrowed(of, divisor)}")

    def built_in(self, of: Type) -> str:
        texts = ["min(@, @)", "max(@, @)"] * 2 + [
            "add_sat(@, @)", "sub_sat(@, @)", "hadd(@, @)", "rhadd(@, @)", "mul_hi(@, @)", "rotate(@, @)", "clz(@)",
            "popcount(@)", "bitselect(@, @, @)", "select(@, @, @)",
            f"as_{of}(abs({narrowed(of, '@ | ' + splat(of, 1))}))"]
        if not of.is_signed:
            texts += ["abs_diff(@, @)", "mad_sat(@, @, @)", "mad_hi(@, @, @)"]
        if of.element == "uint":
            texts += ["mul24(@ >> 8, @ & 0xffffffu)", "mad24(@ & 0xffffu, @ >> 9, @)"]
        return self.chance.choice(texts)
