#include "icd/icd_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"

/* With a byte order mark or without one, UTF-16 would otherwise pass for a name of a letter or two. */
static bool is_utf16(struct kiln_span content)
{
    const unsigned char *bytes = content.data;
    return content.size >= 2 && (bytes[0] >= 0xfe || !bytes[0] != !bytes[1]);
}

bool kiln_icd_file_parse(struct kiln_span content, struct kiln_span *out_library, struct kiln_reason *reason)
{
    if (is_utf16(content))
        return kiln_refuse(reason, "the file is UTF-16; save it as UTF-8");
    content = kiln_span_skip_bom(content);
    const char *text = content.data;
    for (size_t start = 0, end = 0; start < content.size; start = ++end) {
        while (end < content.size && text[end] != '\n' && text[end] != '\r' && text[end] != '\0')
            end++;
        *out_library = kiln_span_trim((struct kiln_span){text + start, end - start});
        if (out_library->size && *(const char *)out_library->data != '#')
            return true;
    }
    return kiln_refuse(reason, "the file names no library");
}

static const char *describe_read_error(int error)
{
    switch (error) {
    case ENOENT:
        return "the file is missing, or is a link to nothing";
    case EISDIR:
        return "it is a folder, not a file";
    case EINVAL:
        return "it is a pipe or a device, not a file";
    case EFBIG:
        return "the file is over 64 KiB, and should hold one line";
    default:
        return strerror(error);
    }
}

char *kiln_icd_file_read(const char *path, struct kiln_reason *reason)
{
    char *content;
    size_t size;
    int error = kiln_file_read(path, KILN_ICD_FILE_LIMIT, &content, &size);
    if (error) {
        kiln_refuse(reason, "%s", describe_read_error(error));
        return NULL;
    }
    struct kiln_span library = {0};
    if (!kiln_icd_file_parse((struct kiln_span){content, size}, &library, reason)) {
        free(content);
        return NULL;
    }
    memmove(content, library.data, library.size);
    content[library.size] = '\0';
    return content;
}
