/*
 * A clue of a mistake stands behind a test, which the optimiser removes wherever it can tell the answer. Even so it may
 * change the code around it, so only accesses that the sanitizer could not judge by itself are given one.
 */
#include "compiler/clues.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/clues_of_unset.h"

/* As IR numbers them. */
enum { GENERIC, GLOBAL, PRIVATE = 5 };

struct writer {
    struct kiln_text out;
    unsigned wanted, serial;
    bool has_clues;
    /* For the function that is being read. Of a pointer, `marked` says that an index in it varies, and `uses` gives the
       bytes of the scalars that it last counted in. */
    struct kiln_function function;
};

struct pointer {
    struct kiln_span text, value; /* with its type, and without */
    unsigned space;
    const struct kiln_instruction *source; /* NULL for an argument or a constant */
};

static struct kiln_span part_at(struct kiln_span list, unsigned index)
{
    struct kiln_span part = {"", 0};
    for (unsigned i = 0; i <= index; i++)
        kiln_ir_take_part(&list, ',', &part);
    return part;
}

/* Empty if there is none. */
static struct kiln_span part_beginning(struct kiln_span list, const char *prefix)
{
    struct kiln_span part;
    while (kiln_ir_take_part(&list, ',', &part) && !kiln_span_begins(part, prefix))
        continue;
    return part;
}

static bool take_word(struct kiln_span *text, const char *word)
{
    struct kiln_span rest = *text, first;
    bool is_there = kiln_ir_take_part(&rest, ' ', &first) && kiln_ir_is(first, word);
    *text = is_there ? kiln_span_trim(rest) : *text;
    return is_there;
}

/* `text` is empty unless the operand is a pointer. */
static struct pointer read_pointer(const struct writer *writer, struct kiln_span operand)
{
    struct pointer pointer = {.text = operand};
    struct kiln_span space;
    if (!take_word(&operand, "ptr"))
        return (struct pointer){0};
    if (kiln_span_begins(operand, "addrspace(") && kiln_ir_take_part(&operand, ' ', &space))
        pointer.space = (unsigned)strtoul((const char *)space.data + strlen("addrspace("), NULL, 10);
    pointer.value = kiln_span_trim(operand);
    pointer.source = kiln_function_definition(&writer->function, pointer.value);
    return pointer;
}

/* Of a number, or of an array's innermost element if that is one. Otherwise 0. */
static unsigned scalar_bytes(struct kiln_span type)
{
    static const char *const by_size[] = {"i8", "i16 half", "i32 float", "i64 double"};
    struct kiln_span word, last = {"", 0};
    if (memchr(type.data, '<', type.size))
        return 0;
    while (kiln_ir_take_word(&type, &word))
        last = word;
    for (unsigned i = 0; i < KILN_COUNT(by_size); i++)
        if (kiln_ir_is_among(last, by_size[i]))
            return 1U << i;
    return 0;
}

static void inherit(struct kiln_instruction *heir, const struct kiln_instruction *source)
{
    if (heir && source) {
        heir->marked |= source->marked;
        heir->uses = heir->uses ? heir->uses : source->uses;
    }
}

/* Follows pointers through sums, and through the variables that the front end keeps everything in. */
static void trace(const struct writer *writer, struct kiln_instruction *instruction)
{
    struct kiln_span first = part_at(instruction->operands, 0), second = part_at(instruction->operands, 1);
    if (kiln_instruction_is(instruction, "getelementptr")) {
        struct kiln_span index;
        for (unsigned i = 2; (index = part_at(instruction->operands, i)).size; i++)
            instruction->marked |= kiln_span_begins(kiln_ir_last_token(index), "%");
        instruction->uses = scalar_bytes(first);
        inherit(instruction, read_pointer(writer, second).source);
    } else if (kiln_instruction_is(instruction, "load") && kiln_span_begins(first, "ptr")) {
        inherit(instruction, read_pointer(writer, second).source);
    } else if (kiln_instruction_is(instruction, "store") && kiln_span_begins(first, "ptr")) {
        struct kiln_instruction *variable =
            kiln_function_definition(&writer->function, read_pointer(writer, second).value);
        inherit(variable, read_pointer(writer, first).source);
    }
}

