#include "runtime/program/reference.h"

#include <stdlib.h>

#include "runtime/program/recipe.h"

static bool build(struct kiln_reference *reference, const struct kiln_variant *variant)
{
    struct kiln_reason *reason = &reference->why_none;
    struct kiln_text elf = {0};
    if (!variant->recipe)
        return kiln_refuse(reason, "its program was not built from source");
    if (kiln_recipe_build_unoptimised(variant->recipe, &elf, reason))
        reference->object = kiln_code_object_read(kiln_text_span(&elf), reason);
    kiln_text_finish(&elf);
    if (!reference->object)
        return false;
    reference->lines = kiln_lines_create(reference->object, (struct kiln_line_supplier){0});
    if (!(reference->image =
              calloc(1, KILN_ROUND_UP(kiln_code_object_image_size(reference->object), sizeof(uint64_t)))))
        return kiln_refuse(reason, "out of memory");
    return kiln_code_object_place(reference->object, variant->module->base, reference->image, reason);
}

struct kiln_reference *kiln_reference_create(const struct kiln_variant *variant)
{
    struct kiln_reference *reference = calloc(1, sizeof *reference);
    if (!reference)
        return NULL;
    reference->target = kiln_device_target(variant->device);
    if (!build(reference, variant)) {
        kiln_code_object_free(reference->object);
        reference->object = NULL;
    }
    return reference;
}

void kiln_reference_destroy(struct kiln_reference *reference)
{
    if (!reference)
        return;
    kiln_lines_destroy(reference->lines);
    kiln_code_object_free(reference->object);
    free(reference->image);
    free(reference);
}
