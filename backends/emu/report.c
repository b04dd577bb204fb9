#include "backends/emu/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "amdgpu/arguments.h"
#include "base/log.h"
#include "base/settings.h"
#include "lines/lines.h"
#include "os/file.h"

/* Within this many bytes of some allocation, that one is probably what the kernel meant. */
enum { NEAR_MISS_BYTES = 1 << 20 };

/* So that the report names the work-item as get_global_id() does. */
static void add_global_offset(const struct kiln_launch *launch, struct kiln_emu_fault *fault)
{
    for (uint32_t i = 0; i < launch->kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &launch->kernel->arguments[i];
        unsigned axis = argument->kind - KILN_ARGUMENT_HIDDEN_GLOBAL_OFFSET_X;
        if (axis < 3)
            fault->global_id[axis] += kiln_argument_load(argument, launch->arguments);
    }
}

/* 0 for an address inside. */
static uint64_t distance(uint64_t address, uint64_t start, uint64_t size)
{
    return address < start ? start - address : address - KILN_MIN(address, start + size - 1);
}

static const struct kiln_alloc *buffer_of(const struct kiln_launch *launch, const struct kiln_argument_info *argument)
{
    if (argument->kind != KILN_ARGUMENT_GLOBAL_BUFFER)
        return NULL;
    for (size_t i = 0; i < launch->alloc_count; i++)
        if (distance(kiln_argument_load(argument, launch->arguments), launch->allocs[i]->address,
                     launch->allocs[i]->size) == 0)
            return launch->allocs[i];
    return NULL;
}

/* The application never sees a GPU address, so it knows a buffer only as one of the kernel's arguments. */
static void name_nearest_argument(const struct kiln_launch *launch, struct kiln_emu_fault *fault)
{
    struct kiln_emu_mapping *nearest = &fault->nearest;
    uint64_t miss = distance(fault->address, nearest->address, nearest->size);
    uint64_t limit = miss <= NEAR_MISS_BYTES ? miss + 1 : UINT64_MAX;
    for (uint32_t i = 0; i < launch->kernel->visible_count; i++) {
        const struct kiln_argument_info *argument = &launch->kernel->arguments[i];
        const struct kiln_alloc *buffer = buffer_of(launch, argument);
        if (!buffer)
            continue;
        miss = distance(fault->address, buffer->address, buffer->size);
        if (miss >= limit && buffer->address != nearest->address) /* whose mapping may be padded */
            continue;
        limit = miss;
        *nearest = (struct kiln_emu_mapping){.address = buffer->address, .size = buffer->size};
        snprintf(nearest->label, sizeof nearest->label, "the buffer of argument %u%s%.28s", i,
                 *argument->name ? ", " : "", argument->name);
    }
}

/* NULL if the kernel was given none. */
static const struct kiln_argument_info *null_argument(const struct kiln_launch *launch)
{
    for (uint32_t i = 0; i < launch->kernel->visible_count; i++) {
        const struct kiln_argument_info *argument = &launch->kernel->arguments[i];
        if (argument->kind == KILN_ARGUMENT_GLOBAL_BUFFER && !kiln_argument_load(argument, launch->arguments))
            return argument;
    }
    return NULL;
}

/* A 32-bit index may take a null argument far. In local and private memory, null is the last address. */
static bool is_null(const struct kiln_launch *launch, const struct kiln_emu_fault *fault)
{
    if (fault->kind == KILN_EMU_BAD_LDS_ADDRESS || fault->kind == KILN_EMU_SCRATCH_OVERFLOW)
        return fault->address == UINT32_MAX;
    uint64_t reach = null_argument(launch) ? UINT64_C(1) << 36 : NEAR_MISS_BYTES;
    return fault->kind == KILN_EMU_BAD_ADDRESS && fault->in_wave &&
           ((fault->address + reach) & KILN_EMU_ADDRESS_MASK) < 2 * reach;
}

