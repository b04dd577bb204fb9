#include "tools/kiln/compile/embed.h"

#include <string.h>

/* The templates beside this file, as strings. In them @ stands for the name, and a line with $ for the binaries. */
extern const char embed_header_template[], embed_source_template[];

enum { BYTES_PER_LINE = 24 };

static void add_identifier(struct kiln_text *text, struct kiln_span name)
{
    const char *characters = name.data;
    if (!name.size || (characters[0] >= '0' && characters[0] <= '9'))
        kiln_text_add(text, "cl_");
    for (size_t i = 0; i < name.size; i++) {
        char c = characters[i];
        bool fits = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        kiln_text_append(text, fits ? &c : "_", 1);
    }
}

/* A generic binary gets a row for each GPU that it covers. */
static void add_rows(struct kiln_text *text, const char *label, size_t index)
{
    struct kiln_target_id id;
    bool is_known = kiln_target_id_parse(label, &id, NULL);
    for (size_t i = 0; is_known && i < kiln_target_count; i++)
        if (kiln_target_covers(id.target, &kiln_targets[i]))
            kiln_text_printf(text, "    {\"%s\", %d, binary_%zu, sizeof binary_%zu},\n",
                             kiln_target_name_with_modes(kiln_targets[i].name, id).text,
                             (id.target->flags & KILN_TARGET_GENERIC) != 0, index, index);
}

static void add_binaries(struct kiln_text *text, const struct kiln_bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        const unsigned char *bytes = bundle->entries[i].code.data;
        kiln_text_printf(text, "static const unsigned char binary_%zu[] = {", i);
        for (size_t at = 0; at < bundle->entries[i].code.size; at++)
            kiln_text_printf(text, "%s%u,", at % BYTES_PER_LINE ? "" : "\n    ", bytes[at]);
        kiln_text_add(text, "\n};\n\n");
    }
    kiln_text_add(text, "static const struct binary binaries[] = {\n");
    for (size_t i = 0; i < bundle->count; i++)
        add_rows(text, bundle->entries[i].target.text, i);
    kiln_text_add(text, "};");
}

static void fill(struct kiln_text *text, const char *pattern, struct kiln_span name, const struct kiln_bundle *bundle)
{
    for (;;) {
        size_t size = strcspn(pattern, "@$");
        kiln_text_append(text, pattern, size);
        pattern += size;
        if (!*pattern)
            return;
        if (*pattern++ == '@')
            add_identifier(text, name);
        else
            add_binaries(text, bundle);
    }
}

void embed_generate(struct kiln_span name, const struct kiln_bundle *bundle, struct kiln_text *source,
                    struct kiln_text *header)
{
    fill(header, embed_header_template, name, bundle);
    /* The source repeats the header instead of including it, so no file name has to be quoted in C. */
    kiln_text_append(source, header->data, header->size);
    fill(source, embed_source_template, name, bundle);
}
