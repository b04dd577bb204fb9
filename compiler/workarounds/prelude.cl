/* Clang reads this between its own header and the program. */
#pragma clang system_header
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#pragma clang diagnostic ignored "-Wmacro-redefined"

/* The same source gives the same binary, wherever it lies and whenever it is built. */
#undef __BASE_FILE__
#undef __DATE__
#undef __TIME__
#undef __TIMESTAMP__
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __TIMESTAMP__ "Thu Jan  1 00:00:00 1970"

/* What no device advertises has no macro. Clang's own extensions still work through their pragmas. */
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
#if !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < 120 && !defined(printf)
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...);
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif

/* Older headers let C++ mangle its name. */
#if defined(__OPENCL_CPP_VERSION__) && !defined(printf)
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...) __asm__("printf");
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif

/*
 * GNU's rules for `inline` give a body to every function, kernels among them, unless it is also `extern`. A program
 * that has that word says so in its module, and one that asks whether a file exists says that. Each macro acts once.
 * Its second push_macro lets a program define the name without a warning.
 */
#ifdef KILN_MARKS
#undef KILN_MARKS
#define __KILN_MARK(pop, mark) _Pragma(#pop) _Pragma(#pop) _Pragma(#mark)
#if !defined(extern) && !defined(__OPENCL_CPP_VERSION__)
#pragma push_macro("extern")
#define extern __KILN_MARK(pop_macro("extern"), comment(lib, "kiln-extern")) extern
#pragma push_macro("extern")
#endif
#pragma push_macro("__has_include")
#undef __has_include
#define __has_include __KILN_MARK(pop_macro("__has_include"), comment(lib, "kiln-asks")) __has_include
#pragma push_macro("__has_include")
#pragma push_macro("__has_include_next")
#undef __has_include_next
#define __has_include_next __KILN_MARK(pop_macro("__has_include_next"), comment(lib, "kiln-asks")) __has_include_next
#pragma push_macro("__has_include_next")
#ifdef __has_embed
#pragma push_macro("__has_embed")
#undef __has_embed
#define __has_embed __KILN_MARK(pop_macro("__has_embed"), comment(lib, "kiln-asks")) __has_embed
#pragma push_macro("__has_embed")
#endif
#endif

#pragma clang diagnostic pop
