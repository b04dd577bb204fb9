/* What the small clients that test the fake share. */
#pragma once

#include <stdlib.h>

#include "base/macros.h"
#include "fake-gpu/fake_gpu.h"
#include "tests/support/support.h"
#include "tests/support/waiting.h"

enum { GROUP_SIZE = 64, ITEMS = 2 * GROUP_SIZE, BUFFER_BYTES = 4096 };

#define COUNTER(name) (fake_gpu()->counters().name)

#define ck_assert_violation(words)                                                                                     \
    do {                                                                                                               \
        ck_assert_contains(fake_gpu()->last_violation(), words);                                                       \
        ck_assert_uint_eq(COUNTER(violations), 1);                                                                     \
    } while (0)

#define ck_assert_no_violation() ck_assert_str_eq(fake_gpu()->last_violation(), "")

static inline void fill_with_indices(uint32_t *words)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        words[i] = i;
}

static inline void check_indices_plus(const uint32_t *words, uint32_t added)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(words[i], i + added);
}
