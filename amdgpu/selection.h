/* GPUs as people name them. */
#pragma once

#include "amdgpu/target.h"

/* Enough for every target in every mode. */
enum { KILN_SELECTION_CAPACITY = 160 };

/* Distinct ids, in the order they were named. Zero is the empty selection. */
struct kiln_selection {
    struct {
        struct kiln_target_id id;
        bool by_group; /* it came only through "all" or a family */
    } items[KILN_SELECTION_CAPACITY];
    size_t count;
};

/*
 * Adds what a comma-separated list names: target ids ("gfx906:xnack-"), families ("gfx9", "rdna3"), "all", code names
 * ("Navi 31") and products ("RX 7900 XTX"), in any letter case. Of names that are not known, the first goes in `reason`
 * with the nearest known one; the rest of the list is still added.
 */
bool kiln_selection_add(struct kiln_selection *selection, const char *list, struct kiln_reason *reason);
