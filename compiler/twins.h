/*
 * Does the work after the front end once for the GPUs of a batch that LLVM cannot tell apart. The worker shows which
 * those are, for each program: see worker/fingerprint.hpp. Without the worker, each GPU has a build of its own.
 */
#pragma once

#include "compiler/generate.h"

/* Whether it is worth a fingerprint: the module is not small, and the batch has the same for a similar GPU. */
bool kiln_may_have_twin(const struct kiln_build *build, const struct kiln_module *module);
/*
 * Fills in the result's binary from an earlier twin's, and may wait for that. If there is none, this build becomes the
 * one that later twins wait for, until kiln_twins_serve.
 */
bool kiln_take_from_twin(struct kiln_build *build, const struct kiln_repaired *program);
/* Once the result is final. */
void kiln_twins_serve(struct kiln_build *build);
/* Once the build has ended, on whatever route. */
void kiln_twins_settle(struct kiln_batch *batch, const struct kiln_build_request *request);
void kiln_twins_finish(struct kiln_batch *batch);
