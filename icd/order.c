#include "icd/order.h"

#include <stdlib.h>

#include "base/text.h"
#include "icd/variables.h"

bool kiln_icd_sorting_is_on(void)
{
    return !kiln_icd_variable_is(KILN_OCL_ICD_PLATFORM_SORT, "none");
}

/*
 * Counting a platform's devices starts its hardware, which is the slow part of most drivers. The first platform is
 * spared that when no other has a device, since it then stays first whatever it has.
 */
static void rank_platforms(const struct kiln_icd_vendors *set, enum kiln_icd_rank *ranks)
{
    bool first_has_rival = false;
    for (size_t i = 1; i < set->platform_count; i++) {
        ranks[i] = kiln_icd_platform_rank(&set->platforms[i]);
        first_has_rival = first_has_rival || ranks[i] != KILN_ICD_HAS_NOTHING;
    }
    if (first_has_rival)
        ranks[0] = kiln_icd_platform_rank(&set->platforms[0]);
}

void kiln_icd_order_platforms(const struct kiln_icd_vendors *set, const struct kiln_icd_platform **out_order)
{
    enum kiln_icd_rank ranks[KILN_ICD_MAX_PLATFORMS] = {KILN_ICD_HAS_GPU};
    if (kiln_icd_sorting_is_on())
        rank_platforms(set, ranks);
    for (enum kiln_icd_rank rank = KILN_ICD_HAS_GPU; rank <= KILN_ICD_HAS_NOTHING; rank++)
        for (size_t i = 0; i < set->platform_count; i++)
            if (ranks[i] == rank)
                *out_order++ = &set->platforms[i];
}

cl_uint kiln_icd_default_index(cl_uint count)
{
    const char *value = kiln_icd_variable(KILN_OCL_ICD_DEFAULT_PLATFORM);
    if (!value)
        return 0;
    char *rest;
    unsigned long index = strtoul(value, &rest, 10);
    if (index < count && !kiln_span_trim(kiln_span_of(rest)).size)
        return (cl_uint)index;
    kiln_icd_log("OCL_ICD_DEFAULT_PLATFORM is \"%s\", not a number from 0 to %u; using 0", value, count - 1);
    return 0;
}
