"""Makes a kernel smaller for as long as it still shows a fault."""

from typing import Callable, Iterator

from expressions import splat
from tree import Node


def smaller(node: Node, is_body: bool) -> Iterator[Node]:
    """What may stand in the node's place, smallest first."""
    if node.type is None:
        yield Node(None, "")
        if is_body:
            yield from (child for child in node.children if child.type is None)
    else:
        yield Node(node.type, splat(node.type, 1))
        yield from sorted((inner for inner in node.walk() if inner.type == node.type), key=lambda n: len(str(n)))[:4]


def reduce_children(root: Node, parent: Node, shows_fault: Callable[[str], bool]) -> None:
    for index in reversed(range(len(parent.children))):
        kept = parent.children[index]
        for candidate in smaller(kept, is_body=parent is not root):
            if len(str(candidate)) >= len(str(kept)):
                continue
            parent.children[index] = candidate
            if shows_fault(str(root)):
                kept = candidate
                break
        parent.children[index] = kept
        reduce_children(root, kept, shows_fault)


def reduced(kernel: Node, shows_fault: Callable[[str], bool]) -> str:
    """`shows_fault` must refuse a kernel that does not build: a candidate may lose a loop that it refers to."""
    before = ""
    while before != str(kernel):
        before = str(kernel)
        reduce_children(kernel, kernel, shows_fault)
    return before
