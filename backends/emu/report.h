#pragma once

#include "backends/backend.h"
#include "emulator/emulator.h"

/* Describes a fault in the application's terms, with what the launch knows and the emulator does not.
 * The process's first also goes to KILN_EMU_FAULT_FILE. */
void kiln_emu_report(const struct kiln_launch *launch, struct kiln_emu_fault *fault, struct kiln_reason *reason);
