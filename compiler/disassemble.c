#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/compiler.h"
#include "compiler/toolchain/search.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"

#define OBJECT_NAME "object.co"

/* Disassembly needs no device libraries, so any compiler will do as a guide to the release. */
static char *find_objdump(const struct kiln_target *target, unsigned *out_major)
{
    const struct kiln_survey *survey = kiln_toolchain_survey();
    struct kiln_toolchain toolchain = {0};
    struct kiln_text why_not = {0};
    struct kiln_clang none = {.path = "", .major = 19};
    const struct kiln_clang *clang = kiln_toolchain_choose(target, &toolchain, &why_not) ? toolchain.clang : &none;
    kiln_text_finish(&why_not);
    *out_major = clang->major;
    return survey ? kiln_find_llvm_program(survey, clang, "llvm-objdump") : NULL;
}

static bool run_objdump(const char *objdump, const char *folder, struct kiln_text *listing, struct kiln_reason *reason)
{
    struct kiln_process process = {.argv = (const char *const[]){objdump, "-d", OBJECT_NAME, NULL}, .folder = folder};
    struct kiln_process_result result;
    int error = kiln_process_run(&process, &result);
    if (error)
        return kiln_refuse(reason, "cannot run %s: %s", objdump, strerror(error));
    const char *section = strstr(result.output, "Disassembly of section");
    bool done = result.exit_code == 0 || kiln_refuse(reason, "%s failed, and may be older than this GPU: %.*s", objdump,
                                                     (int)strcspn(result.errors, "\n"), result.errors);
    if (done && section)
        kiln_text_add(listing, section);
    kiln_process_result_finish(&result);
    return done;
}

bool kiln_disassemble(struct kiln_span code_object, const struct kiln_target *target, struct kiln_text *listing,
                      struct kiln_reason *reason)
{
    unsigned major;
    char *objdump = find_objdump(target, &major), *folder = NULL, *path = NULL;
    if (!objdump)
        return kiln_refuse(reason, "disassembly needs llvm-objdump (on Debian: apt install llvm-%u)", major);

    int error = kiln_folder_create_temporary("kiln-", &folder);
    if (!error) {
        path = kiln_path_join(folder, OBJECT_NAME);
        error = path ? kiln_file_write(path, code_object.data, code_object.size) : ENOMEM;
    }
    bool done = error ? kiln_refuse(reason, "cannot write a temporary file: %s", strerror(error))
                      : run_objdump(objdump, folder, listing, reason);
    if (folder)
        kiln_folder_remove(folder);
    free(path);
    free(folder);
    free(objdump);
    return done;
}
