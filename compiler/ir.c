#include "compiler/ir.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

/* The length of the next part of an Itanium-mangled name that has `left` characters to go. */
static size_t mangled_part(const char *at, size_t left)
{
    size_t digits = strspn(at, DIGITS);
    if (digits)
        return digits + KILN_MIN(strtoul(at, NULL, 10), left - digits);
    if (*at == 'S' || kiln_starts_with(at, "Dv"))
        return KILN_MIN(strcspn(at, "_") + 1, left);
    return 1;
}

/* Gives each generic pointer in the name its address space back. The numbering of substitutions stays as it is. */
static const char *rename_function(const char *at, struct kiln_text *out)
{
    const char *end = at + strspn(at, NAME_CHARACTERS);
    for (size_t size; at < end; at += size) {
        size = mangled_part(at, (size_t)(end - at));
        kiln_text_append(out, at, size);
        if (*at == 'P' && !kiln_starts_with(at + 1, "U3AS"))
            kiln_text_add(out, "U3AS0");
    }
    return end;
}

static void rename_functions(const char *line, struct kiln_text *out)
{
    for (const char *name; (name = strstr(line, "@_Z")); line = rename_function(name + 1, out))
        kiln_text_append(out, line, (size_t)(name + 1 - line));
    kiln_text_add(out, line);
}

/* Copies `line` with `addition` in place of the `size` characters at `at`. */
static void splice(struct kiln_text *out, const char *line, const char *at, size_t size, const char *addition)
{
    kiln_text_append(out, line, (size_t)(at - line));
    kiln_text_add(out, addition);
    kiln_text_add(out, at + size);
}

static void copy_line(const char *line, struct kiln_ir_facts *facts, struct kiln_text *out)
{
    static const char inline_only[] = "define available_externally";
    facts->has_kernels |= kiln_starts_with(line, "define ") && strstr(line, " amdgpu_kernel ");
    facts->calls_printf |= kiln_starts_with(line, "declare ") && strstr(line, " @printf(");

    const char *call_end = kiln_starts_with(line, "  call amdgpu_kernel ") ? strrchr(line, ')') : NULL;
    if (call_end) {
        /* Before LLVM 21, the back end aborts on a call to a kernel that is still there. */
        splice(out, line, call_end + 1, 0, " alwaysinline");
    } else if (kiln_starts_with(line, inline_only)) {
        /* C99 gives a plain `inline` function no body to call. Keep one copy, which a real definition overrides. */
        splice(out, line, line, strlen(inline_only), "define linkonce_odr");
    } else if (kiln_starts_with(line, "define protected ") && strstr(line, " @__clang_ocl_kern_imp_")) {
        /* From LLVM 21 on each kernel has a callable copy, which should go once it has been inlined. */
        splice(out, line, line, strlen("define"), "define linkonce_odr");
    } else if (kiln_starts_with(line, "source_filename = ")) {
        kiln_text_add(out, "source_filename = \"source\"");
    } else {
        kiln_text_add(out, line);
    }
    kiln_text_add(out, "\n");
}

struct kiln_ir_facts kiln_ir_mend(const char *module, bool older_mangling, struct kiln_text *mended)
{
    struct kiln_ir_facts facts = {0};
    struct kiln_text line = {0}, renamed = {0};
    for (const char *at = module; *(at += strspn(at, "\r\n")); at += line.size) {
        line.size = 0;
        kiln_text_append(&line, at, strcspn(at, "\r\n"));
        if (line.failed)
            break;
        renamed.size = 0;
        bool names_functions = older_mangling && !strchr("@!", *line.data);
        if (names_functions)
            rename_functions(line.data, &renamed);
        copy_line(names_functions ? kiln_text_string(&renamed) : line.data, &facts, mended);
    }
    mended->failed |= line.failed || renamed.failed;
    kiln_text_finish(&renamed);
    kiln_text_finish(&line);
    return facts;
}