/* Ends a line with the access's own place in the source. */
static void end_line(struct writer *writer, const struct kiln_instruction *access)
{
    struct kiln_span place = part_beginning(access->operands, "!dbg");
    kiln_text_printf(&writer->out, "%s%.*s\n", place.size ? ", " : "", KILN_SPAN(place));
    writer->has_clues = true;
}

static void write_kind(struct writer *writer, const struct kiln_instruction *access, enum kiln_clue clue)
{
    kiln_text_printf(&writer->out, "  call void asm sideeffect \"s_nop %u\", \"~{memory}\"() nounwind",
                     kiln_clue_operand(clue));
    end_line(writer, access);
}

/* The test is the last value that was written. */
static void write_mistake(struct writer *writer, const struct kiln_instruction *access, enum kiln_clue clue)
{
    kiln_text_printf(&writer->out, "  call void @__kiln_clue_%d(i1 %%clue.%u)", clue, writer->serial);
    end_line(writer, access);
}

static void check_array(struct writer *writer, const struct kiln_instruction *access, struct pointer pointer,
                        struct kiln_span type)
{
    if (pointer.space != PRIVATE || !pointer.source || !pointer.source->marked ||
        kiln_instruction_is(pointer.source, "alloca"))
        return;
    unsigned n = ++writer->serial;
    kiln_text_printf(&writer->out,
                     "  %%clue.%u.room = call i32 @llvm.objectsize.i32.p5(%.*s, i1 false, i1 true, i1 true)\n"
                     "  %%clue.%u = icmp ult i32 %%clue.%u.room, "
                     "ptrtoint (ptr getelementptr (%.*s, ptr null, i32 1) to i32)\n",
                     n, KILN_SPAN(pointer.text), n, n, KILN_SPAN(type));
    write_mistake(writer, access, KILN_CLUE_OUTSIDE_PRIVATE_ARRAY);
}

/* Private memory is left out: asking for an address there would keep its variable out of registers. */
static void check_alignment(struct writer *writer, const struct kiln_instruction *access, struct pointer pointer,
                            struct kiln_span type)
{
    unsigned long long alignment;
    if (!kiln_span_begins(type, "<") || pointer.space == GENERIC || pointer.space == PRIVATE || !pointer.source ||
        !pointer.source->uses ||
        !kiln_literal_read(kiln_ir_last_token(part_beginning(access->operands, "align")), &alignment) ||
        alignment <= pointer.source->uses)
        return;
    unsigned n = ++writer->serial;
    kiln_text_printf(&writer->out,
                     "  %%clue.%u.address = ptrtoint %.*s to i32\n"
                     "  %%clue.%u.rest = and i32 %%clue.%u.address, %llu\n"
                     "  %%clue.%u = icmp ne i32 %%clue.%u.rest, 0\n",
                     n, KILN_SPAN(pointer.text), n, n, alignment - 1, n, n);
    write_mistake(writer, access, KILN_CLUE_MISALIGNED);
}

/* Writes the tests that a load or a store needs, and gives its kind. */
static enum kiln_clue examine_access(struct writer *writer, const struct kiln_instruction *access)
{
    struct kiln_span first = part_at(access->operands, 0), type;
    if (take_word(&first, "atomic"))
        return KILN_CLUE_ATOMIC;
    bool is_volatile = take_word(&first, "volatile");
    kiln_ir_take_part(&first, ' ', &type);
    struct pointer pointer = read_pointer(writer, part_at(access->operands, 1));
    if (writer->wanted & KILN_CLUES_OF_BOUNDS && !kiln_ir_is(type, "ptr")) {
        check_array(writer, access, pointer, type);
        check_alignment(writer, access, pointer, type);
    }
    bool is_store = kiln_instruction_is(access, "store");
    return is_volatile && is_store && pointer.space == GLOBAL ? KILN_CLUE_VOLATILE : KILN_CLUE_PLAIN;
}

