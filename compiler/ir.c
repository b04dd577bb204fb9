#include "compiler/ir.h"

#include <stdlib.h>
#include <string.h>

#define C99_INLINE "define available_externally"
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

/* The name in a line that declares or defines a function, for the caller to free. */
static char *function_name(const char *line)
{
    const char *name = line + strcspn(line, "@\n");
    return kiln_format("%.*s", (int)strcspn(name, "(\n"), name);
}

static bool defines_for_others(const char *line)
{
    return kiln_starts_with(line, "define ") && !kiln_starts_with(line, "define internal ") &&
           !kiln_starts_with(line, "define weak") && !kiln_starts_with(line, "define linkonce") &&
           !kiln_starts_with(line, C99_INLINE);
}

static bool declares(const char *line)
{
    return kiln_starts_with(line, "declare ");
}

static void list_functions(const char *module, bool (*is_wanted)(const char *line), struct kiln_strings *names)
{
    for (const char *line = module; (line = strstr(line, "\nde"));) {
        if (is_wanted(++line))
            kiln_strings_adopt(names, function_name(line));
    }
    kiln_strings_make_set(names);
}

bool kiln_ir_lacks_inline_bodies(const char *module, const char *gnu_module, struct kiln_strings *inline_only)
{
    struct kiln_strings declared = {0}, defined = {0}, gnu_defined = {0};
    list_functions(module, declares, &declared);
    list_functions(module, defines_for_others, &defined);
    list_functions(gnu_module, defines_for_others, &gnu_defined);

    bool lacks = false;
    for (size_t i = 0; i < gnu_defined.count; i++) {
        if (!kiln_set_contains(&defined, gnu_defined.items[i]))
            kiln_strings_add(inline_only, gnu_defined.items[i]);
        lacks |= kiln_set_contains(&declared, gnu_defined.items[i]);
    }
    inline_only->failed |= declared.failed || defined.failed || gnu_defined.failed;
    kiln_strings_finish(&declared);
    kiln_strings_finish(&defined);
    kiln_strings_finish(&gnu_defined);
    return lacks;
}

static bool defines_one_of(const char *line, const struct kiln_strings *names)
{
    char *name = names->count && defines_for_others(line) ? function_name(line) : NULL;
    bool found = name && kiln_set_contains(names, name);
    free(name);
    return found;
}

/* From LLVM 21 on each kernel has a callable copy, which should go once it has been inlined. */
static bool defines_copy_of_kernel(const char *line)
{
    return kiln_starts_with(line, "define protected ") && strstr(line, " @__clang_ocl_kern_imp_");
}

static void copy_line(const char *line, bool is_inline_only, struct kiln_ir_facts *facts, struct kiln_text *out)
{
    facts->has_kernels |= kiln_starts_with(line, "define ") && strstr(line, " amdgpu_kernel ");
    facts->calls_printf |= declares(line) && strstr(line, " @printf(");

    const char *call_end = kiln_starts_with(line, "  ") && strstr(line, " call ") ? strrchr(line, ')') : NULL;
    if (call_end && kiln_starts_with(line, "  call amdgpu_kernel ")) {
        /* Before LLVM 21, the back end aborts on a call to a kernel that is still there. */
        splice(out, line, call_end + 1, 0, " alwaysinline");
    } else if (call_end && strstr(line, " @printf(")) {
        /* Or -fno-builtin would keep the call from being lowered. */
        splice(out, line, call_end + 1, 0, " builtin");
    } else if (kiln_starts_with(line, C99_INLINE)) {
        /* C99 gives a plain `inline` function no body to call. Keep one copy, which a real definition overrides. */
        splice(out, line, line, strlen(C99_INLINE), "define linkonce_odr");
    } else if (is_inline_only || defines_copy_of_kernel(line)) {
        splice(out, line, line, strlen("define"), "define linkonce_odr");
    } else if (kiln_starts_with(line, "source_filename = ")) {
        kiln_text_add(out, "source_filename = \"source\"");
    } else {
        kiln_text_add(out, line);
    }
    kiln_text_add(out, "\n");
}

struct kiln_ir_facts kiln_ir_mend(const char *module, const struct kiln_ir_mending *mending, struct kiln_text *mended)
{
    struct kiln_ir_facts facts = {0};
    struct kiln_text line = {0}, renamed = {0};
    for (const char *at = module; *(at += strspn(at, "\r\n")); at += line.size) {
        line.size = 0;
        kiln_text_append(&line, at, strcspn(at, "\r\n"));
        if (line.failed)
            break;
        renamed.size = 0;
        bool names_functions = mending->older_mangling && !strchr("@!", *line.data);
        if (names_functions)
            rename_functions(line.data, &renamed);
        copy_line(names_functions ? kiln_text_string(&renamed) : line.data,
                  defines_one_of(line.data, &mending->inline_only), &facts, mended);
    }
    mended->failed |= line.failed || renamed.failed || mending->inline_only.failed;
    kiln_text_finish(&renamed);
    kiln_text_finish(&line);
    return facts;
}
