#include <stdlib.h>

#include "tests/amdgpu/cases.h"
#include "tests/amdgpu/exercise.h"

void exercise_damage(struct kiln_span whole)
{
    uint64_t seed = 2;
    int read = 0;
    enum { ROUNDS = 3000 };
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = round % 8 ? whole.size : 1 + test_random(&seed) % whole.size;
        unsigned char *copy = memcpy(malloc(size), whole.data, size);
        for (uint64_t flips = 1 + test_random(&seed) % 4; flips--;)
            copy[test_random(&seed) % size] = (unsigned char)test_random(&seed);
        read += exercise_binary((struct kiln_span){copy, size});
        free(copy);
    }
    ck_assert(read > 0 && read < ROUNDS);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("amdgpu");
    add_target_cases(suite);
    add_code_object_cases(suite);
    add_bundle_cases(suite);
    add_occupancy_cases(suite);
    add_driver_cases(suite);
    return suite;
}
