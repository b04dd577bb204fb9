#pragma once

#include "base/entry_points.h"

/* The loader's function for a slot, whether or not the library exports it by name. */
kiln_function kiln_icd_export(enum kiln_slot slot);
