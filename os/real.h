/* <math.h>, with an isnan() that vectorises. MinGW's is a function, behind a macro that trips -Wconversion. */
#pragma once

#include <math.h>

#ifdef _WIN32
#undef isnan
#define isnan(value) __builtin_isnan(value)
#endif
