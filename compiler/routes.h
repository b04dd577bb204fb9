/*
 * The ways from a build's source or inputs to its binary. Each starts with the front end's module, and decides from
 * that. If it is small and needs no repair, clang simply goes on, as under its driver, unless the optimised module
 * needs one. Otherwise the repaired module is compiled, whole or in parts, unless another GPU's build gives the same
 * code.
 */
#pragma once

#include "compiler/steps.h"

/* The steps that a route starts with, by which the cache knows the build. */
void kiln_route_first_steps(const struct kiln_build *build, struct kiln_steps *steps);
/* Fills in the result's status, log, includes and binary. */
void kiln_route_follow(struct kiln_build *build);
