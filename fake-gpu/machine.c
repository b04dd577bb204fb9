#include "fake-gpu/machine.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "emulator/emulator.h"
#include "fake-gpu/inject.h"
#include "fake-gpu/memory.h"
#include "fake-gpu/sysfs.h"
#include "os/clock.h"

#define SMALL_BAR_SIZE (256 * FAKE_MIB)

enum {
    UNKNOWN_FAMILY = 250,
    UNKNOWN_PCI_ID = 0x7fff,
    LEAST_VRAM_MIB = 512,
    ENGINES_PER_DIE = 4,
    EXIT_FIXTURE_FAILED = 125
};

struct fake_machine fake_machine;

/* Has a lock of its own because mistakes are found both with and without the machine's. */
static struct kiln_mutex violation_lock;
static struct kiln_reason violation;

static void print_line(const char *format, va_list arguments, struct kiln_reason *out_line)
{
    vsnprintf(out_line->text, sizeof(out_line->text), format, arguments);
    dprintf(STDERR_FILENO, "fake-gpu: %s\n", out_line->text);
}

void fake_trace(const char *format, ...)
{
    if (!fake_machine.tracing)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments, &(struct kiln_reason){0});
    va_end(arguments);
}

int fake_violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kiln_mutex_lock(&violation_lock);
    print_line(format, arguments, &violation);
    kiln_mutex_unlock(&violation_lock);
    va_end(arguments);
    fake_machine.count.violations++;
    return EINVAL;
}

void fake_give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments, &(struct kiln_reason){0});
    va_end(arguments);
    _exit(EXIT_FIXTURE_FAILED);
}

void fake_lock(void)
{
    kiln_mutex_lock(&fake_machine.lock);
}

void fake_unlock(void)
{
    kiln_mutex_unlock(&fake_machine.lock);
}

uint64_t fake_system_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * KILN_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t fake_gpu_clock(void)
{
    return fake_system_clock() / (KILN_NS_PER_MS / FAKE_GPU_CLOCK_KHZ);
}

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static uint32_t count_shader_engines(const struct kiln_target *target)
{
    if (target->dies)
        return ENGINES_PER_DIE;
    uint32_t units = target->board.compute_units;
    uint32_t engines = KILN_DIVIDE_UP(units, target->generation->has_wgp_mode ? 20U : 16U);
    while (units % engines)
        engines++;
    return engines;
}

static uint64_t vram_size_of(const struct kiln_target *target)
{
    const char *text = variable("FAKE_GPU_MEMORY_MIB", NULL);
    if (!text)
        return target->board.memory_mib * FAKE_MIB;
    char *end;
    unsigned long long mib = strtoull(text, &end, 10);
    if (*end || mib < LEAST_VRAM_MIB || mib > target->board.memory_mib)
        fake_give_up("FAKE_GPU_MEMORY_MIB is \"%s\", and must be from %d to %u", text, LEAST_VRAM_MIB,
                     target->board.memory_mib);
    return mib * FAKE_MIB;
}

static void add_device(struct kiln_span name, bool large_bar)
{
    char text[sizeof(struct kiln_target_name)];
    snprintf(text, sizeof(text), "%.*s", KILN_SPAN(name));
    struct kiln_target_id id;
    if (!kiln_target_id_parse(text, &id, NULL) || id.target->flags & KILN_TARGET_GENERIC)
        fake_give_up("\"%s\" is not a GPU target; `kiln targets` lists them", text);
    if (id.xnack == KILN_MODE_ON)
        fake_give_up("\"%s\" retries page faults, which no fake GPU does", text);
    const struct kiln_target *target = id.target;
    if (fake_machine.device_count == FAKE_MAX_GPUS)
        fake_give_up("there is room for %d GPUs", FAKE_MAX_GPUS);

    unsigned index = fake_machine.device_count++;
    struct fake_device *device = &fake_machine.devices[index];
    *device = (struct fake_device){
        .target = target,
        .commands = target->generation->commands,
        .index = index,
        .kfd_id = 0x4b00 + index,
        .pci_id = target->board.pci_id,
        .pci_bus = 3 + index,
        .dies = target->dies ? target->dies : 1,
        .shader_engines = count_shader_engines(target),
        .chip = {target->chips->family, target->chips->first_revision, target->chips->graphics_ip},
        .vram_size = vram_size_of(target),
        .sramecc = id.sramecc == KILN_MODE_ON,
        .debuggable = fake_injected(FAKE_NEW_KFD),
        .unknown = index == 0 && fake_injected(FAKE_UNKNOWN_GPU),
    };
    device->visible_vram_size = large_bar ? device->vram_size : SMALL_BAR_SIZE;
    if (device->unknown)
        device->pci_id = UNKNOWN_PCI_ID;
    if (device->unknown || !device->chip.family)
        device->chip = (struct kiln_chip){.family = UNKNOWN_FAMILY};
}

