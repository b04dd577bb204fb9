/* The second half of a memory access: moving data for lanes whose places on the host are known to be good. */
#pragma once

#include "emulator/operations/lanes.h"

#define kiln_transfer KILN_OF_VARIANT(kiln_transfer)
void kiln_transfer(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                   uint64_t lanes);

#define kiln_transfer_all KILN_OF_VARIANT(kiln_transfer_all)
/* A load or a store by `count` lanes, from the wave's first: its own, or its team's. */
void kiln_transfer_all(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                       size_t count);
