"""One well-defined kernel and its input for each seed."""

import random

import numpy as np

from expressions import COMPARISONS, UINT, Expressions, converted, splat, without_nan
from tree import FLOAT_BITS, INTEGER_BITS, WIDTHS, Node, Type, block

ITEMS = 80  # one work-group, whose last wave is partly filled
SLOT_BYTES = 128  # the largest type
SLOTS = 12  # of input and of output for each item: one for each variable, and the last two for all else
ATOMICS = ("add", "sub", "min", "max", "or", "xor")  # each has a counter of its own, so their order does not matter
OUTPUT_BYTES = ITEMS * SLOTS * SLOT_BYTES

HEADER = """#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef half stored_half;
"""
REAL_HALVES = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"


def modelled_halves() -> str:
    """For a device without halves: a double holds each, and a sum with a large power of two rounds it."""
    text = ""
    for width in WIDTHS:
        n = Type("half", width).suffix
        text += f"""#define half{n} double{n}
#undef convert_half{n}
#define convert_half{n}(x) round_to_half{n}(convert_double{n}(x))
static double{n} round_to_half{n}(double{n} x) {{
    double{n} size = as_double{n}(as_ulong{n}(x) & ~0UL >> 1), power = as_double{n}(as_ulong{n}(x) & 0x7ffUL << 52);
    power = 0x1p42 * (power < 0x1p-14 ? (double{n})0x1p-14 : power > 0x1p16 ? (double{n})0x1p16 : power);
    size = size + power - power;
    return as_double{n}(as_ulong{n}(size > 65504 ? (double{n})INFINITY : size) | (as_ulong{n}(x) & 1UL << 63));
}}
"""
    return text


def preamble(has_halves: bool) -> str:
    return HEADER + (REAL_HALVES if has_halves else modelled_halves())


def input_of(seed: int) -> np.ndarray:
    """Random bytes, with runs of those that make the least and greatest values of each type."""
    chance = np.random.RandomState(seed % 2**32)
    data = np.frombuffer(chance.bytes(OUTPUT_BYTES), np.uint8).copy()
    for size in (1, 2, 4, 8):
        view, top = data.view(f"u{size}"), 1 << 8 * size - 1
        edges = np.array([0, 1, top - 1, top, 2 * top - 1], view.dtype)
        count = view.size // 16
        view[chance.randint(0, view.size, count)] = chance.choice(edges, count)
    return data


def slot(buffer: str, of: Type, index: int, item: str = "id") -> str:
    return f"((global {of} *)({buffer} + ({item} * {SLOTS} + {index}) * {SLOT_BYTES}))"


