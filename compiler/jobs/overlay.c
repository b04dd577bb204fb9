#include "compiler/jobs/overlay.h"

static void add_quoted(struct kiln_text *overlay, const char *string)
{
    kiln_text_add(overlay, "\"");
    for (const char *c = string; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '"' || *c == '\\')
            kiln_text_printf(overlay, "\\x%02x", (unsigned)*c);
        else
            kiln_text_append(overlay, c, 1);
    }
    kiln_text_add(overlay, "\"");
}

void kiln_overlay_begin(struct kiln_text *overlay)
{
    kiln_text_add(overlay, "{version: 0, use-external-names: false, roots: [\n");
}

void kiln_overlay_begin_beside(struct kiln_text *overlay)
{
    kiln_text_add(overlay, "{version: 0, use-external-names: false, overlay-relative: true, roots: [\n");
}

void kiln_overlay_add(struct kiln_text *overlay, const char *path, const char *real_path)
{
    kiln_text_add(overlay, "{type: file, name: ");
    add_quoted(overlay, path);
    kiln_text_add(overlay, ", external-contents: ");
    add_quoted(overlay, real_path);
    kiln_text_add(overlay, "},\n");
}

void kiln_overlay_end(struct kiln_text *overlay)
{
    kiln_text_add(overlay, "]}\n");
}
