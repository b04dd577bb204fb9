/* Build options, from the string that a program passes to what they mean. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler/compiler.h"

#define KILN_MAX_OPTIONS_SIZE ((size_t)1 << 20)

/* Compiled objects store these values, so they never change. */
enum kiln_code_flag {
    KILN_CODE_DENORMS_ARE_ZERO = 1 << 0,
    KILN_CODE_MAD = 1 << 1,
    KILN_CODE_NO_SIGNED_ZEROS = 1 << 2,
    KILN_CODE_UNSAFE_MATH = 1 << 3,
    KILN_CODE_FINITE_MATH = 1 << 4,
    KILN_CODE_FAST_RELAXED_MATH = 1 << 5,
    KILN_CODE_EXACT_DIVIDE_SQRT = 1 << 6,
    KILN_CODE_UNIFORM_GROUPS = 1 << 7,
    KILN_CODE_WAVE64 = 1 << 8,
    KILN_CODE_CU_MODE = 1 << 9,
    KILN_CODE_DEBUG = 1 << 10,
    KILN_CODE_CXX = 1 << 11, /* the language is the C++ for OpenCL that builds on that version of OpenCL C */
};

/* The options that still matter once the source has been read. */
struct kiln_code_settings {
    uint32_t language;       /* 120 for OpenCL C 1.2 */
    uint32_t level;          /* the character after -O */
    uint32_t object_version; /* 0 until an option or the target decides */
    uint32_t flags;
};

struct kiln_options {
    struct kiln_code_settings code;
    enum kiln_mode sramecc, xnack;
    struct kiln_strings words;           /* as they were given, with those of AMD's variables */
    struct kiln_strings include_folders; /* of every kind */
    struct kiln_strings front_end;       /* cc1 arguments for the step that reads the source */
    struct kiln_strings back_end;        /* for the step that makes instructions */
    struct kiln_strings for_clang;       /* those of -Xclang */
    struct kiln_strings for_driver;      /* those of -Wf that only clang's driver knows; see driver.h */
    struct kiln_strings driver_adds, driver_drops;
    char *temps_prefix;     /* NULL without -save-temps */
    bool has_raw_arguments; /* some go to clang or LLVM unread, so what the build depends on is unknown */
    bool has_system_folders, skips_cache, stays_whole;
    bool create_library, enable_link_options;
};

/* Reads `line`, which may be NULL, and then AMD's variables. Whatever the result, finish `out_options`. */
enum kiln_build_status kiln_options_parse(enum kiln_build_action action, const char *line,
                                          struct kiln_options *out_options, struct kiln_text *log);
/* Fits the options to a GPU, and gives `id` the modes that they ask for. */
bool kiln_options_settle(struct kiln_options *options, struct kiln_target_id *id, struct kiln_text *log);
/* Adds the words to a record, but not the folders that are searched, which differ from machine to machine. */
void kiln_options_put_without_folders(const struct kiln_options *options, struct kiln_text *record);
void kiln_options_finish(struct kiln_options *options);
