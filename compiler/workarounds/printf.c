/* Each call of printf becomes a call of a function of its own, which writes a record for its format. */
#include "compiler/workarounds/printf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/printf.h"
#include "base/reason.h"

#define RECORD "ptr addrspace(1)"

extern const char kiln_printf_helpers[]; /* printf.ll */

enum { WORD = 4, MOST_ARGUMENTS = 256, FIRST_NODE = 1000000000 };

/* An entry has one size for a string, so a call with strings of unknown length has one for each class of length. */
enum { CLASS_COUNT = 4 };
#define CLASS_SIZE(class) (32U << 5 * (class))

struct argument {
    struct kiln_span item, type;
    enum { OTHER, INTEGER, REAL, POINTER } kind;
    unsigned lanes, bits;
};

struct lowering {
    struct kiln_module *module;
    unsigned buffer_offset; /* among the hidden arguments */
    unsigned entry_count, value_count;
    struct kiln_text functions, entries;
    /* The call in hand. Its first argument is the format. */
    const struct kiln_call *call;
    struct argument arguments[MOST_ARGUMENTS];
    size_t argument_count;
};

/* What one format of the call needs. Values are known by their numbers: %v1, %v2 and so on. */
struct record {
    struct kiln_text format;             /* as its entry has it */
    struct kiln_text sizes[CLASS_COUNT]; /* likewise, for each class */
    struct kiln_text before, stores;     /* the instructions on either side of the allocation */
    unsigned field_count, fixed_bytes, unbounded_strings;
    unsigned place, lengths; /* values: where the next field goes, and the unbounded strings' lengths, or'ed */
};

KILN_PRINTF(3) static unsigned emit(struct lowering *lowering, struct kiln_text *block, const char *format, ...)
{
    kiln_text_printf(block, "  %%v%u = ", ++lowering->value_count);
    va_list list;
    va_start(list, format);
    kiln_text_vprintf(block, format, list);
    va_end(list);
    kiln_text_add(block, "\n");
    return lowering->value_count;
}

static struct argument read_argument(struct kiln_span item)
{
    static const struct argument elements[] = {
        {{"i8", 2}, .kind = INTEGER, .bits = 8},   {{"i16", 3}, .kind = INTEGER, .bits = 16},
        {{"i32", 3}, .kind = INTEGER, .bits = 32}, {{"i64", 3}, .kind = INTEGER, .bits = 64},
        {{"half", 4}, .kind = REAL, .bits = 16},   {{"float", 5}, .kind = REAL, .bits = 32},
        {{"double", 6}, .kind = REAL, .bits = 64}, {{"ptr", 3}, .kind = POINTER, .bits = 64}};
    struct argument argument = {.item = item, .lanes = 1};
    const char *start = item.data, *at = start;
    if (*at == '<') {
        argument.lanes = (unsigned)strtoul(at + 1, NULL, 10);
        kiln_ir_seek(&at, "x");
    }
    struct kiln_span element = kiln_ir_token(&at);
    for (size_t i = 0; i < KILN_COUNT(elements); i++) {
        if (kiln_ir_is(element, elements[i].item.data)) {
            argument.kind = elements[i].kind;
            argument.bits = elements[i].bits;
        }
    }
    if (*start == '<' || kiln_starts_with(at, " addrspace("))
        kiln_ir_seek(&at, *start == '<' ? ">" : ")");
    argument.type = (struct kiln_span){start, (size_t)(at - start)};
    /* A struct travels as a pointer. */
    for (struct kiln_span word; at < start + item.size && (word = kiln_ir_token(&at)).size;)
        if (kiln_ir_is(word, "byval") || kiln_ir_is(word, "byref"))
            argument.kind = OTHER;
    return argument;
}

/* A size of 0 is that of the class. */
static void add_field(struct record *record, unsigned size)
{
    for (unsigned class = 0; class < CLASS_COUNT; class ++)
        kiln_text_printf(&record->sizes[class], "%u:", size ? size : CLASS_SIZE(class));
    record->field_count++;
    record->fixed_bytes += size;
    record->unbounded_strings += !size;
}

static void store(struct lowering *lowering, struct record *record, unsigned value, const char *type, unsigned size)
{
    kiln_text_printf(&record->stores, "  store %s %%v%u, " RECORD " %%v%u, align 4\n", type, value, record->place);
    record->place = emit(lowering, &record->stores, "getelementptr i8, " RECORD " %%v%u, i32 %u", record->place, size);
    add_field(record, size);
}

