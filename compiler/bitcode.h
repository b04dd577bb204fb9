#pragma once

#include "base/text.h"

/* The major version of the LLVM that wrote this bitcode, or 0 if it is not bitcode. */
unsigned kiln_bitcode_producer(struct kiln_span bitcode);
