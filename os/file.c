#include "os/file.h"

bool kiln_file_exists(const char *path)
{
    struct kiln_file_info info;
    return path && kiln_file_inspect(path, &info) == 0;
}

bool kiln_folder_exists(const char *path)
{
    struct kiln_file_info info;
    return path && kiln_file_inspect(path, &info) == 0 && info.kind == KILN_FILE_FOLDER;
}