/* The other atomic built-ins have instructions of their own. */
static enum kiln_clue kind_of_call(const struct kiln_instruction *call)
{
    const char *at = call->operands.data;
    struct kiln_span callee;
    while ((callee = kiln_ir_token(&at)).size && !kiln_span_begins(callee, "@"))
        continue;
    if (!kiln_span_begins(callee, "@_Z"))
        return KILN_CLUE_PLAIN;
    const char *name = (const char *)callee.data + strlen("@_Z");
    name += strspn(name, "0123456789");
    bool looks_plain = kiln_starts_with(name, "atomic_load") || kiln_starts_with(name, "atomic_store") ||
                       kiln_starts_with(name, "atomic_flag_clear");
    return looks_plain ? KILN_CLUE_ATOMIC : KILN_CLUE_PLAIN;
}

static void write_body(struct writer *writer, struct kiln_span body)
{
    writer->out.failed |= !kiln_function_init(&writer->function, body);
    for (size_t i = 0; i < writer->function.count; i++) {
        struct kiln_instruction *instruction = &writer->function.instructions[i];
        enum kiln_clue kind = kiln_instruction_is(instruction, "load store") ? examine_access(writer, instruction)
                              : kiln_instruction_is(instruction, "call")     ? kind_of_call(instruction)
                                                                             : KILN_CLUE_PLAIN;
        trace(writer, instruction);
        bool has_clue = kind != KILN_CLUE_PLAIN && writer->wanted & KILN_CLUES_OF_ORDER;
        struct kiln_span line;
        kiln_take_line(&body, &line);
        if (has_clue)
            write_kind(writer, instruction, kind);
        kiln_text_printf(&writer->out, "%.*s\n", KILN_SPAN(line));
        if (has_clue)
            write_kind(writer, instruction, KILN_CLUE_PLAIN);
        if (writer->wanted & KILN_CLUES_OF_UNSET)
            writer->has_clues |= kiln_write_unset_clue(&writer->function, instruction, ++writer->serial, &writer->out);
    }
    kiln_function_finish(&writer->function);
}

static void write_module(struct writer *writer, struct kiln_span text)
{
    for (struct kiln_span line; kiln_take_line(&text, &line);) {
        kiln_text_printf(&writer->out, "%.*s\n", KILN_SPAN(line));
        if (!kiln_span_begins(line, "define "))
            continue;
        struct kiln_span body = text;
        while (kiln_take_line(&text, &line) && !kiln_span_begins(line, "}"))
            continue;
        body.size -= text.size;
        write_body(writer, body);
    }
}

/* Empty unless it is a local variable. */
static struct kiln_span local_type(const struct kiln_module *module, const struct kiln_global *global)
{
    const char *at = module->lines.items[global->line];
    struct kiln_span type = {"", 0};
    if (!global->is_function && global->is_defined && kiln_ir_seek(&at, "addrspace").size &&
        kiln_starts_with(at, "(3)") && kiln_ir_seek(&at, "global").size)
        kiln_ir_take_part(&(struct kiln_span){at, strlen(at)}, ' ', &type);
    return type;
}

static void find_local_variables(const struct kiln_module *module, const struct kiln_global *function,
                                 struct kiln_strings *out_names)
{
    for (size_t line = function->line + 1; line < function->end; line++) {
        const char *at = module->lines.items[line];
        for (struct kiln_span token; strchr(at, '@') && (token = kiln_ir_token(&at)).size;) {
            const struct kiln_global *global = kiln_span_begins(token, "@") ? kiln_module_find(module, token) : NULL;
            if (global && local_type(module, global).size && !kiln_strings_contain(out_names, global->name))
                kiln_strings_add(out_names, global->name);
        }
    }
}

