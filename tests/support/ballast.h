#pragma once

/*
 * OpenCL C that defines BALLAST, a statement which makes its kernel large enough to be a part of a divided program. The
 * optimiser drops it at once, so it costs little.
 */
#define WITH_BALLAST                                                                                                   \
    "#define TEN(x) x x x x x x x x x x\n"                                                                             \
    "#define BALLAST { float ballast = 0; TEN(TEN(TEN(ballast += 3;))) }\n"