struct type_name {
    char text[32];
};

static struct type_name type_of(unsigned lanes, bool is_real, unsigned bits)
{
    const char *element = is_real      ? (bits == 64 ? "double" : "float")
                          : bits == 8  ? "i8"
                          : bits == 16 ? "i16"
                          : bits == 32 ? "i32"
                                       : "i64";
    struct type_name name;
    if (lanes > 1)
        snprintf(name.text, sizeof name.text, "<%u x %s>", lanes, element);
    else
        snprintf(name.text, sizeof name.text, "%s", element);
    return name;
}

static const char *resize(unsigned from, unsigned to, const char *extension)
{
    return from < to ? extension : from > to ? "trunc" : "bitcast";
}

/* AMD's runtime misreads elements of under 32 bits, so all are widened here. Returns the width that they get. */
static unsigned add_number(struct lowering *lowering, struct record *record, size_t index,
                           const struct kiln_printf_conversion *conversion)
{
    const struct argument *argument = &lowering->arguments[index];
    bool is_real = argument->kind == REAL;
    const char *extension = is_real ? "fpext" : strchr("di", conversion->letter) ? "sext" : "zext";
    unsigned lanes = argument->lanes, shown = conversion->bits ? conversion->bits : lanes > 1 ? argument->bits : 32;
    if (is_real || conversion->letter == 'p')
        shown = is_real ? KILN_MAX(argument->bits, 32) : 64;
    unsigned stored = KILN_MAX(shown, 32);

    struct type_name as_shown = type_of(lanes, is_real, shown), as_stored = type_of(lanes, is_real, stored);
    unsigned value = emit(lowering, &record->stores, "%s %.*s %%a%zu to %s",
                          argument->kind == POINTER ? "ptrtoint" : resize(argument->bits, shown, extension),
                          KILN_SPAN(argument->type), index, as_shown.text);
    value = emit(lowering, &record->stores, "%s %s %%v%u to %s", resize(shown, stored, extension), as_shown.text, value,
                 as_stored.text);
    store(lowering, record, value, as_stored.text, (lanes == 3 ? 4 : lanes) * stored / 8);
    return stored;
}

/* The length of the longest literal, or -1 if the string may be something else. */
static long longest_of(const struct kiln_module *module, const struct kiln_literals *literals)
{
    long longest = literals->kind == KILN_LITERALS_EXACT && !literals->names.failed ? 0 : -1;
    for (size_t i = 0; longest >= 0 && i < literals->names.count; i++) {
        struct kiln_text text = {0};
        kiln_literal_text(module, kiln_span_of(literals->names.items[i]), &text);
        longest = text.failed ? -1 : KILN_MAX(longest, (long)text.size);
        kiln_text_finish(&text);
    }
    return longest;
}

static void add_string(struct lowering *lowering, struct record *record, size_t index, int precision)
{
    const struct argument *argument = &lowering->arguments[index];
    struct kiln_literals literals = kiln_literals_of(lowering->module, lowering->call->caller, argument->item);
    long longest = longest_of(lowering->module, &literals);
    long bound = precision >= 0 && (longest < 0 || precision < longest) ? precision : longest;
    bool has_one_length = longest >= 0 && literals.names.count == 1;
    kiln_strings_finish(&literals.names);

    struct kiln_text *before = &record->before;
    unsigned string =
        emit(lowering, before, "%s %.*s %%a%zu to ptr", kiln_ir_is(argument->type, "ptr") ? "bitcast" : "addrspacecast",
             KILN_SPAN(argument->type), index);
    if (longest < 0)
        string = emit(lowering, before, "call ptr @__kiln_printf_or_null(ptr %%v%u)", string);
    /* A string that passes the last class asks for more room than any buffer has. */
    unsigned length = has_one_length ? emit(lowering, before, "add i32 0, %ld", bound)
                                     : emit(lowering, before, "call i32 @__kiln_printf_length(ptr %%v%u, i32 %ld)",
                                            string, bound < 0 ? (long)CLASS_SIZE(CLASS_COUNT - 1) : bound);
    if (bound < 0)
        record->lengths =
            emit(lowering, &record->before, "or i32 %%v%u, %%v%u", length, record->lengths ? record->lengths : length);
    record->place =
        emit(lowering, &record->stores, "call " RECORD " @__kiln_printf_string(" RECORD " %%v%u, ptr %%v%u, i32 %%v%u)",
             record->place, string, length);
    add_field(record, bound < 0 ? 0 : KILN_ROUND_UP((unsigned)bound + 1, WORD));
}

