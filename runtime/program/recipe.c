#include "runtime/program/recipe.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"

struct kiln_recipe {
    atomic_size_t references;
    struct kiln_build_request request; /* which points into the rest */
    struct kiln_strings copies;
    struct kiln_header *headers;
    struct kiln_span *binaries;
    struct kiln_recipe **inputs;
};

enum purpose { FOR_LINES, UNOPTIMISED };

static struct kiln_span keep(struct kiln_recipe *recipe, struct kiln_span bytes)
{
    struct kiln_text copy = {0};
    kiln_text_append(&copy, bytes.size ? bytes.data : "", bytes.size);
    char *kept = kiln_text_take(&copy);
    kiln_strings_adopt(&recipe->copies, kept);
    return (struct kiln_span){kept, bytes.size};
}

struct kiln_recipe *kiln_recipe_create(const struct kiln_build_request *request, struct kiln_recipe *const *inputs)
{
    struct kiln_recipe *recipe = calloc(1, sizeof *recipe);
    if (!recipe)
        return NULL;
    recipe->references = 1;
    recipe->headers = calloc(request->header_count + 1, sizeof *recipe->headers);
    recipe->binaries = calloc(request->input_count + 1, sizeof *recipe->binaries);
    recipe->inputs = calloc(request->input_count + 1, sizeof *recipe->inputs);
    if (!recipe->headers || !recipe->binaries || !recipe->inputs) {
        kiln_recipe_release(recipe);
        return NULL;
    }

    struct kiln_build_request *copy = &recipe->request;
    *copy = *request;
    copy->is_from_application = false;
    copy->options = keep(recipe, kiln_span_of(request->options)).data;
    copy->source = keep(recipe, request->source);
    copy->headers = recipe->headers;
    char *folder = kiln_path_resolve(".");
    if ((copy->folder = folder))
        kiln_strings_adopt(&recipe->copies, folder);
    for (size_t i = 0; i < request->header_count; i++) {
        recipe->headers[i] = request->headers[i];
        recipe->headers[i].name = keep(recipe, kiln_span_of(request->headers[i].name)).data;
        recipe->headers[i].text = keep(recipe, request->headers[i].text);
    }
    for (size_t i = 0; i < request->input_count; i++)
        if (!(recipe->inputs[i] = kiln_recipe_retain(inputs[i])))
            recipe->binaries[i] = keep(recipe, request->inputs[i]);
    if (!recipe->copies.failed)
        return recipe;
    kiln_recipe_release(recipe);
    return NULL;
}

struct kiln_recipe *kiln_recipe_retain(struct kiln_recipe *recipe)
{
    if (recipe)
        recipe->references++;
    return recipe;
}

void kiln_recipe_release(struct kiln_recipe *recipe)
{
    if (!recipe || --recipe->references > 0)
        return;
    for (size_t i = 0; i < recipe->request.input_count; i++)
        kiln_recipe_release(recipe->inputs[i]);
    kiln_strings_finish(&recipe->copies);
    free(recipe->headers);
    free(recipe->binaries);
    free(recipe->inputs);
    free(recipe);
}

/* The sources of a link are told apart by number. */
struct source_name {
    char text[32];
};

static struct source_name next_source_name(const struct kiln_recipe *recipe, unsigned *source_count)
{
    struct source_name name = {"<source>"};
    if (recipe->request.action == KILN_ACTION_COMPILE)
        snprintf(name.text, sizeof name.text, "<source %u>", ++*source_count);
    return name;
}

struct rebuild {
    enum purpose purpose;
    unsigned source_count;
    struct kiln_reason *reason;
};

static bool run(struct rebuild *rebuild, const struct kiln_build_request *request, struct kiln_text *out_binary)
{
    struct kiln_build_result result;
    kiln_build(request, 0, &result);
    bool is_built = result.status == KILN_BUILD_OK;
    if (is_built) {
        *out_binary = result.binary;
        result.binary = (struct kiln_text){0};
    } else {
        kiln_refuse(rebuild->reason, "the program could not be built again: %.*s",
                    KILN_SPAN(kiln_span_trim(kiln_text_span(&result.log))));
    }
    kiln_build_result_finish(&result);
    return is_built;
}

