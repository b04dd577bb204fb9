/* The drivers that Windows knows of without the Vendors key. Each function adds the paths of their libraries. */
#pragma once

#include "base/strings.h"

/* Named by the graphics kernel's adapters (Windows 10, 1803 on), the one that Direct3D prefers first. */
void kiln_icd_find_kernel_drivers(struct kiln_strings *libraries);
/* Named in the software keys of Plug and Play's display adapters. */
void kiln_icd_find_device_drivers(struct kiln_strings *libraries);
/* Microsoft's OpenCL on Direct3D 12, which comes as an app package. */
void kiln_icd_find_mapping_layer(struct kiln_strings *libraries);