static bool suits(const struct argument *argument, const struct kiln_printf_conversion *conversion)
{
    if (argument->lanes != conversion->lanes)
        return false;
    if (conversion->letter == 's')
        return argument->kind == POINTER;
    return strchr("fFeEgGaA", conversion->letter) ? argument->kind == REAL
                                                  : argument->kind == INTEGER || argument->kind == POINTER;
}

/* Moves past the conversion at `*cursor`, which takes the argument `index`. */
static bool add_conversion(struct lowering *lowering, struct record *record, const char **cursor, size_t index,
                           struct kiln_reason *reason)
{
    const char *start = *cursor;
    struct kiln_printf_conversion conversion;
    if (!kiln_printf_read_conversion(start + 1, &conversion))
        return kiln_refuse(reason, "'%.*s' is no conversion of OpenCL C, or has a width or precision above %d",
                           (int)KILN_MIN(strcspn(start, " \n"), 16U), start, KILN_PRINTF_FIELD_LIMIT);
    int size = (int)(conversion.end - start);
    if (index >= lowering->argument_count)
        return kiln_refuse(reason, "'%.*s' has no argument", size, start);
    if (!suits(&lowering->arguments[index], &conversion))
        return kiln_refuse(reason, "'%.*s' does not suit the type of argument %zu", size, start, index + 1);

    bool is_long = false;
    if (conversion.letter == 's')
        add_string(lowering, record, index, conversion.precision);
    else
        is_long = add_number(lowering, record, index, &conversion) == 64 &&
                  (conversion.lanes > 1 || strchr("diouxX", conversion.letter));
    kiln_text_printf(&record->format, "%.*s%s%c", (int)strspn(start, "%-+ #.v0123456789"), start, is_long ? "l" : "",
                     conversion.letter);
    *cursor = conversion.end;
    return true;
}

static void add_character(struct lowering *lowering, struct record *record, char character)
{
    static const char controls[] = "\a\b\f\n\r\v", letters[] = "abfnrv";
    const char *control = strchr(controls, character);
    if (character == '\\') {
        /* Entries have no escape for it. */
        kiln_text_add(&record->format, "%c");
        store(lowering, record, emit(lowering, &record->stores, "add i32 0, %d", character), "i32", WORD);
    } else if (control) {
        kiln_text_printf(&record->format, "\\5C%c", letters[control - controls]);
    } else {
        const char *form = character == ':' ? "\\5C72" : character == '"' ? "\\22" : NULL;
        kiln_text_append(&record->format, form ? form : &character, form ? strlen(form) : 1);
    }
}

static void write_record(struct lowering *lowering, struct record *record, unsigned start)
{
    unsigned id = lowering->entry_count + 1;
    for (unsigned class = 0; class < (record->unbounded_strings ? CLASS_COUNT : 1); class ++) {
        lowering->entry_count++;
        kiln_text_printf(&lowering->entries, "!%u = !{!\"0%u:%u:%s%s\"}\n", FIRST_NODE + lowering->entry_count,
                         lowering->entry_count, record->field_count, kiln_text_string(&record->sizes[class]),
                         kiln_text_string(&record->format));
    }

    struct kiln_text *block = &lowering->functions;
    kiln_text_add(block, kiln_text_string(&record->before));
    unsigned class = record->lengths
                         ? emit(lowering, block, "call i32 @__kiln_printf_class(i32 %%v%u)", record->lengths)
                         : emit(lowering, block, "add i32 0, 0");
    unsigned size = emit(lowering, block, "mul i32 %%v%u, 5", class);
    size = emit(lowering, block, "shl i32 %u, %%v%u", record->unbounded_strings * CLASS_SIZE(0), size);
    size = emit(lowering, block, "add i32 %%v%u, %u", size, WORD + record->fixed_bytes);
    unsigned entry = emit(lowering, block, "add i32 %%v%u, %u", class, id);
    kiln_text_printf(block, "  %%v%u = call " RECORD " @__kiln_printf_begin(i32 %%v%u, i32 %%v%u, i32 %u)\n", start,
                     entry, size, lowering->buffer_offset);
    unsigned is_full = emit(lowering, block, "icmp eq " RECORD " %%v%u, null", start);
    kiln_text_printf(block, "  br i1 %%v%u, label %%lost, label %%room%u\nroom%u:\n%s  ret i32 0\n", is_full, id, id,
                     kiln_text_string(&record->stores));
}

