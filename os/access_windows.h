/* Who this process runs as, and who else can change a file. */
#pragma once

#include "os/common_windows.h"

/* Whether the process is above medium integrity, as after "Run as administrator". */
bool kiln_process_is_elevated(void);

/* Whether nobody can write it but this user, administrators and the system. `file` needs READ_CONTROL. */
bool kiln_handle_is_private(HANDLE file);

/* As CreateDirectoryW, for this user alone. */
bool kiln_create_private_directory(const wchar_t *path);
