/* Where a value that was never set came from. There is one record for each story, which lasts until the end. */
#pragma once

#include "sanitizer/detector.h"

enum kiln_origin_kind {
    KILN_FROM_REGISTER,
    KILN_FROM_VARIABLE, /* see amdgpu/clues.h */
    KILN_FROM_PRIVATE,
    KILN_FROM_LOCAL,
    KILN_FROM_BUFFER,
    KILN_LEFT_IN_BUFFER, /* by a store, so that it may outlive its program */
};

struct kiln_origin {
    enum kiln_origin_kind kind;
    uint64_t pc;                               /* of the clue, load or store; 0 for a register */
    const struct kiln_argument_info *argument; /* the buffer. Only a launch of its kernel may look inside. */
    /* For a value left in a buffer, where it first came from. For one read from a buffer, any store that left it. */
    const struct kiln_origin *earlier;
    bool is_computed; /* and not merely copied, as padding is */

    const struct kiln_origin *computed; /* the same with `is_computed` */
    const char *text;                   /* "local memory that nothing had written" */

    /* Only for a value left in a buffer. */
    const char *buffer;
    const struct kiln_spot *stored_at, *read_at; /* the second is NULL for a register */
    bool may_be_padding;
    size_t triple_bytes; /* if the buffer holds vectors of three, their size; the last quarter is then the padding */
};

extern const struct kiln_origin kiln_unset_register;

/* When memory runs out, these give a vaguer origin; or for a store, NULL. */
const struct kiln_origin *kiln_origin_of_variable(const struct kiln_step *clue);
/* `found` is what the memory held: NULL if it is fresh. */
const struct kiln_origin *kiln_origin_of_load(const struct kiln_lane_access *access,
                                              const struct kiln_argument_info *argument,
                                              const struct kiln_origin *found);
const struct kiln_origin *kiln_origin_of_store(const struct kiln_wave *wave, const struct kiln_lane_access *access,
                                               const struct kiln_argument_info *argument,
                                               const struct kiln_origin *value);
void kiln_origins_free(void);

enum kiln_misuse { KILN_DECIDES_BRANCH, KILN_DECIDES_ADDRESS };
void kiln_origin_report(const struct kiln_origin *origin, const struct kiln_wave *wave, const struct kiln_step *step,
                        unsigned lane, enum kiln_misuse misuse);
/* The host has been given what a store left at that offset of its buffer. */
void kiln_origin_report_result(const struct kiln_origin *origin, size_t offset);
