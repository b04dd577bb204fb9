/* The .icd and .lay files, each of which names one library. */
#pragma once

#include "base/reason.h"
#include "base/text.h"

#define KILN_ICD_FILE_LIMIT ((size_t)64 << 10)

/* Finds the name within `content`: its first line that is neither blank nor a # comment, trimmed. */
bool kiln_icd_file_parse(struct kiln_span content, struct kiln_span *out_library, struct kiln_reason *reason);

/* The name that the file holds, for the caller to free; NULL with a reason. */
char *kiln_icd_file_read(const char *path, struct kiln_reason *reason);
