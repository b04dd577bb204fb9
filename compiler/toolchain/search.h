/* The walk over the disk that fills a survey. */
#pragma once

#include "base/settings.h"
#include "compiler/toolchain/toolchain.h"

/* False, with nothing to free, when memory runs out. */
bool kiln_survey_make(struct kiln_survey *out_survey);

/* One of LLVM's programs, such as "ld.lld", preferably of the same release as `clang`. NULL if there is none. */
char *kiln_find_llvm_program(const struct kiln_survey *survey, const struct kiln_clang *clang, const char *name);

/* The rest is what the two halves of the walk share. */

struct kiln_search {
    struct kiln_survey *survey;
    struct kiln_strings seen; /* resolved paths, so that what has several names is found once */
    struct kiln_strings system_roots;
    bool is_named;       /* whether the user named the place in hand */
    bool is_last_resort; /* whether a compiler may be run although nobody named it */
    bool failed;
};

extern const char *const kiln_program_folders[3];

/* The first `named_roots` of `roots` are the user's. Compilers come first, as libraries may lie with them. */
void kiln_search_clangs(struct kiln_search *search, const struct kiln_strings *roots, size_t named_roots);
void kiln_search_libs(struct kiln_search *search, const struct kiln_strings *roots, size_t named_roots);
void kiln_clang_finish(struct kiln_clang *clang);

/* Whether something is at `path` that the search has not met under any name. */
bool kiln_search_is_new(struct kiln_search *search, const char *path);
/* Stays right after the host changes directory, and keeps the last name, by which a program may decide what it is. */
char *kiln_search_absolute(const char *path);
/* Takes ownership of `item`, and lists it unless it is there. */
void kiln_search_add_once(struct kiln_strings *list, char *item);
/* A copy of the setting without the spaces that a settings file may leave around it; NULL if it is unset. */
char *kiln_search_setting(struct kiln_search *search, enum kiln_setting setting);
