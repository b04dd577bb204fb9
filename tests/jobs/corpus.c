#include "tests/jobs/corpus.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/compiler.h"
#include "compiler/workarounds/workarounds.h"
#include "os/file.h"
#include "os/path.h"

static void add_words(struct kiln_strings *list, const char *words)
{
    for (struct kiln_span word; kiln_next_item(&words, " ", &word);)
        kiln_strings_add_span(list, word);
}

/* Takes ownership of `path`. NULL if it cannot be read. */
static struct corpus_program *add_program(struct corpus *corpus, char *path)
{
    struct corpus_program *programs = realloc(corpus->programs, (corpus->count + 1) * sizeof *programs);
    if (!programs)
        abort();
    corpus->programs = programs;
    struct corpus_program *program = &programs[corpus->count];
    *program = (struct corpus_program){.path = path};
    if (kiln_file_read(path, KILN_LARGEST_SOURCE, &program->source.data, &program->source.size) != 0) {
        free(path);
        return NULL;
    }
    corpus->count++;
    return program;
}

static void finish_program(struct corpus_program *program)
{
    free(program->path);
    kiln_text_finish(&program->source);
    kiln_strings_finish(&program->options);
}

/* The value of a `key: value # comment` line in a piglit program's header, for the caller to free. */
static char *piglit_setting(const struct corpus_program *program, const char *key)
{
    char *line_start = kiln_format("\n%s:", key);
    const char *found = strstr(program->source.data, line_start);
    const char *value = found ? found + strlen(line_start) : "";
    free(line_start);
    struct kiln_span span = kiln_span_trim((struct kiln_span){value, strcspn(value, "#\n")});
    return strndup(span.data, span.size);
}

static bool piglit_setting_is(const struct corpus_program *program, const char *key, const char *expected)
{
    char *value = piglit_setting(program, key);
    bool equal = strcmp(value, expected) == 0;
    free(value);
    return equal;
}

/* Debian leaves out the header that this one includes. */
static bool is_incomplete(const struct corpus_program *program)
{
    return kiln_ends_with(program->path, "/include-directories.cl");
}

struct walk {
    struct corpus *corpus;
    const char *folder;
};

static void visit_piglit(void *context, const char *name)
{
    const struct walk *walk = context;
    char *path = kiln_path_join(walk->folder, name);
    if (!kiln_ends_with(name, ".cl")) {
        kiln_folder_list(path, visit_piglit, &(struct walk){walk->corpus, path});
        free(path);
        return;
    }

    struct corpus_program *program = add_program(walk->corpus, path);
    if (!program)
        return;
    if (piglit_setting_is(program, "expect_build_fail", "true") || is_incomplete(program)) {
        finish_program(program);
        walk->corpus->count--;
        return;
    }
    char *options = piglit_setting(program, "build_options");
    add_words(&program->options, options);
    free(options);
    if (piglit_setting_is(program, "clc_version_min", "20"))
        kiln_strings_add(&program->options, "-cl-std=CL2.0");
}

bool corpus_add_piglit(struct corpus *corpus)
{
    static const char *const folders[] = {CORPUS_PIGLIT "/tests/cl/program", CORPUS_PIGLIT "/generated_tests/cl"};
    for (size_t i = 0; i < KILN_COUNT(folders); i++)
        if (kiln_folder_list(folders[i], visit_piglit, &(struct walk){corpus, folders[i]}) != 0)
            return false;
    return true;
}

/* What hashcat passes for an AMD GPU. Of its inline assembly, only what all generations spell alike is on. */
static const char hashcat_defines[] =
    "-DKERNEL_STATIC -DXM2S(x)=#x -DM2S(x)=XM2S(x) -DLOCAL_MEM_TYPE=1 -DVENDOR_ID=1 -DCUDA_ARCH=0 -DHAS_ADD=0 "
    "-DHAS_ADDC=0 -DHAS_SUB=0 -DHAS_SUBC=0 -DHAS_VADD=0 -DHAS_VADDC=0 -DHAS_VADD_CO=0 -DHAS_VADDC_CO=0 -DHAS_VSUB=0 "
    "-DHAS_VSUBB=0 -DHAS_VSUB_CO=0 -DHAS_VSUBB_CO=0 -DHAS_VPERM=1 -DHAS_VADD3=1 -DHAS_VBFE=1 -DHAS_BFE=0 -DHAS_LOP3=0 "
    "-DHAS_MOV64=0 -DHAS_PRMT=0 -DVECT_SIZE=1 -DDEVICE_TYPE=4 -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 "
    "-DDGST_ELEM=4 -DATTACK_EXEC=11 -w";

