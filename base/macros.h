#pragma once

#include <stddef.h>

#define KILN_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KILN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KILN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KILN_DIVIDE_UP(value, divisor) (((value) + (divisor) - 1) / (divisor))
#define KILN_ROUND_UP(value, multiple) (KILN_DIVIDE_UP(value, multiple) * (multiple))
#define KILN_CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#ifdef _WIN32
#define KILN_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#define KILN_EXPORT __declspec(dllexport)
#else
#define KILN_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define KILN_EXPORT __attribute__((visibility("default")))
#endif
