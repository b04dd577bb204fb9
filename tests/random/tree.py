"""A kernel as a tree. Each node is well defined whatever its children give, so a reducer may replace them freely."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Iterator, NamedTuple

INTEGER_BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32, "long": 64, "ulong": 64}
FLOAT_BITS = {"half": 16, "float": 32, "double": 64}
WIDTHS = (1, 2, 3, 4, 8, 16)


class Type(NamedTuple):
    element: str
    width: int = 1

    def __str__(self) -> str:
        return self.element + self.suffix

    @property
    def suffix(self) -> str:
        return str(self.width) if self.width > 1 else ""

    @property
    def bits(self) -> int:
        return INTEGER_BITS.get(self.element) or FLOAT_BITS[self.element]

    @property
    def is_float(self) -> bool:
        return self.element in FLOAT_BITS

    @property
    def is_signed(self) -> bool:
        return not self.element.startswith("u")

    @property
    def unsigned(self) -> Type:
        return self.of("u" + self.element.removeprefix("u"))

    def of(self, element: str) -> Type:
        return Type(element, self.width)


@dataclass(eq=False)
class Node:
    """An expression of `type`, or a statement if that is None. Each `@` in `text` is the next child."""

    type: Type | None
    text: str
    children: list[Node] = field(default_factory=list)

    def __str__(self) -> str:
        first, *rest = self.text.split("@")
        return first + "".join(str(child) + part for child, part in zip(self.children, rest, strict=True))

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


def block(statements: list[Node]) -> Node:
    return Node(None, "@" * len(statements), statements)
