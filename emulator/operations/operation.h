/* What instructions do, apart from how any generation of GPU encodes them. */
#pragma once

/* clang-format off */
#define KILN_ATOMICS(X)                                                                                                \
    X(SWAP) X(COMPARE_SWAP) X(COMPARE_SWAP_FLOAT) X(ADD) X(SUB) X(SUB_FROM) X(MIN) X(MAX) X(MIN_SIGNED)                \
    X(MAX_SIGNED) X(MIN_FLOAT) X(MAX_FLOAT) X(ADD_FLOAT) X(AND) X(OR) X(XOR) X(MASK_OR) X(INCREMENT) X(DECREMENT)     \
    X(ADD_F16X2) X(ADD_BF16X2) X(SUB_SATURATING) X(SUB_IF_ENOUGH)
/* Those that also have steps from halves to halves. */
#define KILN_HALF_OPERATIONS(X) X(ADD_F32) X(SUB_F32) X(MUL_F32) X(FMA_F16)
/* clang-format on */

enum __attribute__((packed)) kiln_operation {
    KILN_OP_NOTHING,

#define OPERATION(name, ...) KILN_OP_##name,
#include "emulator/operations/float.def"
#include "emulator/operations/integer.def"
#include "emulator/operations/scalar.def"
#undef OPERATION
#define ENUMERATORS(name) KILN_OP_##name##_OF_HALVES, KILN_OP_##name##_OF_PAIRS,
    KILN_HALF_OPERATIONS(ENUMERATORS)
#undef ENUMERATORS

        KILN_OP_WIDE_MASKED_QUAD_SAD,
    KILN_OP_CONVERT,
    KILN_OP_DOT_SMALL,
    KILN_OP_MULTIPLY_MATRICES,
    KILN_OP_TRANSPOSE,

    /* Between lanes, and between the two register files. */
    KILN_OP_BROADCAST,
    KILN_OP_READ_LANE,
    KILN_OP_READ_FIRST_LANE,
    KILN_OP_WRITE_LANE,
    KILN_OP_SWAP,
    KILN_OP_READ_RELATIVE,
    KILN_OP_WRITE_RELATIVE,
    KILN_OP_MOVE_RELATIVE,
    KILN_OP_DPP,
    KILN_OP_PERMUTE_ROW,
    KILN_OP_PERMUTE_OTHER_ROW,
    KILN_OP_SWAP_HALVES,
    KILN_OP_EXCHANGE_ROWS,
    KILN_OP_SWIZZLE,
    KILN_OP_PUSH_TO_LANE,
    KILN_OP_PULL_FROM_LANE,
    KILN_OP_PULL_FROM_ANY_LANE,

    /* A memory access is a way of addressing, and a transfer. */
    KILN_OP_ACCESS_GLOBAL,
    KILN_OP_ACCESS_FLAT,
    KILN_OP_ACCESS_SCRATCH,
    KILN_OP_ACCESS_BUFFER,
    KILN_OP_ACCESS_LDS,
    KILN_OP_LOAD,
    KILN_OP_STORE,
#define ENUMERATOR(name) KILN_OP_ATOMIC_##name,
    KILN_ATOMICS(ENUMERATOR)
#undef ENUMERATOR

        KILN_OP_SCALAR_LOAD,
    KILN_OP_SCALAR_BUFFER_LOAD,
    KILN_OP_FENCE,

    KILN_OP_LOAD_FORMAT,
    KILN_OP_STORE_FORMAT,
    KILN_OP_IMAGE_LOAD,
    KILN_OP_IMAGE_STORE,
    KILN_OP_IMAGE_SAMPLE,
    KILN_OP_IMAGE_SIZE,
};
