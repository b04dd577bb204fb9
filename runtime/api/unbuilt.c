/* Stands in for the compiler's functions that are not written yet. It goes when they are. */
#include "compiler/compiler.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK bool kiln_compiler_available(const struct kiln_target *target, struct kiln_text *why_not)
{
    return false;
}
WEAK void kiln_build_result_finish(struct kiln_build_result *result)
{
}
WEAK bool kiln_build_check_options(enum kiln_build_action action, const char *options,
                                   struct kiln_option_effects *out_effects, struct kiln_text *log)
{
    *out_effects = (struct kiln_option_effects){0};
    return true;
}
WEAK bool kiln_linkable_identify(struct kiln_span binary, enum kiln_binary_type *out_type,
                                 struct kiln_target_id *out_target, struct kiln_reason *reason)
{
    return false;
}
WEAK void kiln_build_all(const struct kiln_build_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        batch->results[i].status = KILN_BUILD_NO_COMPILER;
        batch->on_result(batch->context, i);
    }
}
