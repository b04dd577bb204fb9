#include "compiler/options/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/record.h"
#include "base/settings.h"
#include "compiler/features.h"
#include "compiler/options/obsolete_options.h"
#include "compiler/options/words.h"

enum form {
    ALONE,    /* -w */
    JOINED,   /* -O3 */
    SEPARATE, /* -mllvm X */
    VALUE,    /* -DX or -D X */
    MAYBE,    /* -save-temps or -save-temps=X */
};

enum calls { COMPILE = 1, LINK = 2, BOTH = COMPILE | LINK };

struct parser {
    struct kiln_options *options;
    bool optimisation_disabled, out_of_memory;
    struct kiln_strings passed; /* the words of -Wf, which are read last */
    /* The option in hand. */
    const char *name, *value;
    uint32_t parameter;
};

/* A handler returns NULL, or what is wrong with the value. */
struct option {
    const char *name;
    enum form form;
    enum calls calls;
    const char *(*handle)(struct parser *parser);
    uint32_t parameter;
};

static const char *ignore(struct parser *parser)
{
    (void)parser;
    return NULL;
}

static const char *set_flag(struct parser *parser)
{
    parser->options->code.flags |= parser->parameter;
    return NULL;
}

static const char *clear_flag(struct parser *parser)
{
    parser->options->code.flags &= ~parser->parameter;
    return NULL;
}

static const char *to_front_end(struct parser *parser)
{
    kiln_strings_printf(&parser->options->front_end, "%s%s", parser->name, parser->value);
    return NULL;
}

static const char *to_back_end(struct parser *parser)
{
    kiln_strings_printf(&parser->options->back_end, "%s%s", parser->name, parser->value);
    return NULL;
}

static const char *to_both_ends(struct parser *parser)
{
    to_front_end(parser);
    return to_back_end(parser);
}

static const char *define(struct parser *parser)
{
    return strchr("-=", *parser->value) ? "it needs the name of a macro" : to_front_end(parser);
}

static const char *add_include_folder(struct parser *parser)
{
    /* An empty one names nothing, and clang would take the next argument in its place. */
    if (!*parser->value)
        return NULL;
    char *folder = kiln_format("%s%s", strchr("-=@", *parser->value) ? "./" : "", parser->value);
    kiln_strings_printf(&parser->options->front_end, "%s%s", parser->name, folder ? folder : "");
    kiln_strings_adopt(&parser->options->include_folders, folder);
    parser->options->has_system_folders |= parser->parameter;
    return NULL;
}

static const char *include_file(struct parser *parser)
{
    kiln_strings_add(&parser->options->front_end, "-include");
    kiln_strings_printf(&parser->options->front_end, "%s%s", *parser->value == '@' ? "./" : "", parser->value);
    return NULL;
}

static const char *set_language(struct parser *parser)
{
    for (size_t i = 0; i < kiln_language_count; i++) {
        if (kiln_span_is(kiln_span_of(parser->value), kiln_languages[i].name)) {
            parser->options->code.language = kiln_languages[i].number;
            parser->parameter = KILN_CODE_CXX;
            return kiln_languages[i].is_cxx ? set_flag(parser) : clear_flag(parser);
        }
    }
    return "the languages are CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CLC++, CLC++1.0 and CLC++2021";
}

static bool is_one_of(const char *value, const char *characters)
{
    return strlen(value) == 1 && strchr(characters, *value);
}

static const char *set_level(struct parser *parser)
{
    if (is_one_of(parser->value, "0123sz"))
        parser->options->code.level = (uint32_t)*parser->value;
    else if (is_one_of(parser->value, "45"))
        parser->options->code.level = '3';
    else if (is_one_of(parser->value, "g") || !*parser->value)
        parser->options->code.level = '1';
    else
        return "the levels are 0 to 5, s, z and g";
    return NULL;
}

static const char *disable_optimisation(struct parser *parser)
{
    parser->optimisation_disabled = true;
    return NULL;
}

static const char *set_object_version(struct parser *parser)
{
    if (!*parser->value && parser->parameter)
        parser->value = "5"; /* AMD's own default */
    if (!is_one_of(parser->value, "456"))
        return "the code object versions are 4, 5 and 6";
    parser->options->code.object_version = (uint32_t)(*parser->value - '0');
    return NULL;
}

static const char *set_xnack(struct parser *parser)
{
    parser->options->xnack = (enum kiln_mode)parser->parameter;
    return NULL;
}

