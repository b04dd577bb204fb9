/* A run of steps as a list of nodes, each of which is one instruction of the host's on 16 lanes. */
#pragma once

#include "base/text.h"
#include "emulator/wave.h"

enum kiln_primitive {
#define PRIMITIVE(name, ...) KILN_DO_##name,
#include "emulator/fuse/primitives.def"
#undef PRIMITIVE
};

struct kiln_node_place {
    enum {
        KILN_NOWHERE,
        KILN_IN_ROW,
        KILN_IN_MASK, /* a lane's bit of it stands for a word of ones or zeros */
        KILN_IN_SGPR, /* this and the next are only read */
        KILN_IN_CODE, /* `number` is the constant itself */
    } kind;
    uint32_t number;
};

struct kiln_node {
    enum kiln_primitive primitive;
    uint8_t immediate;
    struct kiln_node_place result, sources[3];
};

enum { KILN_MAX_NODES = 2048, KILN_SGPR_PLACES = KILN_SGPR_COUNT + KILN_TEMPORARY_SGPRS };

struct kiln_run {
    unsigned wave_size;
    size_t count;
    bool keeps_temporary[KILN_TEMPORARY_ROWS]; /* for the steps that follow */
    /* The host code goes over a wave several times, so an SGPR may have only one use in a run. */
    struct kiln_sgpr_use {
        enum { KILN_UNUSED, KILN_AS_NUMBER, KILN_AS_MASK, KILN_AS_REST_OF_MASK } kind;
        bool is_set; /* to `value`, which is stored at the end */
        uint32_t value;
    } sgprs[KILN_SGPR_PLACES];
    struct kiln_node nodes[KILN_MAX_NODES];
};

/* Takes as many of the steps as it can, and gives that count. */
size_t kiln_run_of_steps(const struct kiln_step *steps, size_t count, unsigned wave_size, struct kiln_run *out_run);

/* Appends a kiln_step_function, and gives the offset at which it is entered. */
size_t kiln_run_to_x86(const struct kiln_run *run, struct kiln_text *code);
