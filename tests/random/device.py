"""Builds kernels on one OpenCL platform, runs them, and gives a digest of what each wrote."""

import hashlib
import os
import warnings

import numpy as np
import pyopencl as cl

from generate import ITEMS, OUTPUT_BYTES, input_of, preamble

KILN, POCL = "Kiln", "Portable Computing Language"
FAILED = "failed"  # in place of a digest: the build or the launch did

# PoCL's time goes into building, and these keep that short. It reads them when the platforms are first listed.
os.environ |= {"POCL_DEVICES": "basic", "POCL_KERNEL_CACHE": "0", "POCL_WORK_GROUP_METHOD": "loops",
               "POCL_WORK_GROUP_SPECIALIZATION": "0"}


class Device:
    def __init__(self, platform_name: str, options: str):
        platforms = [platform for platform in cl.get_platforms() if platform.name == platform_name]
        if not platforms:
            raise LookupError(f"there is no platform named {platform_name}")
        self.device = platforms[0].get_devices()[0]
        self.options = "-w " + options
        self.preamble = preamble("cl_khr_fp16" in self.device.extensions.split())
        self.context = cl.Context([self.device])

    def output(self, program: cl.Program, seed: int) -> np.ndarray:
        queue = cl.CommandQueue(self.context)
        output = np.zeros(OUTPUT_BYTES, np.uint8)
        buffers = [cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (input_of(seed), output)]
        cl.Kernel(program, f"k{seed}")(queue, (ITEMS,), (ITEMS,), *buffers).wait()
        cl.enqueue_copy(queue, output, buffers[1])
        return output

    def build(self, source: str) -> cl.Program:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return cl.Program(self.context, self.preamble + source).build(self.options, cache_dir=False)

    def digests(self, sources: dict[int, str]) -> dict[int, str]:
        """The kernels share one program, as much of a small build's time is the same whatever it holds."""
        try:
            program = self.build("".join(sources.values()))
            return {seed: hashlib.sha256(self.output(program, seed)).hexdigest()[:16] for seed in sources}
        except cl.Error:
            if len(sources) == 1:
                return dict.fromkeys(sources, FAILED)
            return {seed: self.digests({seed: source})[seed] for seed, source in sources.items()}