static const char *set_sramecc(struct parser *parser)
{
    parser->options->sramecc = (enum kiln_mode)parser->parameter;
    return NULL;
}

static const char *create_library(struct parser *parser)
{
    parser->options->create_library = true;
    return NULL;
}

static const char *enable_link_options(struct parser *parser)
{
    parser->options->enable_link_options = true;
    return NULL;
}

static const char *save_temps(struct parser *parser)
{
    free(parser->options->temps_prefix);
    parser->options->temps_prefix = kiln_format("%s", parser->value);
    parser->out_of_memory |= !parser->options->temps_prefix;
    return NULL;
}

static const char *use_native(struct parser *parser)
{
    kiln_strings_add(&parser->options->back_end, "-mllvm");
    kiln_strings_printf(&parser->options->back_end, "-amdgpu-use-native=%s", *parser->value ? parser->value : "all");
    return NULL;
}

static const char *pass_to_clang(struct parser *parser)
{
    kiln_strings_add(&parser->options->for_clang, parser->value);
    parser->options->has_raw_arguments = true;
    return NULL;
}

/* A comma parts two options, and an option from a value that is written apart. Other commas belong to a value. */
static void split_list(const char *list, struct kiln_strings *words)
{
    for (const char *start = list, *at = list; *start; at++) {
        if (*at && *at != ',')
            continue;
        char *word = kiln_span_copy((struct kiln_span){start, (size_t)(at - start)});
        if (*at && at[1] != '-' && word && !kiln_option_takes_value(word)) {
            free(word);
            continue;
        }
        kiln_strings_adopt(words, word);
        start = at + (*at != '\0');
    }
}

static const char *pass_to_driver(struct parser *parser)
{
    split_list(parser->value, &parser->passed);
    return NULL;
}

static const char *pass_to_llvm(struct parser *parser)
{
    if (*parser->value != '-')
        return "it needs one of LLVM's options";
    struct kiln_strings words = {0};
    split_list(parser->value, &words);
    for (size_t i = 0; i < words.count; i++) {
        kiln_strings_add(&parser->options->back_end, "-mllvm");
        kiln_strings_add(&parser->options->back_end, words.items[i]);
    }
    parser->out_of_memory |= words.failed;
    parser->options->has_raw_arguments = true;
    kiln_strings_finish(&words);
    return NULL;
}

static const char *set_contraction(struct parser *parser)
{
    static const char *const modes[] = {"on", "off", "fast", "fast-honor-pragmas"};
    for (size_t i = 0; i < KILN_COUNT(modes); i++)
        if (strcmp(parser->value, modes[i]) == 0)
            return to_front_end(parser);
    return "it takes on, off or fast";
}

static const char *read_constants_as_floats(struct parser *parser)
{
    kiln_strings_add(&parser->options->front_end, "-cl-single-precision-constant");
    return NULL;
}

static const char *drop_image_support(struct parser *parser)
{
    kiln_strings_add(&parser->options->front_end, "-U__IMAGE_SUPPORT__");
    return NULL;
}

static const char *skip_cache(struct parser *parser)
{
    parser->options->skips_cache = true;
    return NULL;
}

static const char *keep_whole(struct parser *parser)
{
    parser->options->stays_whole = true;
    return NULL;
}

/* A remark can name its line only in the run that read the source. */
static const char *ask_for_remarks(struct parser *parser)
{
    keep_whole(parser);
    return to_back_end(parser);
}

static const char *refuse_sanitizer(struct parser *parser)
{
    (void)parser;
    return "Kiln does not instrument kernels; `kiln run --emulate` checks their accesses";
}

static const char *check_source_kind(struct parser *parser)
{
    bool is_source = !strcmp(parser->value, "cl") || !strcmp(parser->value, "clc") || !strcmp(parser->value, "clc++");
    return is_source ? NULL : "only OpenCL C source can be built";
}

/* The rest would have a step that reads no source warn again of an unknown name, or that its source is empty. */
static bool concerns_back_end(const char *warning)
{
    static const char *const endings[] = {"pass-failed",     "backend-plugin", "inline-asm",   "attribute-warning",
                                          "linker-warnings", "no-error",       "no-everything"};
    for (size_t i = 0; i < KILN_COUNT(endings); i++)
        if (kiln_ends_with(warning, endings[i]))
            return true;
    return false;
}

static const char *set_warning(struct parser *parser)
{
    if (strchr(parser->value, ','))
        return "there is no such option";
    return concerns_back_end(parser->value) ? to_both_ends(parser) : to_front_end(parser);
}

