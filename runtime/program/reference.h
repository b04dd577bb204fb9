/* The unoptimised build that the sanitizer compares a program's launches with. */
#pragma once

#include "runtime/program/program.h"

/* For a variant that has its module. One that could not be built says why. NULL if memory ran out. */
struct kiln_reference *kiln_reference_create(const struct kiln_variant *variant);
void kiln_reference_destroy(struct kiln_reference *reference);
