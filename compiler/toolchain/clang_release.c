#include "compiler/toolchain/clang_release.h"

#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/jobs/job.h"
#include "compiler/record.h"
#include "os/file.h"
#include "os/path.h"

#define BASE_HEADER "/include/opencl-c-base.h"
#define VERSION_INTRODUCTION "clang version "
enum { PATIENCE_SECONDS = 20 };

struct listing {
    const char *parent;
    struct kiln_strings *folders;
};

static unsigned leading_number(const char *text)
{
    return (unsigned)strtoul(text, NULL, 10);
}

static void add_release(void *context, const char *name)
{
    const struct listing *listing = context;
    if (leading_number(name))
        kiln_strings_adopt(listing->folders, kiln_path_join(listing->parent, name));
}

void kiln_clang_resource_folders(const char *root, struct kiln_strings *folders)
{
    static const char *const parents[] = {"lib/clang", "lib64/clang"};
    for (size_t i = 0; i < KILN_COUNT(parents); i++) {
        char *parent = kiln_path_join(root, parents[i]);
        if (parent)
            kiln_folder_list(parent, add_release, &(struct listing){parent, folders});
        free(parent);
    }
}

bool kiln_is_program(const char *path)
{
    struct kiln_file_info info;
    return path && kiln_file_inspect(path, &info) == 0 && info.kind == KILN_FILE_REGULAR && info.executable;
}

void kiln_clang_put_headers_stamp(struct kiln_text *record, const char *resource_folder)
{
    char *header = kiln_format("%s" BASE_HEADER, resource_folder);
    kiln_record_put_stamp(record, header);
    record->failed |= !header;
    free(header);
}

static bool has_headers(const char *resource_folder)
{
    char *header = kiln_format("%s" BASE_HEADER, resource_folder);
    bool present = kiln_file_exists(header);
    free(header);
    return present;
}

/* The one folder that can be meant, given the version in the program's name if it has one. */
static const char *pick_release(const struct kiln_strings *folders, unsigned named_major)
{
    const char *picked = NULL;
    for (size_t i = 0; i < folders->count; i++) {
        const char *folder = folders->items[i];
        unsigned major = leading_number(kiln_path_name(folder));
        if ((named_major && major != named_major) || !has_headers(folder))
            continue;
        if (picked && major != leading_number(kiln_path_name(picked)))
            return NULL;
        picked = folder;
    }
    return picked;
}

bool kiln_clang_release_from_files(struct kiln_clang *clang)
{
    char *program = kiln_path_resolve(clang->path);
    char *bin = program && kiln_starts_with(kiln_path_name(program), "clang") ? kiln_path_parent(program) : NULL;
    char *root = bin ? kiln_path_parent(bin) : NULL;
    struct kiln_strings folders = {0};
    if (root) {
        kiln_clang_resource_folders(root, &folders);
        const char *dash = strrchr(kiln_path_name(program), '-');
        const char *picked = pick_release(&folders, dash ? leading_number(dash + 1) : 0);
        clang->major = picked ? leading_number(kiln_path_name(picked)) : 0;
        clang->resource_folder = picked ? kiln_format("%s", picked) : NULL;
    }
    kiln_strings_finish(&folders);
    free(root);
    free(bin);
    free(program);
    return clang->resource_folder;
}

/* A script may print lines of its own among clang's. */
static bool read_answer(const char *printed, struct kiln_clang *clang)
{
    const char *version = strstr(printed, VERSION_INTRODUCTION);
    clang->major = version ? leading_number(version + strlen(VERSION_INTRODUCTION)) : 0;
    struct kiln_span line;
    while (clang->major && !clang->resource_folder && kiln_next_item(&printed, "\n", &line)) {
        char *folder = kiln_span_copy(line);
        if (folder && has_headers(folder))
            clang->resource_folder = folder;
        else
            free(folder);
    }
    return clang->resource_folder;
}

enum kiln_clang_answer kiln_clang_release_by_asking(struct kiln_clang *clang, struct kiln_reason *reason)
{
    struct kiln_job_step steps[] = {{.tool = KILN_TOOL_CLANG}, {.tool = KILN_TOOL_CLANG}};
    kiln_strings_add(&steps[0].arguments, "--version");
    kiln_strings_add(&steps[1].arguments, "-print-resource-dir");
    uint64_t allowed = kiln_setting_value(KILN_SETTING_BUILD_TIMEOUT);
    struct kiln_job job = {
        .steps = steps,
        .step_count = KILN_COUNT(steps),
        .programs[KILN_TOOL_CLANG] = clang->path,
        .limits = {.seconds = allowed ? KILN_MIN(allowed, PATIENCE_SECONDS) : PATIENCE_SECONDS, .log_size = 1 << 16},
    };
    struct kiln_job_result result = {.end = KILN_JOB_OUT_OF_MEMORY};
    if (!steps[0].arguments.failed && !steps[1].arguments.failed)
        kiln_job_run(&job, &result);

    const char *printed = kiln_text_string(&result.log);
    enum kiln_clang_answer answer = KILN_CLANG_ANSWERED;
    if (result.end != KILN_JOB_SUCCEEDED || !read_answer(printed, clang)) {
        kiln_refuse(reason, "it does not answer as a clang with OpenCL's headers does%s%.*s", *printed ? ": " : "",
                    (int)strcspn(printed, "\n"), printed);
        bool by_accident = result.end == KILN_JOB_CRASHED || result.end == KILN_JOB_NOT_STARTED;
        answer = by_accident ? KILN_CLANG_WAS_INTERRUPTED : KILN_CLANG_IS_NONE;
    }
    kiln_job_result_finish(&result);
    for (size_t i = 0; i < KILN_COUNT(steps); i++)
        kiln_strings_finish(&steps[i].arguments);
    return answer;
}