/* Appends the clue to `clues`. */
static void add_gap(struct kiln_module *module, const struct kiln_global *variable, struct kiln_text *clues)
{
    struct kiln_span type = local_type(module, variable);
    char *padded = kiln_format("{ %.*s, [%d x i8] }", KILN_SPAN(type), KILN_LOCAL_GAP_BYTES);
    clues->failed |= !padded;
    if (!padded)
        return;
    kiln_text_printf(clues,
                     "  call void asm sideeffect \"s_cmp_eq_u32 $0, %d\", \"s,~{scc}\"(ptr addrspace(3) getelementptr "
                     "(%s, ptr addrspace(3) %s, i32 0, i32 1)) nounwind willreturn inaccessiblememonly\n",
                     KILN_GAP_CLUE, padded, variable->name);
    kiln_module_replace(module, variable->line, type, padded);
    free(padded);
}

/* An array that is alone ends where the kernel's LDS does. Gaps beside a local argument might leave it no room. */
static bool add_gaps(struct kiln_module *module, const struct kiln_global *function)
{
    struct kiln_strings names = {0};
    struct kiln_text clues = {0};
    if (!strstr(kiln_module_arguments(module, function->line), "addrspace(3)"))
        find_local_variables(module, function, &names);
    for (size_t i = 0; names.count > 1 && i < names.count; i++) {
        const struct kiln_global *variable = kiln_module_find(module, kiln_span_of(names.items[i]));
        if (kiln_span_begins(local_type(module, variable), "["))
            add_gap(module, variable, &clues);
    }
    bool has_gaps = clues.size;
    if (has_gaps) {
        size_t first =
            function->line + 1 + !kiln_starts_with(module->lines.items[function->line + 1], " "); /* a label */
        kiln_module_replace(module, first, (struct kiln_span){module->lines.items[first], 0}, kiln_text_string(&clues));
    }
    module->lines.failed |= names.failed || clues.failed;
    kiln_strings_finish(&names);
    kiln_text_finish(&clues);
    return has_gaps;
}

static void write_helpers(struct kiln_text *out)
{
    for (enum kiln_clue clue = KILN_CLUE_OUTSIDE_PRIVATE_ARRAY; clue < KILN_CLUE_COUNT; clue++)
        kiln_text_printf(
            out,
            "define internal void @__kiln_clue_%d(i1 %%is_due) alwaysinline nounwind {\n"
            "start:\n"
            "  br i1 %%is_due, label %%due, label %%end\n"
            "due:\n"
            "  call void asm sideeffect \"s_nop %u\", \"\"() nounwind willreturn nomerge inaccessiblememonly\n"
            "  br label %%end\n"
            "end:\n"
            "  ret void\n"
            "}\n",
            clue, kiln_clue_operand(clue));
}

void kiln_leave_clues(struct kiln_module *module, unsigned wanted, unsigned language)
{
    if (!wanted || module->lines.failed)
        return;
    struct kiln_text text = {0};
    struct writer writer = {.wanted = wanted};
    for (size_t i = 0; wanted & KILN_CLUES_OF_GAPS && i < module->global_count; i++)
        if (module->globals[i].is_function && module->globals[i].is_defined)
            writer.has_clues |= add_gaps(module, &module->globals[i]);
    kiln_module_write(module, &text);
    write_module(&writer, kiln_text_span(&text));
    if (writer.has_clues) {
        write_helpers(&writer.out);
        kiln_module_finish(module);
        kiln_module_read(module, kiln_text_span(&writer.out));
        module->is_changed = true;
        kiln_module_declare(module, "i32", "@llvm.objectsize.i32.p5", "ptr addrspace(5), i1, i1, i1");
    }
    /* Earlier languages have no atomic loads and stores to speak for. */
    if (wanted & KILN_CLUES_OF_ORDER && language >= 200)
        kiln_module_append(module, "module asm \".pushsection " KILN_CLUES_SECTION "\\0A.popsection\"");
    module->lines.failed |= text.failed || writer.out.failed;
    kiln_text_finish(&text);
    kiln_text_finish(&writer.out);
}
