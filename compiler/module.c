#include "compiler/module.h"

#include <stdlib.h>
#include <string.h>

/* The name before the first bracket that follows one. For inline assembly, that is its constraints. */
static struct kiln_span seek_callee(const char **cursor)
{
    struct kiln_span token;
    do
        token = kiln_ir_token(cursor);
    while (token.size && !(**cursor == '(' && strchr("@%\"", *(const char *)token.data)));
    return token;
}

const char *kiln_module_arguments(const struct kiln_module *module, size_t line)
{
    const char *at = module->lines.items[line];
    return seek_callee(&at).size ? at + 1 : at;
}

static bool has_token(const char *line, const char *word)
{
    return strstr(line, word) && kiln_ir_seek(&line, word).size;
}

static bool declares_global(const char *line)
{
    return *line == '@' || kiln_starts_with(line, "define ") || kiln_starts_with(line, "declare ");
}

static struct kiln_global read_global(const struct kiln_strings *lines, size_t line)
{
    const char *text = lines->items[line], *at = text;
    struct kiln_global global = {.line = line, .end = line, .is_function = *text != '@'};
    global.name = kiln_span_copy(global.is_function ? seek_callee(&at) : kiln_ir_token(&at));
    global.is_defined = global.is_function ? kiln_starts_with(text, "define ") : !has_token(text, "external");
    global.is_kernel = global.is_function && has_token(text, "amdgpu_kernel");
    while (global.is_function && global.is_defined && global.end + 1 < lines->count && *lines->items[global.end] != '}')
        global.end++;
    return global;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct kiln_global *)left)->name, ((const struct kiln_global *)right)->name);
}

static int by_line(const void *left, const void *right)
{
    size_t a = ((const struct kiln_call *)left)->line, b = ((const struct kiln_call *)right)->line;
    return (a > b) - (a < b);
}

static int name_against(const void *key, const void *global)
{
    const struct kiln_span *name = key;
    const char *other = ((const struct kiln_global *)global)->name;
    int order = strncmp(name->data, other, name->size);
    return order ? order : -(other[name->size] != '\0');
}

const struct kiln_global *kiln_module_find(const struct kiln_module *module, struct kiln_span name)
{
    return module->global_count
               ? bsearch(&name, module->globals, module->global_count, sizeof *module->globals, name_against)
               : NULL;
}

static void find_calls(struct kiln_module *module, const struct kiln_global *function)
{
    for (size_t line = function->line + 1; line < function->end; line++) {
        const char *at = module->lines.items[line];
        if (has_token(at, "call"))
            module->calls[module->call_count++] =
                (struct kiln_call){line, function, kiln_module_find(module, seek_callee(&at))};
    }
}

void kiln_module_read(struct kiln_module *out_module, struct kiln_span text)
{
    struct kiln_module *module = out_module;
    *module = (struct kiln_module){0};
    struct kiln_strings *lines = &module->lines;
    for (struct kiln_span line; kiln_take_line(&text, &line);)
        kiln_strings_add_span(lines, line);

    module->globals = calloc(lines->count + 1, sizeof *module->globals);
    module->calls = calloc(lines->count + 1, sizeof *module->calls);
    lines->failed |= !module->globals || !module->calls;
    for (size_t line = 0; line < lines->count && !lines->failed; line++) {
        if (!declares_global(lines->items[line]))
            continue;
        struct kiln_global global = read_global(lines, line);
        module->globals[module->global_count] = global;
        module->global_count += global.name != NULL;
        lines->failed |= !global.name;
        line = global.end;
    }
    if (!module->globals || !module->calls)
        return;
    qsort(module->globals, module->global_count, sizeof *module->globals, by_name);
    for (size_t i = 0; i < module->global_count; i++)
        find_calls(module, &module->globals[i]);
    qsort(module->calls, module->call_count, sizeof *module->calls, by_line);
}

void kiln_module_write(const struct kiln_module *module, struct kiln_text *text)
{
    for (size_t i = 0; i < module->lines.count; i++) {
        kiln_text_add(text, module->lines.items[i]);
        kiln_text_add(text, "\n");
    }
    text->failed |= module->lines.failed;
}

void kiln_module_finish(struct kiln_module *module)
{
    for (size_t i = 0; i < module->global_count; i++)
        free(module->globals[i].name);
    free(module->globals);
    free(module->calls);
    kiln_strings_finish(&module->lines);
    *module = (struct kiln_module){0};
}

const char *kiln_module_node(const struct kiln_module *module, struct kiln_span name)
{
    for (size_t line = module->lines.count; name.size && line-- > 0;) {
        const char *text = module->lines.items[line];
        if (strncmp(text, name.data, name.size) == 0 && kiln_starts_with(text + name.size, " = "))
            return text + name.size + strlen(" = ");
    }
    return "";
}

void kiln_module_replace(struct kiln_module *module, size_t line, struct kiln_span part, const char *text)
{
    char **place = &module->lines.items[line];
    const char *start = part.data;
    char *changed = kiln_format("%.*s%s%s", (int)(start - *place), *place, text, start + part.size);
    module->lines.failed |= !changed;
    module->is_changed = true;
    if (changed) {
        free(*place);
        *place = changed;
    }
}

void kiln_module_change_attribute(struct kiln_module *module, const char *old, const char *new)
{
    for (size_t line = 0; line < module->lines.count; line++) {
        const char *text = module->lines.items[line];
        const char *found = kiln_starts_with(text, "attributes #") ? strstr(text, old) : NULL;
        if (found)
            kiln_module_replace(module, line, (struct kiln_span){found, strlen(old)}, new);
    }
}

void kiln_module_append(struct kiln_module *module, const char *text)
{
    kiln_strings_add(&module->lines, text);
    module->is_changed = true;
}

void kiln_module_declare(struct kiln_module *module, const char *result, const char *name, const char *parameters)
{
    if (kiln_module_find(module, kiln_span_of(name)))
        return;
    char *line = kiln_format("declare %s %s(%s)", result, name, parameters);
    /* From the end, where an earlier call has put it: a repair may ask once for each of its instructions. */
    size_t left = module->lines.count;
    while (line && left && strcmp(module->lines.items[left - 1], line) != 0)
        left--;
    if (line && !left)
        kiln_module_append(module, line);
    module->lines.failed |= !line;
    free(line);
}

/* Macros can spell a directive in any way. Instructions have no dots. */
static bool has_directive(const char *line)
{
    if (!kiln_ir_seek(&line, "asm").size)
        return false;
    const char *code = line + strcspn(line, "\"");
    struct kiln_span text = kiln_ir_token(&code);
    for (const char *at = text.data; at < code; at++)
        if (*at == '.' && !(at[1] >= '0' && at[1] <= '9'))
            return true;
    return false;
}

bool kiln_module_has_directives(const struct kiln_module *module)
{
    bool found = false;
    for (size_t i = 0; i < module->call_count; i++)
        found |= !module->calls[i].callee && has_directive(module->lines.items[module->calls[i].line]);
    for (size_t i = 0; i < module->lines.count; i++)
        found |= kiln_starts_with(module->lines.items[i], "module ") && has_directive(module->lines.items[i]);
    return found;
}
