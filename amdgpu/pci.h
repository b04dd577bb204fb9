/* Without a driver to ask, a GPU is known only by its PCI id. */
#pragma once

#include "amdgpu/target.h"

/* NULL for a chip that is not in the target table, or that came after this list. */
const struct kiln_target *kiln_pci_target(uint16_t device_id);