/* Adds blocks that print `format` and return. With a `name`, they run only if that is the format which was passed. */
static bool add_format(struct lowering *lowering, const char *name, const char *format, struct kiln_reason *reason)
{
    unsigned start = ++lowering->value_count;
    struct record record = {.place = start};
    bool printable = true;
    size_t index = 1;
    for (const char *at = format; *at && printable;) {
        if (kiln_starts_with(at, "%%")) {
            kiln_text_add(&record.format, "%%");
            at += 2;
        } else if (*at == '%') {
            printable = add_conversion(lowering, &record, &at, index++, reason);
        } else {
            add_character(lowering, &record, *at++);
        }
    }

    struct kiln_text *block = &lowering->functions;
    if (printable && name) {
        unsigned is_it = emit(lowering, block, "icmp eq %.*s %%a0, %s", KILN_SPAN(lowering->arguments[0].type), name);
        kiln_text_printf(block, "  br i1 %%v%u, label %%is%u, label %%not%u\nis%u:\n", is_it, start, start, start);
    }
    if (printable)
        write_record(lowering, &record, start);
    if (printable && name)
        kiln_text_printf(block, "not%u:\n", start);

    struct kiln_text *texts[3 + CLASS_COUNT] = {&record.format, &record.before, &record.stores};
    for (size_t i = 0; i < KILN_COUNT(texts); i++) {
        struct kiln_text *text = texts[i] ? texts[i] : &record.sizes[i - 3];
        block->failed |= text->failed;
        kiln_text_finish(text);
    }
    return printable;
}

static bool add_formats(struct lowering *lowering, const struct kiln_literals *formats, struct kiln_reason *reason)
{
    if (formats->kind == KILN_LITERALS_OTHER)
        return kiln_refuse(reason, "its format is not a string literal, nor a choice among them");
    bool is_exact = formats->kind == KILN_LITERALS_EXACT, printable = true;
    for (size_t i = 0; i < formats->names.count && printable; i++) {
        const char *name = formats->names.items[i];
        struct kiln_text format = {0};
        kiln_literal_text(lowering->module, kiln_span_of(name), &format);
        bool is_last = is_exact && i + 1 == formats->names.count;
        printable = add_format(lowering, is_last ? NULL : name, kiln_text_string(&format), reason) || !is_exact;
        lowering->functions.failed |= format.failed;
        kiln_text_finish(&format);
    }
    if (!is_exact || !formats->names.count)
        add_format(lowering, NULL, "(printf: the format is no literal that suits the arguments)\n", reason);
    return printable;
}

/* The value of a field of a metadata node, such as the 3 of "line: 3". */
static struct kiln_span field_of(const char *node, const char *name)
{
    kiln_ir_seek(&node, name);
    kiln_ir_token(&node);
    return kiln_ir_token(&node);
}

static void report(const struct lowering *lowering, const char *problem, struct kiln_text *log)
{
    const struct kiln_module *module = lowering->module;
    const char *at = module->lines.items[lowering->call->line];
    kiln_ir_seek(&at, "!dbg");
    const char *location = kiln_module_node(module, kiln_ir_token(&at));
    const char *scope = kiln_module_node(module, field_of(location, "scope"));
    if (*location) {
        kiln_ir_unquote(field_of(kiln_module_node(module, field_of(scope, "file")), "filename"), log);
        kiln_text_printf(log, ":%.*s:%.*s: ", KILN_SPAN(field_of(location, "line")),
                         KILN_SPAN(field_of(location, "column")));
    } else {
        kiln_text_printf(log, "in %s: ", lowering->call->caller->name + 1);
    }
    kiln_text_printf(log, "error: this printf cannot be printed: %s\n", problem);
}

bool kiln_printf_has_chosen_format(const struct kiln_module *module, const struct kiln_call *call)
{
    const char *at = kiln_module_arguments(module, call->line);
    struct kiln_span format;
    kiln_ir_item(&at, &format);
    return strcmp(call->callee->name, "@printf") == 0 && *(const char *)kiln_ir_last_token(format).data != '@';
}

