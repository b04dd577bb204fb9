"""Holds every #include of the product to the table of layers in docs/architecture.md."""
import re
import sys
from pathlib import Path

NOT_PRODUCT = {"tests", "bench", "cts-subset"}
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".def", ".inc"}
ROW = re.compile(r"^\| `(\S+/)` \|.*\|(.*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


def read_layers(page):
    """Each layer, from the top down, with those that it may include."""
    section = page.split("\n## Layers\n")[1].split("\n## ")[0]
    return {layer: re.findall(r"`(\S+)`", cell) for layer, cell in ROW.findall(section)}


def product_files(root):
    for entry in sorted(root.iterdir()):
        if entry.name not in NOT_PRODUCT and not entry.name.startswith(".") and not is_built(entry):
            yield from (path for path in [entry, *sorted(entry.rglob("*"))] if path.suffix in SUFFIXES)


def is_built(folder):
    return any(folder.glob("CMakeCache.txt")) or any(folder.glob("*/CMakeCache.txt"))


def included_files(root, path):
    """Those of the project, wherever the compiler would find them."""
    for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
        places = (folder / name for folder in (path.parent, root, root / "include"))
        yield from [place.resolve() for place in places if place.is_file()][:1]


def find_faults(root):
    layers = read_layers((root / "docs/architecture.md").read_text(encoding="utf-8"))
    order = list(layers)
    for layer, allowed in layers.items():
        if not (root / layer).is_dir():
            yield f"{layer} has a row, but is no folder"
        yield from (f"{layer} names {other}, which is no row below it"
                    for other in allowed if other not in order[order.index(layer) + 1:])

    def layer_of(path):
        return max((layer for layer in layers if root / layer in path.parents), key=len, default=None)

    files = list(product_files(root))
    if not files:
        yield "there is no source"
    for path in files:
        layer = layer_of(path)
        if not layer:
            yield f"{path.relative_to(root)} is in no layer"
            continue
        for included in included_files(root, path):
            if layer_of(included) not in [layer, *layers[layer]]:
                yield f"{path.relative_to(root)} includes {included.relative_to(root)}, which {layer} may not"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(__file__).resolve().parents[1])) or None)
