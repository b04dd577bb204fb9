#pragma once

#include <stdbool.h>

bool test_scratch_create(void);
void test_scratch_remove(void);

/* Keeps an allocation reachable until the test ends, so that tests need not free it and LeakSanitizer stays quiet. */
void *test_keep(void *allocation);
