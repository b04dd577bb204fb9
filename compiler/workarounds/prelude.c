#include <string.h>

#include "compiler/features.h"
#include "compiler/workarounds/workarounds.h"

extern const char kiln_prelude[]; /* prelude.cl */

/* cl_amd_media_ops and cl_amd_media_ops2. A signature has a letter for the result and for each parameter. */
static const struct media_op {
    const char *name, *signatures;
} media_ops[] = {
    {"amd_bitalign", "uuuu"},
    {"amd_bytealign", "uuuu"},
    {"amd_lerp", "uuuu"},
    {"amd_sad", "uuuu"},
    {"amd_sadhi", "uuuu"},
    {"amd_sad4", "uUUu"},
    {"amd_pack", "uF"},
    {"amd_unpack0", "fu"},
    {"amd_unpack1", "fu"},
    {"amd_unpack2", "fu"},
    {"amd_unpack3", "fu"},
    {"amd_bfe", "uuuu iiuu"},
    {"amd_bfm", "uuu"},
    {"amd_max3", "uuuu iiii ffff"},
    {"amd_median3", "uuuu iiii ffff"},
    {"amd_min3", "uuuu iiii ffff"},
    {"amd_mqsad", "llul"},
    {"amd_qsad", "llul"},
    {"amd_msad", "uuuu"},
    {"amd_sadd", "uuuu"},
    {"amd_sadw", "uuuu"},
};
static const unsigned widths[] = {1, 2, 3, 4, 8, 16};

bool kiln_lacks_media_ops(const struct kiln_clang *clang)
{
    return clang->major < 22;
}

bool kiln_is_media_op(struct kiln_span name)
{
    for (size_t i = 0; i < KILN_COUNT(media_ops); i++)
        if (kiln_ir_is(name, media_ops[i].name))
            return true;
    return false;
}

/* A program's macros may have changed `float` or `uint`, so the types are taken from literals. */
static void declare_types(struct kiln_text *text)
{
    static const char *const literals[] = {"u0u", "i0", "f0.0f", "l0ul"};
    for (size_t i = 0; i < KILN_COUNT(literals); i++) {
        char letter = *literals[i];
        kiln_text_printf(text, "typedef __typeof__(%s) __amd_%c1;\n", literals[i] + 1, letter);
        for (size_t j = 1; j < KILN_COUNT(widths); j++)
            kiln_text_printf(text, "typedef __amd_%c1 __amd_%c%u __attribute__((__ext_vector_type__(%u)));\n", letter,
                             letter, widths[j], widths[j]);
    }
    kiln_text_add(text, "typedef __amd_u4 __amd_U1; typedef __amd_f4 __amd_F1;\n");
}

/* A capital letter is a vector of four, and a function that takes one has no wider forms. */
static void declare(const char *name, struct kiln_span signature, struct kiln_text *text)
{
    const char *letters = signature.data;
    for (size_t i = 0; i < (strchr("UF", letters[1]) ? 1 : KILN_COUNT(widths)); i++) {
        kiln_text_printf(text, "__amd_%c%u __attribute__((__overloadable__)) %s(", *letters, widths[i], name);
        for (size_t j = 1; j < signature.size; j++)
            kiln_text_printf(text, "__amd_%c%u%s", letters[j], widths[i], j + 1 < signature.size ? ", " : ");\n");
    }
}

void kiln_write_prelude(const struct kiln_target *target, const struct kiln_strings *own_names, struct kiln_text *text)
{
    kiln_text_add(text, kiln_prelude);
    /* Or clang would warn of the pragma that enables one of these. */
    for (const struct kiln_feature *feature = kiln_features; feature < kiln_features + kiln_feature_count; feature++)
        if (feature->kind == KILN_FEATURE_API_EXTENSION && kiln_feature_on(feature, target))
            kiln_text_printf(text, "#pragma OPENCL EXTENSION %s : begin\n#pragma OPENCL EXTENSION %s : end\n",
                             feature->name, feature->name);
    if (!own_names)
        return;
    declare_types(text);
    for (const struct media_op *op = media_ops; op < media_ops + KILN_COUNT(media_ops); op++) {
        if (kiln_strings_contain(own_names, op->name))
            continue;
        kiln_text_printf(text, "#ifndef %s\n", op->name);
        struct kiln_span signature;
        for (const char *rest = op->signatures; kiln_next_item(&rest, " ", &signature);)
            declare(op->name, signature, text);
        kiln_text_add(text, "#endif\n");
    }
}

bool kiln_module_has_mark(const struct kiln_module *module, const char *mark)
{
    const char *nodes = kiln_module_node(module, kiln_span_of("!llvm.dependent-libraries"));
    bool found = false;
    kiln_ir_seek(&nodes, "{");
    for (struct kiln_span node; !found && kiln_ir_item(&nodes, &node);) {
        const char *at = kiln_module_node(module, node);
        struct kiln_text name = {0};
        kiln_ir_seek(&at, "{");
        kiln_ir_unquote(kiln_ir_token(&at), &name);
        found = name.failed || strcmp(kiln_text_string(&name), mark) == 0;
        kiln_text_finish(&name);
    }
    return found;
}

bool kiln_module_quotes_mark(const struct kiln_module *module)
{
    for (size_t i = 0; i < module->global_count; i++)
        if (strstr(module->lines.items[module->globals[i].line], "comment(lib, \\\\\\22kiln-"))
            return true;
    return false;
}

static bool take_word(const char **line, const char *word)
{
    struct kiln_span item;
    return kiln_next_item(line, " \t:\n", &item) && kiln_ir_is(item, word);
}

bool kiln_enables_later_extension(const char *preprocessed, unsigned language)
{
    for (const char *at = preprocessed; (at = strstr(at, "\n#pragma "));) {
        if (!take_word(&at, "#pragma") || !take_word(&at, "OPENCL") || !take_word(&at, "EXTENSION"))
            continue;
        for (size_t i = 0; i < kiln_feature_count; i++) {
            const char *name = at;
            if (language < kiln_features[i].pragma_from && take_word(&name, kiln_features[i].name))
                return true;
        }
    }
    return false;
}
