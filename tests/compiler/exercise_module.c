#include "tests/compiler/exercise_module.h"

#include <string.h>

#include "compiler/cache/cached_build.h"
#include "compiler/parts/division.h"
#include "compiler/workarounds/late/late.h"
#include "compiler/workarounds/workarounds.h"

/* Two kernels that are large enough make it divide, and each of them names all that the text does. */
static void exercise_division(const struct kiln_module *module, const struct kiln_text *text)
{
    struct kiln_text larger = {0};
    for (int kernel = 0; kernel < 2; kernel++) {
        kiln_text_printf(&larger, "define amdgpu_kernel void @added%d() {\n", kernel);
        for (size_t i = 0; i < module->global_count; i++)
            if (!module->globals[i].is_kernel)
                kiln_text_printf(&larger, "  %s\n", module->globals[i].name);
        for (int line = 0; line < 200; line++)
            kiln_text_add(&larger, "  @outside\n");
        kiln_text_add(&larger, "}\ndeclare void @outside()\n");
    }
    kiln_text_append(&larger, text->data, text->size);
    struct kiln_division division;
    kiln_module_is_divisible(module);
    kiln_divide(&larger, &division);
    for (size_t i = 0; i < division.count; i++) {
        struct kiln_text part = {0};
        kiln_part_write(&division, &division.parts[i], &part);
        kiln_text_finish(&part);
    }
    kiln_division_finish(&division);
    kiln_text_finish(&larger);
}

bool exercise_module(struct kiln_span text)
{
    struct kiln_module module;
    struct kiln_text written = {0};
    text.size = strnlen(text.data, text.size);
    kiln_module_read(&module, text);
    kiln_module_write(&module, &written);
    bool is_same = written.size - text.size <= 1 && memcmp(kiln_text_string(&written), text.data, text.size) == 0;

    exercise_division(&module, &written);

    /* No repair for this release writes a line for each lane, of which made-up text may claim billions. */
    struct kiln_late_build late = {.release = 17, .generation = kiln_target_find("gfx803")->generation};
    struct kiln_text repaired = {0};
    kiln_late_repairs_needed(late, &module);
    kiln_late_repair(late, kiln_text_span(&written), &repaired);
    kiln_text_finish(&repaired);

    struct kiln_toolchain toolchain = {.clang = &(struct kiln_clang){.major = 21},
                                       .libs = &(struct kiln_device_libs){.llvm_major = 15}};
    struct kiln_strings sections = {0};
    kiln_cache_obstacle(&module);
    kiln_choose_builtins(&module, toolchain.libs, &sections);
    kiln_repair_program(&module, &toolchain, kiln_target_find("gfx1201"), &(struct kiln_code_settings){.level = '0'},
                        &written);
    kiln_strings_finish(&sections);
    kiln_text_finish(&written);
    kiln_module_finish(&module);
    return is_same;
}
