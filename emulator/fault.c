#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "emulator/job.h"
#include "emulator/watcher.h"

static void record(struct kiln_emu_fault *fault, enum kiln_emu_fault_kind kind, const char *format, va_list arguments)
{
    *fault = (struct kiln_emu_fault){.kind = kind};
    vsnprintf(fault->what, sizeof fault->what, format, arguments);
}

bool kiln_fault(struct kiln_emu_fault *fault, enum kiln_emu_fault_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(fault, kind, format, arguments);
    va_end(arguments);
    return false;
}

void kiln_wave_fault(struct kiln_wave *wave, const struct kiln_instruction *instruction, unsigned lane,
                     enum kiln_emu_fault_kind kind, const char *format, ...)
{
    if (wave->status == KILN_WAVE_FAULTED)
        return;
    struct kiln_emu_fault *fault = wave->fault;
    va_list arguments;
    va_start(arguments, format);
    record(fault, kind, format, arguments);
    va_end(arguments);
    fault->pc = instruction ? instruction->pc : wave->pc;
    fault->calls = wave->calls;
    if (instruction)
        snprintf(fault->instruction, sizeof fault->instruction, "%.*s", (int)sizeof fault->instruction - 1,
                 kiln_instruction_text(instruction).text);
    wave->status = KILN_WAVE_FAULTED;
    wave->faulting_lane = lane;
}

void kiln_wave_fault_at(struct kiln_wave *wave, const struct kiln_instruction *instruction, unsigned lane,
                        struct kiln_bad_access access)
{
    if (wave->status == KILN_WAVE_FAULTED)
        return;
    char place[80];
    bool is_local = access.kind == KILN_EMU_BAD_LDS_ADDRESS, is_private = access.kind == KILN_EMU_SCRATCH_OVERFLOW;
    if (is_local || is_private)
        snprintf(place, sizeof place, "outside its %" PRIu32 " bytes of %s memory",
                 is_local ? wave->lds_bytes : wave->environment->scratch_wave_bytes / wave->width,
                 is_local ? "local" : "private");
    else
        snprintf(place, sizeof place,
                 access.kind == KILN_EMU_READ_ONLY ? "which is read-only" : "outside every allocation");
    kiln_wave_fault(wave, instruction, lane, access.kind, "%s %" PRIu64 " byte%s at 0x%" PRIx64 ", %s",
                    access.is_write ? "wrote" : "read", access.size, access.size == 1 ? "" : "s", access.address,
                    place);
    wave->fault->address = access.address;
    wave->fault->is_write = access.is_write;
    if (!is_local && !is_private)
        wave->fault->nearest = kiln_space_nearest(wave->view->space, access.address);
}

bool kiln_wave_may_stray(struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                         struct kiln_bad_access access)
{
    if (wave->watcher && wave->watcher->excuse(wave, step, lane, access))
        return true;
    kiln_wave_fault_at(wave, step->instruction, lane, access);
    return false;
}

KILN_PRINTF(2) static void append(struct kiln_reason *reason, const char *format, ...)
{
    size_t used = strlen(reason->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason->text + used, sizeof reason->text - used, format, arguments);
    va_end(arguments);
}

static void append_nearest(struct kiln_reason *reason, uint64_t address, const struct kiln_emu_mapping *nearest)
{
    uint64_t end = nearest->address + nearest->size;
    append(reason, "; the address is ");
    if (address < nearest->address)
        append(reason, "%" PRIu64 " bytes before the start of", nearest->address - address);
    else if (address >= end)
        append(reason, "%" PRIu64 " bytes past the end of", address - end);
    else
        append(reason, "%" PRIu64 " bytes into", address - nearest->address);
    append(reason, " %s (%" PRIu64 " bytes at 0x%" PRIx64 ")", nearest->label[0] ? nearest->label : "a buffer",
           nearest->size, nearest->address);
}

void kiln_emu_fault_describe(const struct kiln_emu_fault *fault, const char *kernel_name, struct kiln_reason *reason)
{
    if (!reason)
        return;
    kiln_refuse(reason, "%s%.100s", kernel_name ? "kernel " : "a kernel", kernel_name ? kernel_name : "");
    if (fault->in_wave)
        append(reason, ": work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", fault->global_id[0], fault->global_id[1],
               fault->global_id[2]);
    append(reason, " %s", fault->what);
    if (fault->instruction[0])
        append(reason, ", in `%s`", fault->instruction);
    if (fault->in_wave) {
        bool is_before = fault->pc < fault->entry;
        append(reason, " at entry%c0x%" PRIx64, is_before ? '-' : '+',
               is_before ? fault->entry - fault->pc : fault->pc - fault->entry);
    }
    if (fault->place[0])
        append(reason, " (%s)", fault->place);
    if (fault->nearest.size)
        append_nearest(reason, fault->address, &fault->nearest);
}
