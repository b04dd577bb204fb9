/* The last three arguments of every clGet*Info, and the one size check that they share. */
#pragma once

#include <CL/cl.h>
#include <stddef.h>

#include "base/text.h"

struct kiln_query {
    size_t capacity;
    void *value;
    size_t *out_size;
};

cl_int kiln_reply(struct kiln_query query, const void *answer, size_t size);
cl_int kiln_reply_string(struct kiln_query query, const char *string);
/* Replies with a string that was put together for the purpose, and finishes it. */
cl_int kiln_reply_text(struct kiln_query query, struct kiln_text *text);
/* All of kiln_reply but the copying, for a caller that writes the value itself. */
cl_int kiln_reply_size(struct kiln_query query, size_t size);
/* CL_INVALID_VALUE, for the `default` of a query's switch. */
cl_int kiln_reply_unknown(cl_uint name);

#define KILN_REPLY(query, type, value) kiln_reply((query), &(type){(value)}, sizeof(type))
#define KILN_REPLY_ARRAY(query, type, ...) kiln_reply((query), (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
