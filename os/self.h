/* The process that Kiln is in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

uint64_t kiln_self_id(void);

/*
 * Only for a verdict that the user has asked for, and at most once. Calls `has_passed` when the process exits, and if
 * that gives false a status of 0 becomes 1. Windows does not tell a library the status, so there it does nothing.
 */
void kiln_self_judge_exit(bool (*has_passed)(void));