static const char *set_error_limit(struct parser *parser)
{
    if (!*parser->value || parser->value[strspn(parser->value, "0123456789")])
        return "it needs a number";
    kiln_strings_add(&parser->options->front_end, "-ferror-limit");
    kiln_strings_add(&parser->options->front_end, parser->value);
    return NULL;
}

static const struct option known_options[] = {
#define OPTION(...) {__VA_ARGS__},
#include "compiler/options/options.def"
#undef OPTION
};

static const struct option *find_option(const char *word)
{
    for (size_t i = 0; i < KILN_COUNT(known_options); i++) {
        const struct option *option = &known_options[i];
        if (!kiln_starts_with(word, option->name))
            continue;
        char next = word[strlen(option->name)];
        if (!next || option->form == JOINED || option->form == VALUE || (option->form == MAYBE && next == '='))
            return option;
    }
    return NULL;
}

bool kiln_option_takes_value(const char *word)
{
    const struct option *option = find_option(word);
    return option && (option->form == SEPARATE || (option->form == VALUE && !word[strlen(option->name)]));
}

static const char *apply(struct parser *parser, const struct option *option, const char *value)
{
    parser->name = option->name;
    parser->parameter = option->parameter;
    parser->value = option->form == MAYBE && *value ? value + 1 : value;
    return option->handle(parser);
}

/* Acts on the option at `*cursor` and moves past it. */
static const char *take_option(struct parser *parser, enum calls call, char ***cursor)
{
    const char *word = *(*cursor)++;
    const struct option *option = find_option(word);
    if (!option)
        return kiln_option_is_obsolete(word) ? NULL : "there is no such option";

    const char *value = word + strlen(option->name);
    if (kiln_option_takes_value(word)) {
        if (!**cursor)
            return "its value is missing";
        value = *(*cursor)++;
    }
    if (!(option->calls & call))
        return call == LINK ? "it is for compiling, not for linking" : "it is for linking only";
    return apply(parser, option, value);
}

/* AMD hands these to clang's driver. Kiln acts on those that it knows, and leaves the rest to that driver. */
static bool take_passed(struct parser *parser, struct kiln_text *log)
{
    bool valid = true;
    for (char **cursor = parser->passed.items; cursor && *cursor;) {
        const char *word = *cursor, *problem = NULL;
        const struct option *option = find_option(word);
        if (option && option->handle == pass_to_driver) {
            problem = "-Wf cannot pass itself on";
            cursor++;
        } else if (option) {
            problem = take_option(parser, COMPILE, &cursor);
        } else {
            kiln_strings_add(&parser->options->for_driver, *cursor++);
            parser->options->has_raw_arguments = true;
        }
        if (problem)
            kiln_text_printf(log, "error: invalid option '-Wf,%.200s': %s\n", word, problem);
        valid &= !problem;
    }
    parser->out_of_memory |= parser->passed.failed;
    kiln_strings_finish(&parser->passed);
    return valid;
}

/* `origin` names the variable that the line came from, or is NULL. Sets `*out_ignore_env` if the line says so. */
static bool take_line(struct parser *parser, enum calls call, const char *line, const char *origin,
                      bool *out_ignore_env, struct kiln_text *log)
{
    const char *in = origin ? " in " : "";
    origin = origin ? origin : "";
    if (strlen(line) > KILN_MAX_OPTIONS_SIZE) {
        kiln_text_printf(log, "error: the options%s%s are longer than the limit of %zu MiB\n", in, origin,
                         KILN_MAX_OPTIONS_SIZE >> 20);
        return false;
    }

    struct kiln_strings words = {0};
    bool closed = kiln_split_words(line, &words), valid = closed;
    kiln_strings_extend(&parser->options->words, &words);
    parser->out_of_memory |= words.failed || parser->options->words.failed;
    if (!closed && !words.failed)
        kiln_text_printf(log, "error: a quote is never closed in the option '%.200s'%s%s\n",
                         words.items[words.count - 1], in, origin);

    for (char **cursor = words.items; closed && cursor && *cursor;) {
        const char *word = *cursor, *problem = NULL;
        if (!*word || strcmp(word, "-ignore-env") == 0) {
            *out_ignore_env |= *word != '\0';
            cursor++;
        } else if ((problem = take_option(parser, call, &cursor))) {
            kiln_text_printf(log, "error: invalid option '%.200s'%s%s: %s\n", word, in, origin, problem);
            valid = false;
        }
    }
    kiln_strings_finish(&words);
    return valid;
}