/* As with the real driver, a child inherits no GPU state and has to open the devices again. */
static void start_afresh_in_child(void)
{
    /* Its threads are gone, so the parent's state cannot be taken apart. This keeps it from counting as a leak. */
    static struct inherited {
        struct fake_machine machine;
        struct inherited *older;
    } *volatile inherited;
    struct inherited *newest = fake_new(sizeof(*newest));
    *newest = (struct inherited){fake_machine, inherited};
    inherited = newest;

    violation_lock = (struct kiln_mutex){0};
    fake_machine = (struct fake_machine){.device_count = fake_machine.device_count, .tracing = fake_machine.tracing};
    for (unsigned i = 0; i < fake_machine.device_count; i++) {
        fake_machine.devices[i] = newest->machine.devices[i];
        fake_machine.devices[i].vram_used = 0;
    }
}

static void start(void)
{
    fake_machine.tracing = strcmp(variable("FAKE_GPU_TRACE", "0"), "0") != 0;

    const char *faults = variable("FAKE_GPU_INJECT", "");
    if (!fake_inject(faults))
        fake_give_up("cannot read FAKE_GPU_INJECT=%s; `with-fake-gpu --help` lists the faults", faults);

    const char *bar = variable("FAKE_GPU_BAR", "small");
    bool large_bar = strcmp(bar, "large") == 0;
    if (!large_bar && strcmp(bar, "small") != 0)
        fake_give_up("FAKE_GPU_BAR is \"%s\", and must be small or large", bar);

    const char *targets = variable("FAKE_GPU_TARGETS", "gfx906");
    for (struct kiln_span name; kiln_next_item(&targets, ",", &name);)
        add_device(name, large_bar);

    fake_sysfs_build();
    /* A fork must take the machine's lock before the emulator's, so the emulator has to register its handlers first. */
    kiln_emu_destroy(kiln_emu_create(kiln_target_find("gfx906")));
    kiln_at_fork(fake_lock, fake_unlock, start_afresh_in_child);
}

void fake_machine_start(void)
{
    static struct kiln_once once;
    kiln_once(&once, start);
}

static struct fake_gpu_counters read_counters(void)
{
    fake_lock();
    fake_files_collect();
    fake_unlock();
#define READ(name) .name = fake_machine.count.name,
    return (struct fake_gpu_counters){FAKE_GPU_COUNTERS(READ)};
#undef READ
}

static bool inject(const char *faults)
{
    fake_machine_start();
    return fake_inject(faults);
}

static const char *last_violation(void)
{
    static _Thread_local struct kiln_reason copy;
    kiln_mutex_lock(&violation_lock);
    copy = violation;
    kiln_mutex_unlock(&violation_lock);
    return copy.text;
}

KILN_EXPORT const struct fake_gpu_control fake_gpu_control = {read_counters, inject, last_violation};

__attribute__((destructor)) static void trace_counters(void)
{
#define TRACE(name) fake_trace("%s %llu", #name, (unsigned long long)fake_machine.count.name);
    FAKE_GPU_COUNTERS(TRACE)
#undef TRACE
}
