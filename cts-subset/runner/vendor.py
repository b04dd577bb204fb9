"""The environment in which a test finds one vendor and no other."""
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Mapping, Optional

from .lists import numbered_lines
from .model import UsageError

BACKENDS = ("emu", "offline", "hsa", "pal", "auto")


def built_library(build: Path, name: str) -> Optional[Path]:
    found = [*build.glob(f"lib*/{name}"), *build.glob(f"lib/*/{name}")]
    return found[0].resolve() if found else None


def kiln_library(build: Path) -> str:
    library = built_library(build, "libkiln.so")
    if not library:
        raise UsageError(f"{build} has no libkiln.so: build Kiln, or give --build-dir")
    return str(library)


def kiln_helpers(build: Path) -> list[Path]:
    return sorted(build.resolve().glob("libexec/kiln/*"))


def kiln_clang(build: Path, device: str, environment: Mapping[str, str]) -> Optional[int]:
    """The release of clang that builds for the device, if the build has a `kiln` to ask and any clang does."""
    command = build / "bin" / "kiln"
    if not command.is_file():
        return None
    # Its exit status is about the whole machine.
    output = subprocess.run([command, "doctor", "--json"], env=environment, capture_output=True).stdout
    try:
        report = json.loads(output)["kiln"]
    except (ValueError, KeyError) as error:
        raise UsageError(f"{command} doctor --json gave no report") from error
    gpu = re.split("[:,]", device)[0]
    chosen = [target.get("compiler") for target in report.get("targets", []) if target["name"] == gpu]
    return next((clang["llvm"] for clang in report.get("compilers", []) if clang["path"] in chosen), None)


def other_library(vendor: str) -> str:
    """`vendor` is a library, an .icd file, or the name of one among the system's."""
    registered = Path("/etc/OpenCL/vendors", vendor.removesuffix(".icd") + ".icd")
    path = Path(vendor) if Path(vendor).is_file() else registered
    if not path.is_file():
        raise UsageError(f"--vendor: there is neither {vendor} nor {registered}")
    if path.suffix.lower() != ".icd":
        return str(path.resolve())
    for _, line in numbered_lines(path):
        return line
    raise UsageError(f"{path} names no library")


def kiln_settings(backend: str, target: str) -> dict[str, str]:
    if backend == "offline":
        # A real GPU would come first, and be the one tested.
        return {"KILN_BACKEND": "auto", "KILN_TARGETS": target, "GPU_DEVICE_ORDINAL": "none"}
    if backend == "emu":
        # Many of Khronos' tests fill whatever memory the device reports, and one wants this much.
        memory = os.getenv("KILN_EMU_MEMORY") or "1G"
        return {"KILN_BACKEND": backend, "KILN_TARGETS": target, "KILN_EMU_MEMORY": memory}
    return {"KILN_BACKEND": backend, "KILN_TARGETS": ""}


def environment_for(library: str, loader: Optional[Path], registry: Path) -> dict[str, str]:
    """`registry` is an empty folder. Every loader reads a folder of .icd files, if its name ends in a slash."""
    (registry / "tested.icd").write_bytes(os.fsencode(library) + b"\n")
    environment = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
    environment["OCL_ICD_VENDORS"] = f"{registry}/"
    if loader:
        environment["LD_LIBRARY_PATH"] = ":".join(filter(None, [str(loader.parent), os.getenv("LD_LIBRARY_PATH")]))
    return environment
