/* What is said of a GPU that no driver describes. */
#pragma once

#include "backends/backend.h"

/* The target's best-known board, with no backend. */
struct kiln_gpu kiln_board_describe(struct kiln_target_id id);
void kiln_board_set_memory(struct kiln_gpu *gpu, uint64_t bytes);