static bool compile(struct rebuild *rebuild, const struct kiln_recipe *recipe, struct kiln_text *out_binary)
{
    struct kiln_build_request request = recipe->request;
    struct kiln_text source = {0};
    if (rebuild->purpose == FOR_LINES && request.action == KILN_ACTION_COMPILE)
        kiln_text_printf(&source, "#line 1 \"%s\"\n", next_source_name(recipe, &rebuild->source_count).text);
    kiln_text_append(&source, request.source.data, request.source.size);
    request.source = kiln_text_span(&source);
    request.wants_lines = rebuild->purpose == FOR_LINES;
    request.is_unoptimised = rebuild->purpose == UNOPTIMISED;
    bool is_built = source.failed ? kiln_refuse(rebuild->reason, "out of memory") : run(rebuild, &request, out_binary);
    kiln_text_finish(&source);
    return is_built;
}

static bool follow(struct rebuild *rebuild, const struct kiln_recipe *recipe, struct kiln_text *out_binary)
{
    struct kiln_build_request request = recipe->request;
    if (request.action != KILN_ACTION_LINK)
        return compile(rebuild, recipe, out_binary);

    struct kiln_text *made = calloc(request.input_count, sizeof *made);
    struct kiln_span *inputs = calloc(request.input_count, sizeof *inputs);
    bool is_built = made && inputs;
    if (!is_built)
        kiln_refuse(rebuild->reason, "out of memory");
    for (size_t i = 0; i < request.input_count && is_built; i++) {
        is_built = !recipe->inputs[i] || follow(rebuild, recipe->inputs[i], &made[i]);
        inputs[i] = recipe->inputs[i] ? kiln_text_span(&made[i]) : recipe->binaries[i];
    }
    request.inputs = inputs;
    is_built = is_built && run(rebuild, &request, out_binary);
    for (size_t i = 0; made && i < request.input_count; i++)
        kiln_text_finish(&made[i]);
    free(made);
    free(inputs);
    return is_built;
}

bool kiln_recipe_build_unoptimised(const struct kiln_recipe *recipe, struct kiln_text *out_elf,
                                   struct kiln_reason *reason)
{
    return follow(&(struct rebuild){UNOPTIMISED, .reason = reason}, recipe, out_elf);
}

static bool build_with_lines(void *recipe, struct kiln_text *out_elf, struct kiln_reason *reason)
{
    return follow(&(struct rebuild){FOR_LINES, .reason = reason}, recipe, out_elf);
}

/* What follows `#line 1 "file"`, if the source names that file nowhere else. There may be no such file on disk. */
static bool find_named_part(struct kiln_span source, const char *file, struct kiln_text *out_text)
{
    char *name = kiln_format("\"%s\"", file);
    struct kiln_span rest = kiln_span_skip_bom(source), line, part = {0};
    unsigned mentions = 0;
    while (name && kiln_take_line(&rest, &line)) {
        line = kiln_span_trim(line);
        struct kiln_span ending = kiln_span_after(line, line.size - KILN_MIN(line.size, strlen(name)));
        if (!kiln_span_begins(line, "#") || !kiln_spans_equal(ending, kiln_span_of(name)))
            continue;
        mentions++;
        if (kiln_span_begins(line, "#line 1 "))
            part = rest;
    }
    free(name);
    if (mentions != 1 || !part.size)
        return false;
    kiln_text_append(out_text, part.data, part.size);
    return true;
}

static bool find_text(const struct kiln_recipe *recipe, const char *file, unsigned *source_count,
                      struct kiln_text *out_text)
{
    const struct kiln_build_request *request = &recipe->request;
    if (request->action == KILN_ACTION_LINK) {
        for (size_t i = 0; i < request->input_count; i++)
            if (recipe->inputs[i] && find_text(recipe->inputs[i], file, source_count, out_text))
                return true;
        return false;
    }
    const struct kiln_span *text = strcmp(file, next_source_name(recipe, source_count).text) ? NULL : &request->source;
    for (size_t i = 0; i < request->header_count && !text; i++)
        if (strcmp(file, request->headers[i].name) == 0)
            text = &request->headers[i].text;
    if (text) {
        kiln_text_append(out_text, text->data, text->size);
        return true;
    }
    if (find_named_part(request->source, file, out_text))
        return true;
    char *path = request->folder && !kiln_path_is_absolute(file) ? kiln_path_join(request->folder, file) : NULL;
    bool is_read = path && !kiln_file_read(path, KILN_LARGEST_SOURCE, &out_text->data, &out_text->size);
    free(path);
    return is_read;
}

static bool read_text(void *recipe, const char *file, struct kiln_text *out_text)
{
    return find_text(recipe, file, &(unsigned){0}, out_text);
}

struct kiln_line_supplier kiln_recipe_line_supplier(struct kiln_recipe *recipe)
{
    return recipe ? (struct kiln_line_supplier){build_with_lines, read_text, recipe} : (struct kiln_line_supplier){0};
}
