/* The order in which applications see platforms, and which of them NULL stands for. */
#pragma once

#include "icd/vendors.h"

bool kiln_icd_sorting_is_on(void);
/* Fills `out_order` with all the platforms of `set`. */
void kiln_icd_order_platforms(const struct kiln_icd_vendors *set, const struct kiln_icd_platform **out_order);
/* An index below `count`. */
cl_uint kiln_icd_default_index(cl_uint count);
