/* Which of a program's built-ins come from builtins.cl, because the device libraries' versions are wrong. */
#include <stdlib.h>
#include <string.h>

#include "compiler/workarounds/workarounds.h"

static const struct builtin {
    const char *define;
    unsigned first, last;
    const char *name, *types;
} builtins[] = {
#define BUILTIN(section, ...) {"-D" #section, __VA_ARGS__},
#include "compiler/workarounds/builtins.def"
#undef BUILTIN
};

static bool has_name(const struct builtin *builtin, struct kiln_span name)
{
    size_t size = strcspn(builtin->name, "*");
    return (builtin->name[size] ? name.size >= size : name.size == size) && memcmp(name.data, builtin->name, size) == 0;
}

static bool takes(const struct builtin *builtin, const char *parameters)
{
    const char *element = parameters + (kiln_starts_with(parameters, "Dv") ? strcspn(parameters, "_") : 0);
    element += *element == '_';
    struct kiln_span type;
    for (const char *types = builtin->types; kiln_next_item(&types, " ", &type);) {
        const char *code = type.data;
        bool only_scalars = *code == '=';
        if (strncmp(only_scalars ? parameters : element, code + only_scalars, type.size - only_scalars) == 0)
            return true;
    }
    return !*builtin->types;
}

static struct kiln_span read_name(const struct kiln_module *module, const struct kiln_global *function,
                                  const char **out_parameters)
{
    if (!kiln_starts_with(function->name, "@_Z")) {
        *out_parameters = kiln_module_arguments(module, function->line);
        return kiln_span_of(function->name + 1);
    }
    char *start;
    size_t size = strtoul(function->name + strlen("@_Z"), &start, 10);
    *out_parameters = start + KILN_MIN(size, strlen(start));
    return (struct kiln_span){start, (size_t)(*out_parameters - start)};
}

static bool is_builtin(const struct kiln_global *global)
{
    return !global->is_defined && global->is_function && kiln_starts_with(global->name, "@_");
}

bool kiln_module_uses(const struct kiln_module *module, const char *beginnings)
{
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count;
         global++) {
        if (!is_builtin(global))
            continue;
        struct kiln_span name = read_name(module, global, &(const char *){NULL}), start;
        for (const char *rest = beginnings; kiln_next_item(&rest, " ", &start);)
            if (name.size >= start.size && memcmp(name.data, start.data, start.size) == 0)
                return true;
    }
    return false;
}

void kiln_choose_builtins(const struct kiln_module *module, const struct kiln_device_libs *libs,
                          struct kiln_strings *out_defines)
{
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count;
         global++) {
        if (!is_builtin(global))
            continue;
        const char *parameters;
        struct kiln_span name = read_name(module, global, &parameters);
        for (const struct builtin *builtin = builtins; builtin < builtins + KILN_COUNT(builtins); builtin++)
            if (libs->llvm_major >= builtin->first && libs->llvm_major <= builtin->last && has_name(builtin, name) &&
                takes(builtin, parameters))
                kiln_strings_add(out_defines, builtin->define);
    }
    kiln_strings_make_set(out_defines);
}
