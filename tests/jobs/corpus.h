/* Real programs, from Debian's piglit and hashcat-data, with the options that their own hosts build them with. */
#pragma once

#include "base/strings.h"
#include "compiler/toolchain/toolchain.h"

struct corpus_program {
    char *path;
    struct kiln_text source;
    struct kiln_strings options;
    bool is_hashcat;
};

struct corpus {
    struct corpus_program *programs;
    size_t count;
};

/* Each returns false if the package is not installed. */
bool corpus_add_piglit(struct corpus *corpus);
bool corpus_add_hashcat(struct corpus *corpus);
/* Kiln's own program of 56 kernels. Unless `edited` is 0, that kernel is changed. */
bool corpus_add_darkroom(struct corpus *corpus, unsigned edited);
void corpus_finish(struct corpus *corpus);

/* The options as one string, for the caller to free. */
char *corpus_option_string(const struct corpus_program *program);

/* The command with which the clang driver of this toolchain builds the program into `output`. */
void corpus_driver_command(const struct corpus_program *program, const char *target,
                           const struct kiln_toolchain *toolchain, const char *output, struct kiln_strings *out_argv);
