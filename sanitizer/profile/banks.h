#pragma once

#include "emulator/watcher.h"

/* The turns that an access to LDS takes beyond the least, because lanes that are served together meet in a bank. */
unsigned kiln_bank_conflicts(const struct kiln_wave *wave, const struct kiln_lane_access *access);
