#include "runtime/api/query.h"

#include <string.h>

#include "runtime/error.h"

cl_int kiln_reply_size(struct kiln_query query, size_t size)
{
    if (query.value && query.capacity < size)
        return kiln_fail(CL_INVALID_VALUE, "the answer needs %zu bytes, and has room for %zu", size, query.capacity);
    if (query.out_size)
        *query.out_size = size;
    return CL_SUCCESS;
}

cl_int kiln_reply(struct kiln_query query, const void *answer, size_t size)
{
    cl_int code = kiln_reply_size(query, size);
    if (!code && query.value && size)
        memcpy(query.value, answer, size);
    return code;
}

cl_int kiln_reply_text(struct kiln_query query, struct kiln_text *text)
{
    cl_int code = text->failed ? kiln_fail_memory() : kiln_reply_string(query, kiln_text_string(text));
    kiln_text_finish(text);
    return code;
}

cl_int kiln_reply_string(struct kiln_query query, const char *string)
{
    return kiln_reply(query, string, strlen(string) + 1);
}

cl_int kiln_reply_unknown(cl_uint name)
{
    return kiln_fail(CL_INVALID_VALUE, "0x%04X is no query of this kind of object", name);
}
