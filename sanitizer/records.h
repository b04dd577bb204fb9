/*
 * What each process of a program leaves for `kiln run`, in the folder that KILN_EMU_RECORDS names. A record is written
 * whole each time, so that a process may die at any point.
 */
#pragma once

#include "base/text.h"

/* How a record's name begins. */
#define KILN_RECORD_OF_FINDINGS "findings"
#define KILN_RECORD_OF_PROFILE "profile"

/* Replaces this process's record on that subject, if there is a folder. A child of fork has its own. Thread-safe. */
void kiln_records_leave(const char *subject, const struct kiln_text *record);
