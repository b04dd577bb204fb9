/* Clang reads this between its own header and the program. The build defines the KILN_ macros, which end here. */
#pragma clang system_header
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"

/* The same source gives the same binary, wherever it lies and whenever it is built. */
#ifndef KILN_OWN_FILE_NAMES
#undef __FILE__
#define __FILE__ __FILE_NAME__
#endif
#undef KILN_OWN_FILE_NAMES
#undef __BASE_FILE__
#undef __DATE__
#undef __TIME__
#undef __TIMESTAMP__
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __TIMESTAMP__ "Thu Jan  1 00:00:00 1970"

/* What no device advertises has no macro. Clang's own extensions still work through their pragmas. */
#undef __opencl_c_device_enqueue
#undef __opencl_c_pipes
#undef cl_clang_storage_class_specifiers

/* Without image instructions, clang would drop the calls and say nothing. */
#ifndef __IMAGE_SUPPORT__
#undef __opencl_c_images
#undef __opencl_c_read_write_images
#define __KILN_NO_IMAGES _Pragma("GCC error \"this GPU has no image support\"")
#define image1d_t __KILN_NO_IMAGES image1d_t
#define image1d_array_t __KILN_NO_IMAGES image1d_array_t
#define image1d_buffer_t __KILN_NO_IMAGES image1d_buffer_t
#define image2d_t __KILN_NO_IMAGES image2d_t
#define image2d_array_t __KILN_NO_IMAGES image2d_array_t
#define image2d_depth_t __KILN_NO_IMAGES image2d_depth_t
#define image2d_array_depth_t __KILN_NO_IMAGES image2d_array_depth_t
#define image3d_t __KILN_NO_IMAGES image3d_t
#endif

/* Older headers declare printf only from OpenCL C 1.2 on; AMD's runtime always has. */
#if __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...);
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif

/*
 * A call to printf must be lowered before the device libraries are linked: the older ones define a printf that prints
 * nothing. In a one-step build it gets a name that does not link, which sends the program the longer way.
 */
#ifdef KILN_ONE_STEP
int printf(__constant const char *, ...) __asm__("__kiln_printf");
#undef KILN_ONE_STEP
#endif

/*
 * The device libraries' vstorea_half3 stores a fourth half as padding. If a private array ends before that one, LLVM
 * drops the whole store. One overload hides all of clang's, so the others are declared again, and first: Kiln's
 * could not be internal beside clang's. OpenCL C 1.1 has no `static`, and `half` may be a program's macro. A program
 * that redefines more, as -Ddouble=float does, keeps clang's.
 */
#if defined(KILN_ALIGNED_HALF_STORES) && defined(cl_khr_fp64) && !defined(float) && !defined(double) &&                \
    !defined(__private) && !defined(__local) && !defined(__global) && !defined(__generic) &&                           \
    !defined(vstorea_half3) && !defined(vstore_half3)
#define KILN_STORE(mode, type, space)                                                                                  \
    void __attribute__((__overloadable__)) vstorea_half3##mode(type __data, size_t __offset, space __fp16 *__p)
#define KILN_OWN_STORE(mode, type, space)                                                                              \
    __attribute__((__internal_linkage__)) KILN_STORE(mode, type, space)                                                \
    {                                                                                                                  \
        vstore_half3##mode(__data, 0, __p + 4 * __offset);                                                             \
    }
#if defined(__opencl_c_generic_address_space)
#define KILN_GENERIC_STORE(mode, type) KILN_OWN_STORE(mode, type, __generic)
#else
#define KILN_GENERIC_STORE(mode, type)
#endif
#define KILN_SPACES(mode, type)                                                                                        \
    KILN_STORE(mode, type, __global); KILN_STORE(mode, type, __local);                                                 \
    KILN_OWN_STORE(mode, type, __private) KILN_GENERIC_STORE(mode, type)
#define KILN_MODES(type)                                                                                               \
    KILN_SPACES(, type) KILN_SPACES(_rte, type) KILN_SPACES(_rtz, type) KILN_SPACES(_rtp, type) KILN_SPACES(_rtn, type)

KILN_MODES(float3)
KILN_MODES(double3)

#undef KILN_STORE
#undef KILN_OWN_STORE
#undef KILN_GENERIC_STORE
#undef KILN_SPACES
#undef KILN_MODES
#endif
#undef KILN_ALIGNED_HALF_STORES

/* cl_amd_media_ops and cl_amd_media_ops2, which clang declares by itself only from version 22 on. */
#if defined(KILN_MEDIA_OPS) && __clang_major__ < 22
#define KILN_ONE(result, name, ...) result __attribute__((__overloadable__)) name(__VA_ARGS__);
#define KILN_1(n, result, name, a) KILN_ONE(result##n, name, a##n)
#define KILN_2(n, result, name, a, b) KILN_ONE(result##n, name, a##n, b##n)
#define KILN_3(n, result, name, a, b, c) KILN_ONE(result##n, name, a##n, b##n, c##n)
#define KILN_WIDTHS(form, ...)                                                                                         \
    form(, __VA_ARGS__) form(2, __VA_ARGS__) form(3, __VA_ARGS__) form(4, __VA_ARGS__) form(8, __VA_ARGS__)            \
        form(16, __VA_ARGS__)
#define KILN_SAME(type, name) KILN_WIDTHS(KILN_3, type, name, type, type, type)
#define KILN_NUMBERS(name) KILN_SAME(float, name) KILN_SAME(int, name) KILN_SAME(uint, name)

KILN_SAME(uint, amd_bitalign)
KILN_SAME(uint, amd_bytealign)
KILN_SAME(uint, amd_lerp)
KILN_SAME(uint, amd_sad)
KILN_SAME(uint, amd_sadhi)
KILN_ONE(uint, amd_sad4, uint4, uint4, uint)
KILN_ONE(uint, amd_pack, float4)
KILN_WIDTHS(KILN_1, float, amd_unpack0, uint)
KILN_WIDTHS(KILN_1, float, amd_unpack1, uint)
KILN_WIDTHS(KILN_1, float, amd_unpack2, uint)
KILN_WIDTHS(KILN_1, float, amd_unpack3, uint)

KILN_SAME(uint, amd_bfe)
KILN_WIDTHS(KILN_3, int, amd_bfe, int, uint, uint)
KILN_WIDTHS(KILN_2, uint, amd_bfm, uint, uint)
KILN_NUMBERS(amd_max3)
KILN_NUMBERS(amd_median3)
KILN_NUMBERS(amd_min3)
KILN_WIDTHS(KILN_3, ulong, amd_mqsad, ulong, uint, ulong)
KILN_WIDTHS(KILN_3, ulong, amd_qsad, ulong, uint, ulong)
KILN_SAME(uint, amd_msad)
KILN_SAME(uint, amd_sadd)
KILN_SAME(uint, amd_sadw)

#undef KILN_ONE
#undef KILN_1
#undef KILN_2
#undef KILN_3
#undef KILN_WIDTHS
#undef KILN_SAME
#undef KILN_NUMBERS
#endif
#undef KILN_MEDIA_OPS

#pragma clang diagnostic pop