class Generator:
    def __init__(self, seed: int):
        self.seed = seed
        self.chance = chance = random.Random(seed)
        self.counters = 0
        width, = chance.choices(WIDTHS, [8, 7, 3, 6, 1.5, 0.5])
        elements = chance.sample(list(INTEGER_BITS), chance.choice((1, 2, 2, 3)))
        if chance.random() < 0.2:  # several share a register, which gives the back end the most to get wrong
            elements[0] = chance.choice(("char", "uchar"))
        elements += chance.sample(list(FLOAT_BITS), chance.choice((0, 0, 1, 1, 2)))
        types = [Type(element, width if chance.random() < 0.85 else chance.choice((1, 2, 4))) for element in elements]
        self.variables = [Node(of, f"v{i}") for i, of in enumerate(types * 2)]
        self.expressions = Expressions(chance, list(self.variables))
        self.array_type = chance.choice(types)
        self.has_barriers = chance.random() < 0.3
        self.functions: list[Node] = []

    def declaration(self, index: int, variable: Node) -> Node:
        """Some values are the same in all items, which gives work to the scalar unit."""
        of = variable.type
        assert of
        item = "0" if self.chance.random() < 0.2 else "id"
        if of.is_float:
            scale = splat(of, self.chance.choice(("0.0123f", "0.25f", "0.001f")))
            value = converted(of, converted(of, "*" + slot("in", of.of("short"), index, item)) + " * " + scale)
        elif self.chance.random() < 0.3:
            value = converted(of, "*" + slot("in", of.of(self.chance.choice(list(INTEGER_BITS))), index, item))
        else:
            value = "*" + slot("in", of, index, item)
        return Node(None, f"{of} {variable} = {value};\n")

    def result(self, index: int, variable: Node) -> Node:
        of, text = variable.type, variable.text
        assert of
        if of.is_float:
            text = without_nan(of, text)
        if of.element == "half" or (not of.is_float and self.chance.random() < 0.3):
            of = of.of("float" if of.is_float else self.chance.choice(list(INTEGER_BITS)))
            text = converted(of, text)
        if of.width == 3:  # a plain store may write a fourth element
            return Node(None, f"vstore3({text}, 0, {slot('out', Type(of.element), index)});\n")
        return Node(None, f"*{slot('out', of, index)} = {text};\n")

    def condition(self) -> Node:
        if self.chance.random() < 0.5:
            return Node(UINT, f"(@ & {self.chance.choice((1, 2, 3, 8, 12))})", [self.expressions.number()])
        of = Type(self.expressions.some_type().element)
        operands = [self.expressions.make(of, depth) for depth in (1, 0)]
        return Node(UINT, f"(@ {self.chance.choice(COMPARISONS)} @)", operands)

    def assignment(self) -> Node:
        variable = self.chance.choice(self.variables)
        of, target = variable.type, variable.text
        assert of
        if of.width > 1 and self.chance.random() < 0.15:
            of, target = Type(of.element), target + self.expressions.swizzle(of, UINT)
        return Node(None, f"{target} = @;\n", [self.expressions.make(of, self.chance.choice((0, 1, 2, 2, 3, 3)))])

    def call(self) -> Node:
        first, second = self.chance.choice(self.variables), self.chance.choice(self.variables)
        assert first.type
        name = f"f{self.seed}_{len(self.functions)}"
        body = Expressions(self.chance, [Node(first.type, "a"), Node(second.type, "b")]).make(first.type, 2)
        head = f"static __attribute__((noinline)) {first.type} {name}({first.type} a, {second.type} b)"
        self.functions.append(Node(None, head + " { return @; }\n", [body]))
        return Node(None, f"{first} = {name}({first}, {second});\n")

    def memory_access(self) -> Node:
        number = self.expressions.number
        if self.chance.random() < 0.5:
            variable = self.chance.choice([v for v in self.variables if v.type == self.array_type])
            value = self.expressions.make(self.array_type, 1)
            return Node(None, f"array[@ % 5] = @;\n{variable} = array[@ % 5];\n", [number(), value, number()])
        stored, loaded = (Type(self.chance.choice(list(INTEGER_BITS))) for _ in range(2))
        text = f"{slot('out', stored, SLOTS - 1)}[{self.place(stored)}] = @;\n"
        return Node(None, text + f"sum += {slot('in', loaded, SLOTS - 1)}[@ & 7];\n",
                    [self.expressions.make(stored, 1), number()])

    def place(self, of: Type) -> int:
        """Each size has a quarter of the slot, as types of different sizes must not alias."""
        count = SLOT_BYTES // 4 // (of.bits // 8)
        return (8, 16, 32, 64).index(of.bits) * count + self.chance.randrange(4)

    def atomic(self) -> Node:
        index = self.chance.randrange(len(ATOMICS))
        operation, value = f"atomic_{ATOMICS[index]}", [self.expressions.number()]
        if self.chance.random() < 0.25:
            return Node(None, f"sum ^= {operation}({slot('out', UINT, SLOTS - 2)} + 8, @);\n", value)
        counters = "counters" if self.has_barriers and self.chance.random() < 0.6 else slot("out", UINT, SLOTS - 2, "0")
        return Node(None, f"{operation}({counters} + {index + 1}, @);\n", value)

    def branch(self, depth: int, in_loop: bool) -> Node:
        arms = [self.statements(depth, in_loop) for _ in range(self.chance.choice((1, 2)))]
        return Node(None, "if (@) " + " else ".join(["{\n@}"] * len(arms)) + "\n", [self.condition(), *arms])

    def loop(self, depth: int) -> Node:
        self.counters += 1
        i = f"i{self.counters}"
        count = self.expressions.number() if self.chance.random() < 0.8 else Node(UINT, str(self.chance.randrange(6)))
        self.expressions.variables.append(Node(UINT, i))
        body = self.statements(depth, True)
        self.expressions.variables.pop()
        text = self.chance.choice((f"for (uint {i} = 0, end = @ % 6; {i} < end; {i}++) {{\n@}}\n",
                                   f"{{ uint {i} = @ & 3; do {{\n@}} while ({i}--); }}\n"))
        return Node(None, text, [count, body])

    def switch(self, depth: int, in_loop: bool) -> Node:
        labels = [f"case {value}" for value in self.chance.sample(range(4), self.chance.choice((2, 2, 3)))]
        labels.insert(self.chance.choice((0, len(labels), len(labels))), "default")
        text = "".join(f"{label}: {{\n@}}{self.chance.choice(('', ' break;'))}\n" for label in labels)
        arms = [self.statements(depth, in_loop, most=2) for _ in labels]
        text = f"switch (@ % {self.chance.choice((4, 5))}) {{\n{text}}}\n"
        return Node(None, text, [self.expressions.number(), *arms])

    def exchange(self) -> Node:
        variable = self.chance.choice([v for v in self.variables if v.type == self.array_type])
        text = (f"shared[id] = @;\nbarrier(CLK_LOCAL_MEM_FENCE);\n{variable} = shared[@ % {ITEMS}];\n"
                "barrier(CLK_LOCAL_MEM_FENCE);\n")
        return Node(None, text, [self.expressions.make(self.array_type, 1), self.expressions.number()])

    def statement(self, depth: int, in_loop: bool) -> Node:
        nesting = depth * 2.0
        kinds = [
            (20, self.assignment), (1.5, self.memory_access), (1.5, self.atomic), (0.3, self.call),
            (nesting, lambda: self.branch(depth - 1, in_loop)),
            (nesting, lambda: self.loop(depth - 1)),
            (nesting, lambda: self.switch(self.chance.randrange(depth), in_loop)),
            (3 * in_loop, lambda: Node(None, f"if (@) {self.chance.choice(('break', 'continue'))};\n",
                                       [self.condition()])),
        ]
        return self.chance.choices([maker for _, maker in kinds], [weight for weight, _ in kinds])[0]()

    def statements(self, depth: int, in_loop: bool, most: int = 3) -> Node:
        return block([self.statement(depth, in_loop) for _ in range(self.chance.randint(1, most))])

    def kernel(self) -> Node:
        start = [self.declaration(i, variable) for i, variable in enumerate(self.variables)]
        first = next(v for v in self.variables if v.type == self.array_type)
        start.append(Node(None, f"{self.array_type} array[5] = {{{', '.join([first.text] * 5)}}};\n"))
        work = [self.statement(2, False) for _ in range(self.chance.randint(4, 7))]
        end = [self.result(i, variable) for i, variable in enumerate(self.variables)]
        if self.has_barriers:
            start.append(Node(None, f"local {self.array_type} shared[{ITEMS}];\nlocal uint counters[8];\n"
                                    "if (id < 8) counters[id] = id << 28;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"))
            work.insert(self.chance.randrange(len(work)), self.exchange())
            end.append(Node(None, "barrier(CLK_LOCAL_MEM_FENCE);\nsum += counters[id & 7];\n"))
        end.append(Node(None, f"*{slot('out', UINT, SLOTS - 2)} = sum;\n"))
        head = f"kernel void k{self.seed}(global const uchar *in, global uchar *out) {{\n"
        text = "@" + head + "uint id = get_global_id(0), sum = 0;\n" + "".join(map(str, start)) + "@@}\n"
        return Node(None, text, [block(self.functions), block(work), block(end)])


def kernel_of(seed: int) -> Node:
    """The kernel is named k and the seed, so that several fit in one program."""
    return Generator(seed).kernel()