/* Writes the function for the call in hand, and the call of it that is to stand in its place. */
static bool lower_call(struct lowering *lowering, bool only_literal, struct kiln_text *new_call, struct kiln_text *log)
{
    const struct kiln_call *call = lowering->call;
    const char *at = kiln_module_arguments(lowering->module, call->line);
    struct kiln_text *functions = &lowering->functions;
    kiln_text_printf(functions, "define internal i32 @__kiln_printf.%zu(", call->line);
    kiln_text_printf(new_call, "call i32 @__kiln_printf.%zu(", call->line);
    lowering->argument_count = 0;
    for (struct kiln_span item; kiln_ir_item(&at, &item) && lowering->argument_count < MOST_ARGUMENTS;) {
        size_t index = lowering->argument_count++;
        const struct argument *argument = &lowering->arguments[index];
        lowering->arguments[index] = read_argument(item);
        if (argument->kind != OTHER) {
            kiln_text_printf(functions, "%s%.*s %%a%zu", index ? ", " : "", KILN_SPAN(argument->type), index);
            kiln_text_printf(new_call, "%s%.*s", index ? ", " : "", KILN_SPAN(item));
        }
    }
    kiln_text_add(functions, ") alwaysinline nounwind {\n");

    if (only_literal && kiln_printf_has_chosen_format(lowering->module, call))
        return true;
    struct kiln_span format = lowering->argument_count ? lowering->arguments[0].item : kiln_span_of("");
    struct kiln_reason reason;
    struct kiln_literals formats = kiln_literals_of(lowering->module, call->caller, format);
    if (formats.kind == KILN_LITERALS_STORED)
        kiln_add_stored_literals(lowering->module, &formats.names);
    bool printable = add_formats(lowering, &formats, &reason);
    if (!printable)
        report(lowering, reason.text, log);
    kiln_text_add(functions, "lost:\n  ret i32 -1\n}\n");
    functions->failed |= formats.names.failed;
    kiln_strings_finish(&formats.names);
    return printable;
}

static void replace_call(struct kiln_module *module, size_t line, const char *new_call)
{
    const char *at = module->lines.items[line], *start = kiln_ir_seek(&at, "call").data;
    at = kiln_module_arguments(module, line);
    for (struct kiln_span argument; kiln_ir_item(&at, &argument);)
        continue;
    kiln_module_replace(module, line, (struct kiln_span){start, (size_t)(at - start)}, new_call);
}

static void add_definitions(struct lowering *lowering)
{
    struct kiln_module *module = lowering->module;
    kiln_module_declare(module, RECORD, "@__printf_alloc", "i32");
    kiln_module_declare(module, "ptr addrspace(4)", "@llvm.amdgcn.implicitarg.ptr", "");
    kiln_module_append(module, kiln_printf_helpers);
    kiln_module_append(module, kiln_text_string(&lowering->functions));
    for (unsigned i = 1; i <= lowering->entry_count; i++)
        kiln_text_printf(&lowering->entries, "%s!%u", i == 1 ? "!llvm.printf.fmts = !{" : ", ", FIRST_NODE + i);
    kiln_text_add(&lowering->entries, "}");
    kiln_module_append(module, kiln_text_string(&lowering->entries));
}

/* The calls change only once all have been read, as following a pointer may lead through any of them. */
static bool lower_calls(struct lowering *lowering, bool only_check, struct kiln_text *log)
{
    struct kiln_module *module = lowering->module;
    const struct kiln_global *callee = kiln_module_find(module, kiln_span_of("@printf"));
    if (!callee || callee->is_defined)
        return true;

    struct kiln_strings new_calls = {0};
    bool printable = true;
    for (lowering->call = module->calls; lowering->call < module->calls + module->call_count; lowering->call++) {
        struct kiln_text new_call = {0};
        if (lowering->call->callee == callee) {
            printable &= lower_call(lowering, only_check, &new_call, log);
            kiln_strings_adopt(&new_calls, kiln_text_take(&new_call));
        }
    }
    if (printable && !only_check && new_calls.count && !new_calls.failed) {
        for (size_t i = 0, done = 0; i < module->call_count; i++)
            if (module->calls[i].callee == callee)
                replace_call(module, module->calls[i].line, new_calls.items[done++]);
        add_definitions(lowering);
    }
    module->lines.failed |= new_calls.failed || lowering->functions.failed || lowering->entries.failed;
    kiln_strings_finish(&new_calls);
    kiln_text_finish(&lowering->functions);
    kiln_text_finish(&lowering->entries);
    return printable;
}

bool kiln_printf_lower(struct kiln_module *module, unsigned object_version, struct kiln_text *log)
{
    return lower_calls(&(struct lowering){.module = module, .buffer_offset = object_version < 5 ? 24 : 72}, false, log);
}

bool kiln_printf_check(struct kiln_module *module, struct kiln_text *log)
{
    return lower_calls(&(struct lowering){.module = module}, true, log);
}