static void explain_null(const struct kiln_launch *launch, struct kiln_text *text)
{
    const struct kiln_argument_info *argument = null_argument(launch);
    kiln_text_add(text, "; it went through a null pointer");
    if (argument)
        kiln_text_printf(text, ", and argument %td%s%.28s%s is null", argument - launch->kernel->arguments,
                         *argument->name ? " (" : "", argument->name, *argument->name ? ")" : "");
}

static struct kiln_places trace(const struct kiln_launch *launch, uint64_t pc, const struct kiln_emu_calls *calls)
{
    return kiln_lines_trace(launch->module->lines, launch->module->base, pc, calls->returns, calls->depth);
}

static void name_places(const struct kiln_places *places, struct kiln_text *text)
{
    for (size_t i = 0; i < places->count; i++) {
        kiln_text_add(text, i ? ", called from " : "");
        kiln_place_name(places->items[i], text);
    }
}

static void explain_stops(const struct kiln_launch *launch, const struct kiln_emu_fault *fault, struct kiln_text *text)
{
    kiln_text_printf(text, " (KILN_EMU_TIMEOUT); in group (%u, %u, %u)", fault->group[0], fault->group[1],
                     fault->group[2]);
    for (size_t i = 0; i < KILN_COUNT(fault->stops) && fault->stops[i].wave_count; i++) {
        const struct kiln_emu_stop *stop = &fault->stops[i];
        struct kiln_places places = trace(launch, stop->pc, &stop->calls);
        kiln_text_printf(text, "%s %u %s %s at ", i ? ";" : ",", stop->wave_count,
                         stop->wave_count == 1 ? "wave is" : "waves are", stop->is_at_barrier ? "waiting" : "running");
        name_places(&places, text);
        if (!places.count)
            kiln_text_printf(text, "entry%c0x%" PRIx64, stop->pc < fault->entry ? '-' : '+',
                             KILN_MAX(stop->pc, fault->entry) - KILN_MIN(stop->pc, fault->entry));
    }
}

/* For whoever started the program, which may well ignore the fault and exit with 0. */
static void record(const struct kiln_text *report)
{
    const char *path = kiln_setting_text(KILN_SETTING_EMU_FAULT_FILE);
    struct kiln_span text = kiln_span_trim(kiln_text_span(report));
    int error = path && !kiln_file_exists(path) ? kiln_file_write(path, text.data, text.size) : 0;
    if (error)
        kiln_log(KILN_LOG_FAULT, "cannot write %s: %s", path, strerror(error));
}

void kiln_emu_report(const struct kiln_launch *launch, struct kiln_emu_fault *fault, struct kiln_reason *reason)
{
    struct kiln_text text = {0};
    struct kiln_places places = fault->in_wave ? trace(launch, fault->pc, &fault->calls) : (struct kiln_places){0};
    name_places(&places, &text);
    snprintf(fault->place, sizeof fault->place, "%s", kiln_text_string(&text));
    kiln_text_finish(&text);

    add_global_offset(launch, fault);
    if (is_null(launch, fault))
        fault->nearest.size = 0;
    if (fault->nearest.size)
        name_nearest_argument(launch, fault);
    kiln_emu_fault_describe(fault, launch->kernel->name, reason);

    kiln_text_add(&text, reason->text);
    if (is_null(launch, fault))
        explain_null(launch, &text);
    if (fault->kind == KILN_EMU_TIMED_OUT)
        explain_stops(launch, fault, &text);
    if (!text.failed)
        kiln_refuse(reason, "%s", text.data);

    const char *why_no_lines = kiln_lines_why_none(launch->module->lines);
    kiln_text_add(&text, "\n");
    if (places.count)
        kiln_lines_quote(launch->module->lines, places.items[0], &text);
    else if (why_no_lines)
        kiln_text_printf(&text, "  Offsets stand in for lines: %s", why_no_lines);
    record(&text);
    kiln_text_finish(&text);
}