enum kiln_build_status kiln_options_parse(enum kiln_build_action action, const char *line,
                                          struct kiln_options *out_options, struct kiln_text *log)
{
    *out_options = (struct kiln_options){.code = {.level = '3'}};
    struct parser parser = {.options = out_options, .value = "CL" KILN_DEFAULT_LANGUAGE};
    set_language(&parser);

    enum calls call = action == KILN_ACTION_LINK ? LINK : COMPILE;
    const enum kiln_setting variables[] = {
        call == LINK ? KILN_SETTING_LINK_OPTIONS : KILN_SETTING_BUILD_OPTIONS,
        call == LINK ? KILN_SETTING_LINK_OPTIONS_APPEND : KILN_SETTING_BUILD_OPTIONS_APPEND,
    };
    bool ignore_env = false;
    bool valid = take_line(&parser, call, line ? line : "", NULL, &ignore_env, log);
    for (size_t i = 0; i < KILN_COUNT(variables) && !ignore_env; i++) {
        const char *more = kiln_setting_text(variables[i]);
        if (more)
            valid &= take_line(&parser, call, more, kiln_settings[variables[i]].name, &ignore_env, log);
    }
    valid &= take_passed(&parser, log);

    if (parser.optimisation_disabled)
        out_options->code.level = '0';
    if (out_options->enable_link_options && !out_options->create_library) {
        kiln_text_add(log, "error: invalid option '-enable-link-options': it needs -create-library\n");
        valid = false;
    }
    if (parser.out_of_memory || out_options->include_folders.failed || out_options->front_end.failed ||
        out_options->back_end.failed || out_options->for_clang.failed || out_options->for_driver.failed)
        return KILN_BUILD_OUT_OF_MEMORY;
    return valid ? KILN_BUILD_OK : KILN_BUILD_BAD_OPTIONS;
}

/* A mode that the GPU does not have is left open, so that one line of options serves a list of GPUs. */
static bool settle_mode(const char *name, bool exists, enum kiln_mode asked, enum kiln_mode *mode,
                        struct kiln_text *log)
{
    if (!exists || asked == KILN_MODE_ANY)
        return true;
    if (*mode != KILN_MODE_ANY && *mode != asked) {
        kiln_text_printf(log, "error: invalid option '-m%s%s': the target has %s%c\n",
                         asked == KILN_MODE_ON ? "" : "no-", name, name, *mode == KILN_MODE_ON ? '+' : '-');
        return false;
    }
    *mode = asked;
    return true;
}

bool kiln_options_settle(struct kiln_options *options, struct kiln_target_id *id, struct kiln_text *log)
{
    const struct kiln_target *target = id->target;
    struct kiln_reason reason;
    if (!kiln_target_settle_object_version(target, &options->code.object_version, &reason)) {
        kiln_text_printf(log, "error: %s\n", reason.text);
        return false;
    }
    if (target->generation->flushes_denormals)
        options->code.flags |= KILN_CODE_DENORMS_ARE_ZERO;
    if (target->generation->wave_size == 64)
        options->code.flags &= ~(uint32_t)(KILN_CODE_WAVE64 | KILN_CODE_CU_MODE);
    return settle_mode("xnack", target->flags & KILN_TARGET_XNACK, options->xnack, &id->xnack, log) &&
           settle_mode("sramecc", target->flags & KILN_TARGET_SRAMECC, options->sramecc, &id->sramecc, log);
}

void kiln_options_put_without_folders(const struct kiln_options *options, struct kiln_text *record)
{
    for (char **cursor = options->words.items; cursor && *cursor;) {
        const char *word = *cursor++;
        const char *value = kiln_option_takes_value(word) && *cursor ? *cursor++ : "";
        const struct option *option = find_option(word);
        bool is_folder = option && option->handle == add_include_folder;
        kiln_record_put_string(record, is_folder ? option->name : word);
        kiln_record_put_string(record, is_folder ? "" : value);
    }
}

void kiln_options_finish(struct kiln_options *options)
{
    kiln_strings_finish(&options->words);
    kiln_strings_finish(&options->include_folders);
    kiln_strings_finish(&options->front_end);
    kiln_strings_finish(&options->back_end);
    kiln_strings_finish(&options->for_clang);
    kiln_strings_finish(&options->for_driver);
    kiln_strings_finish(&options->driver_adds);
    kiln_strings_finish(&options->driver_drops);
    free(options->temps_prefix);
}
