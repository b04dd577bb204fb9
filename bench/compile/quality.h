/* Whether speed costs code: each kernel's occupancy and spills, and the size of all, beside the driver's. */
#pragma once

#include "tests/jobs/corpus.h"

/* Prints the totals, and names each kernel that is worse. False if Kiln could not build one of the programs. */
bool compare_code(const char *what, const struct corpus_program *programs, size_t count);
