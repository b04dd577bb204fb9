#include "compiler/clang_release.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/includes.h"
#include "compiler/jobs/job.h"
#include "os/file.h"
#include "os/path.h"

#define BASE_HEADER "/include/opencl-c-base.h"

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

static bool has_base_header(const char *resource_folder)
{
    char *header = kiln_format("%s" BASE_HEADER, resource_folder);
    struct kiln_file_info info;
    bool present = header && kiln_file_inspect(header, &info) == 0;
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
        if ((named_major && major != named_major) || !has_base_header(folder))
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

bool kiln_clang_release_by_asking(struct kiln_clang *clang, struct kiln_reason *reason)
{
    static const char *const outputs[] = {"<version>", "<includes>"};
    static const char *const arguments[] = {
        "-cc1", "-triple",  "amdgcn-amd-amdhsa", "-E", "-P", "-o",        "<version>", "-dependency-file", "<includes>",
        "-MT",  "question", "-sys-header-deps",  "-x", "c",  "<question>"};
    struct kiln_job_step step = {.tool = KILN_TOOL_CLANG};
    for (size_t i = 0; i < KILN_COUNT(arguments); i++)
        kiln_strings_add(&step.arguments, arguments[i]);
    struct kiln_job job = {
        .inputs = &(struct kiln_job_input){"<question>", kiln_span_of("#if __has_include(<opencl-c-base.h>)\n"
                                                                      "__clang_major__\n#endif\n")},
        .input_count = 1,
        .steps = &step,
        .step_count = 1,
        .outputs = outputs,
        .output_count = KILN_COUNT(outputs),
        .programs[KILN_TOOL_CLANG] = clang->path,
        .limits = {.seconds = 20, .log_size = 1 << 16},
    };
    struct kiln_job_result result = {.end = KILN_JOB_OUT_OF_MEMORY};
    if (!step.arguments.failed)
        kiln_job_run(&job, &result);

    struct kiln_strings files = {0};
    kiln_includes_parse(kiln_text_string(&result.outputs[1]), &files);
    const char *header = files.count ? files.items[files.count - 1] : "";
    clang->major = leading_number(kiln_text_string(&result.outputs[0]));
    if (clang->major && kiln_ends_with(header, "opencl-c-base.h") && strlen(header) > strlen(BASE_HEADER))
        clang->resource_folder = kiln_format("%.*s", (int)(strlen(header) - strlen(BASE_HEADER)), header);
    else
        kiln_refuse(reason, "it does not answer as a clang with OpenCL's headers does%s%.*s",
                    result.log.size ? ": " : "", (int)strcspn(kiln_text_string(&result.log), "\n"),
                    kiln_text_string(&result.log));
    kiln_strings_finish(&files);
    kiln_job_result_finish(&result);
    kiln_strings_finish(&step.arguments);
    return clang->resource_folder;
}