bool corpus_add_hashcat(struct corpus *corpus)
{
    static const struct {
        unsigned hash_mode, attack;
    } kernels[] = {
        {0, 3},    {0, 1},    {10, 3},    {20, 3},    {100, 3},   {110, 3},   {200, 3},   {300, 3},
        {900, 3},  {1000, 3}, {1100, 3},  {1300, 3},  {1400, 3},  {1700, 3},  {2400, 3},  {2610, 3},
        {5100, 3}, {6000, 3}, {10100, 3}, {11500, 3}, {17400, 3}, {18700, 3}, {25700, 3}, {27900, 3},
    };
    for (size_t i = 0; i < KILN_COUNT(kernels); i++) {
        unsigned mode = kernels[i].hash_mode, attack = kernels[i].attack;
        struct corpus_program *program =
            add_program(corpus, kiln_format(CORPUS_HASHCAT "/m%05u_a%u-optimized.cl", mode, attack));
        if (!program)
            return false;
        program->is_hashcat = true;
        add_words(&program->options, hashcat_defines);
        kiln_strings_add(&program->options, "-DINCLUDE_PATH=" CORPUS_HASHCAT);
        kiln_strings_printf(&program->options, "-DKERN_TYPE=%u", mode);
        kiln_strings_printf(&program->options, "-DATTACK_KERN=%u", attack);
        kiln_strings_printf(&program->options, "-DATTACK_MODE=%u", attack);
    }
    return true;
}

bool corpus_add_darkroom(struct corpus *corpus, unsigned edited)
{
    struct corpus_program *program = add_program(corpus, kiln_format(CORPUS_SOURCE_DIR "/darkroom.cl"));
    if (program)
        kiln_strings_printf(&program->options, "-DEDITED=%u", edited);
    return program;
}

void corpus_finish(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++)
        finish_program(&corpus->programs[i]);
    free(corpus->programs);
    *corpus = (struct corpus){0};
}

char *corpus_option_string(const struct corpus_program *program)
{
    struct kiln_text text = {0};
    for (size_t i = 0; i < program->options.count; i++)
        kiln_options_add_word(&text, program->options.items[i]);
    return kiln_text_take(&text);
}

void corpus_driver_command(const struct corpus_program *program, const char *target,
                           const struct kiln_toolchain *toolchain, const char *output, struct kiln_strings *out_argv)
{
    kiln_strings_add(out_argv, toolchain->clang->path);
    add_words(out_argv, "-target amdgcn-amd-amdhsa -mcode-object-version=4 -D__IMAGE_SUPPORT__=1 -fgnu89-inline");
    kiln_strings_add(out_argv, "-cl-kernel-arg-info");
    kiln_add_switches(toolchain->clang, out_argv);
    /* The driver lets -O3 overrule -cl-opt-disable, which the specification does not. */
    kiln_strings_add(out_argv, kiln_strings_contain(&program->options, "-cl-opt-disable") ? "-O0" : "-O3");
    kiln_strings_printf(out_argv, "-mcpu=%s", target);
    kiln_strings_printf(out_argv, "--rocm-device-lib-path=%s", toolchain->libs->folder);
    if (program->is_hashcat) {
        kiln_strings_add(out_argv, "-include");
        kiln_strings_add(out_argv, CORPUS_SOURCE_DIR "/media_ops.clh");
    }
    kiln_strings_extend(out_argv, &program->options);
    kiln_strings_add(out_argv, program->path);
    kiln_strings_add(out_argv, "-o");
    kiln_strings_add(out_argv, output);
}
