"""Checks pyopencl's array, scan and sort routines against numpy."""
import numpy as np  # type: ignore
import pyopencl as cl  # type: ignore
from numpy.testing import assert_allclose, assert_array_equal  # type: ignore
from pyopencl import algorithm, array, bitonic_sort, clmath, scan

SIZES = (1, 255, 4097, 100_003)

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
random = np.random.default_rng(1)


def check_arrays(size: int) -> None:
    for dtype, tolerance in (np.float32, 1e-4), (np.float64, 1e-12):
        a, b = (random.random((2, size)) + 0.5).astype(dtype)
        x, y = array.to_device(queue, a), array.to_device(queue, b)
        for ours, theirs in (
            (2 * x + y / x, 2 * a + b / a),
            (clmath.sin(x) + clmath.exp(y), np.sin(a) + np.exp(b)),
            (x ** y, a ** b),
            (array.sum(x), a.sum()),
            (array.dot(x, y), a.dot(b)),
            (array.max(x), a.max()),
        ):
            assert_allclose(ours.get(), theirs, rtol=tolerance)
        order = random.permutation(size).astype(np.int32)
        taken = array.take(x, array.to_device(queue, order))
        assert_array_equal(taken.get(), a[order])


def check_scans(size: int) -> None:
    for dtype in np.int32, np.int64:
        a = random.integers(0, 10, size).astype(dtype)
        x, y = array.to_device(queue, a), array.to_device(queue, a)
        scan.InclusiveScanKernel(queue.context, dtype, "a + b", "0")(x)
        scan.ExclusiveScanKernel(queue.context, dtype, "a + b", "0")(y)
        assert_array_equal(x.get(), a.cumsum())
        assert_array_equal(y.get(), a.cumsum() - a)
        kept, count, _ = algorithm.copy_if(array.to_device(queue, a),
                                           "ary[i] > 4")
        assert_array_equal(kept.get()[:count.get()], a[a > 4])


def check_sorts(size: int) -> None:
    a = random.integers(0, 1 << 16, size).astype(np.int32)
    radix = algorithm.RadixSort(queue.context, "int *ary", key_expr="ary[i]",
                                sort_arg_names=["ary"])
    (ordered,), _ = radix(array.to_device(queue, a), key_bits=16)
    assert_array_equal(ordered.get(), np.sort(a))

    b = random.random(1 << size.bit_length()).astype(np.float32)
    bitonic = bitonic_sort.BitonicSort(queue.context)
    ordered, _ = bitonic(array.to_device(queue, b))
    assert_array_equal(ordered.get(), np.sort(b))


for check in check_arrays, check_scans, check_sorts:
    for each in SIZES:
        check(each)
    print(queue.device.name, check.__name__, "agrees with numpy", flush=True)
