/*
 * What AMD's runtime (CLR) and its loader (ROCr) refuse. TRIED is on both as of October 2024, with no GPU, under the
 * target check that CLR applies to real devices; "hidden-argument" on 5.7.1. READ is in their source from ROCm 5.6 on.
 * 6.4 as the first with generic targets, gfx950 and gfx1153 is a lower bound: 6.3's source lacks them.
 */
#include <stdlib.h>
#include <string.h>

#include "amdgpu/drivers/drivers.h"
#include "amdgpu/object/identity.h"
#include "amdgpu/object/metadata.h"

struct subject {
    struct kiln_span binary;
    bool is_bundled;
    struct kiln_elf elf;
    struct kiln_identity code;
    struct kiln_metadata metadata; /* the notes that could be read */
    struct kiln_target_id device;
    struct kiln_driver driver;
};

#define EACH_KERNEL(kernel, subject)                                                                                   \
    for (const struct kiln_metadata_note *note = (subject)->metadata.first; note; note = note->next)                   \
        for (const struct kiln_kernel_info *kernel = note->kernels; kernel < note->kernels + note->kernel_count;       \
             kernel++)

/* Each of these returns true if the subject passes, and otherwise the cause. */
typedef bool rule_test(const struct subject *subject, struct kiln_reason *cause);

static bool is_generic(const struct subject *subject)
{
    return subject->code.id.target && (subject->code.id.target->flags & KILN_TARGET_GENERIC);
}

static bool stands_alone(const struct subject *subject, struct kiln_reason *cause)
{
    return !subject->is_bundled ||
           kiln_refuse(cause, "it is inside a bundle, and AMD's drivers take only a bare code object");
}

static bool is_amdhsa(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->code.is_amdhsa ||
           kiln_refuse(cause, "it was built for %s, and OpenCL takes only amdhsa, on PAL too", subject->code.os);
}

static bool is_linked(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->code.is_linked || kiln_refuse(cause, "it is an unlinked object");
}

static bool is_whole(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_identity *code = &subject->code;
    /* What Kiln's reader refuses for reasons of its own has a rule of its own here. */
    if (!code->id.target || code->version < 3 || code->version > 6 || kiln_elf_undefined_symbol(&subject->elf))
        return true;
    struct kiln_code_object *object = kiln_code_object_read(subject->binary, cause);
    bool whole = object != NULL;
    kiln_code_object_free(object);
    return whole;
}

static bool keeps_string_table(const struct subject *subject, struct kiln_reason *cause)
{
    return kiln_elf_has_section(&subject->elf, ".strtab") ||
           kiln_refuse(cause, "it was stripped, and the driver insists on a .strtab section");
}

static bool keeps_kernel_symbols(const struct subject *subject, struct kiln_reason *cause)
{
    struct kiln_elf_index symbols = kiln_elf_index_of(&subject->elf, KILN_SHT_SYMTAB);
    if (!symbols.items)
        return kiln_refuse(cause, "out of memory");
    bool passes = true;
    EACH_KERNEL (kernel, subject)
        if (passes && !kiln_elf_find_symbol(symbols, kernel->symbol))
            passes = kiln_refuse(cause, "its .symtab lacks %s, by which the driver finds kernel %s", kernel->symbol,
                                 kernel->name);
    free(symbols.items);
    return passes;
}

static bool has_metadata_keys(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_metadata_note *note = subject->metadata.first;
    return !note || !note->lacked_key || kiln_refuse(cause, "its metadata has no %s", note->lacked_key);
}

/* comgr passes over, in silence, a note that it cannot merge with those before it. */
static bool has_notes_that_merge(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_metadata_note *first = subject->metadata.first;
    bool one_prints = false;
    for (const struct kiln_metadata_note *note = first; note; note = note->next) {
        const char *obstacle = memcmp(note->version, first->version, sizeof note->version) != 0
                                   ? "differ in amdhsa.version"
                               : one_prints && note->printf_count ? "both call printf"
                                                                  : NULL;
        if (obstacle && note->kernel_count)
            return kiln_refuse(cause, "the driver does not see kernel %s: two of the objects that were linked %s",
                               note->kernels->name, obstacle);
        one_prints |= note->printf_count > 0;
    }
    return true;
}

static bool defines_its_symbols(const struct subject *subject, struct kiln_reason *cause)
{
    const char *symbol = kiln_elf_undefined_symbol(&subject->elf);
    return !symbol || kiln_refuse(cause, "the symbol %s is undefined", symbol);
}

static bool matches_target(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_identity *code = &subject->code;
    const struct kiln_target *device = subject->device.target;
    if (!device || (code->id.target && kiln_target_covers(code->id.target, device)))
        return true;
    return kiln_refuse(cause, "it was built for %s, and the device is %s", code->name.text, device->name);
}

static bool has_known_target(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->device.target ||
           kiln_refuse(cause, "it was built for %s, which is older or newer than any in these rules",
                       subject->code.name.text);
}

static bool matches_modes(const struct subject *subject, struct kiln_reason *cause)
{
    struct kiln_target_id code = subject->code.id;
    code.target = subject->device.target;
    return !code.target || kiln_target_id_fits(code, subject->device) ||
           kiln_refuse(cause, "it was built for %s, and the device runs as %s", subject->code.name.text,
                       kiln_target_id_name(subject->device).text);
}

static bool leaves_unknown_modes_open(const struct subject *subject, struct kiln_reason *cause)
{
    struct kiln_target_id code = subject->code.id, device = subject->device;
    bool sramecc_known = device.sramecc || subject->driver.is_windows;
    return ((!code.xnack || device.xnack) && (!code.sramecc || sramecc_known)) ||
           kiln_refuse(cause, "it loads only on a device whose modes are those of %s", subject->code.name.text);
}

static bool needs_no_sramecc(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->code.id.sramecc != KILN_MODE_ON ||
           kiln_refuse(cause, "it was built for sramecc+, and every PAL device counts as sramecc-");
}

static bool is_not_generic(const struct subject *subject, struct kiln_reason *cause)
{
    return !is_generic(subject) ||
           kiln_refuse(cause, "this driver does not know generic targets such as %s", subject->code.name.text);
}

static bool is_before_v6(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->code.version != 6 || is_generic(subject) ||
           kiln_refuse(cause, "it is code object v6, which needs ROCm 6.2 or later");
}

/* Windows drivers have no version here, and share their loader with ROCm's of the same time. */
static bool suits_older_windows(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->code.version != 6 ||
           kiln_refuse(cause, "%s a driver as new as ROCm %s",
                       is_generic(subject) ? "a generic target needs" : "code object v6 needs",
                       is_generic(subject) ? "6.4" : "6.2");
}

static bool is_v6_at_most(const struct subject *subject, struct kiln_reason *cause)
{
    return subject->code.version <= 6 ||
           kiln_refuse(cause, "it is code object v%u, and no driver is known to go past v6", subject->code.version);
}

static bool has_no_dynamic_lds_argument(const struct subject *subject, struct kiln_reason *cause)
{
    EACH_KERNEL (kernel, subject)
        for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++)
            if (kernel->arguments[i].kind == KILN_ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE)
                return kiln_refuse(cause,
                                   "kernel %s has the hidden argument hidden_dynamic_lds_size, which drivers "
                                   "before ROCm 6.1 count as one of its own, so it cannot be run",
                                   kernel->name);
    return true;
}

static bool is_known_to_amd(const struct kiln_argument_info *argument)
{
    static const char *const unused_by_kiln[] = {"hidden_none", "hidden_heap_v1", "hidden_hostcall_buffer"};
    bool known = argument->kind != KILN_ARGUMENT_HIDDEN_NONE;
    for (size_t i = 0; i < KILN_COUNT(unused_by_kiln); i++)
        known |= strcmp(argument->kind_name, unused_by_kiln[i]) == 0;
    return known;
}

static bool has_known_arguments(const struct subject *subject, struct kiln_reason *cause)
{
    EACH_KERNEL (kernel, subject)
        for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++)
            if (!is_known_to_amd(&kernel->arguments[i]))
                return kiln_refuse(
                    cause, "kernel %s has the hidden argument %s, which the driver does not know, so it cannot be run",
                    kernel->name, kernel->arguments[i].kind_name);
    return true;
}

static bool heeds_sramecc(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_target *gpu = subject->device.target;
    bool may_be_on = gpu && (gpu->flags & KILN_TARGET_SRAMECC) && subject->device.sramecc != KILN_MODE_OFF;
    return !subject->code.overlooks_sramecc || !may_be_on ||
           kiln_refuse(cause, "clang's code for %s loads 16-bit values wrongly on %s:sramecc+", subject->code.name.text,
                       gpu->name);
}

static bool rocm_drives_gpu(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_target *target = subject->device.target;
    if (target && !(target->flags & KILN_TARGET_ROCR))
        return kiln_refuse(cause, "ROCm's OpenCL does not drive %s", target->name);
    return !target || subject->driver.rocm >= target->first_rocm ||
           kiln_refuse(cause, "%s is unknown before ROCm %u.%u", target->name, target->first_rocm / 100,
                       target->first_rocm % 100);
}

static bool pal_drives_gpu(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_target *target = subject->device.target;
    return !target || (target->flags & KILN_TARGET_PAL) ||
           kiln_refuse(cause, "AMD's Windows driver does not drive %s", target->name);
}

static bool avoids_hsail(const struct subject *subject, struct kiln_reason *cause)
{
    const struct kiln_target *target = subject->device.target;
    return !target || !(target->flags & KILN_TARGET_PAL) || !target->generation->windows_uses_hsail ||
           kiln_refuse(cause,
                       "AMD's Windows driver uses HSAIL for gfx8 and gfx9, and takes an LLVM object for %s only with "
                       "GPU_ENABLE_LC=1",
                       target->name);
}

static bool predates_rules(const struct subject *subject, struct kiln_reason *cause)
{
    return kiln_refuse(cause, "the rules begin at ROCm 5.6, and %s may refuse more",
                       kiln_driver_name(subject->driver).text);
}

enum { ROCM = 1, WINDOWS = 2, ALL = ROCM | WINDOWS };
enum severity { CAUTION, REFUSES, ENDS_THE_CHECK };
enum evidence { READ, TRIED };

#define REBUILD_AS_V4 "build it as v4: `kiln compile` does by default, and clang with -mcode-object-version=4"
#define REBUILD_WITHOUT_MODES "build it for the bare target, which fits every variant of that GPU"

static const struct rule {
    const char *name;
    unsigned drivers, before_rocm;
    enum severity severity;
    enum evidence evidence;
    rule_test *passes;
    const char *fix;
} rules[] = {
    {"bundle", ALL, 0, REFUSES, TRIED, stands_alone,
     "give the driver one entry: `kiln compile` writes them apart without --bundle, and --embed picks at run time"},
    {"triple", ALL, 0, ENDS_THE_CHECK, TRIED, is_amdhsa, "build it with -target amdgcn-amd-amdhsa"},
    {"linked", ALL, 0, ENDS_THE_CHECK, TRIED, is_linked, "link it with `ld.lld -shared`, or build without -c"},
    {"stripped", ALL, 0, ENDS_THE_CHECK, TRIED, keeps_string_table, "link without -s, and do not run strip on it"},
    {"whole", ALL, 0, ENDS_THE_CHECK, READ, is_whole, "build it again"},
    {"kernel-symbol", ALL, 0, REFUSES, TRIED, keeps_kernel_symbols, "do not run strip on it"},
    {"metadata-key", ALL, 0, REFUSES, TRIED, has_metadata_keys, "add it to the metadata, or build it again"},
    {"metadata-notes", ALL, 0, REFUSES, READ, has_notes_that_merge, "link the objects as bitcode, or ship them apart"},
    {"undefined-symbol", ALL, 0, REFUSES, TRIED, defines_its_symbols,
     "define it or link the device libraries; a plain `inline` function needs `static` too"},
    {"target", ALL, 0, ENDS_THE_CHECK, TRIED, matches_target, "build it for the device's own target"},
    {"unknown-target", ALL, 0, REFUSES, READ, has_known_target, "build it for a GPU that `kiln targets` lists"},
    {"modes", ALL, 0, REFUSES, TRIED, matches_modes, REBUILD_WITHOUT_MODES},
    {"modes-unknown", ALL, 0, CAUTION, TRIED, leaves_unknown_modes_open, REBUILD_WITHOUT_MODES},
    {"pal-sramecc", WINDOWS, 0, REFUSES, READ, needs_no_sramecc, REBUILD_WITHOUT_MODES},
    {"generic-target", ROCM, 604, REFUSES, TRIED, is_not_generic, "build it for each GPU by name"},
    {"generic-sramecc", ROCM, 0, CAUTION, READ, heeds_sramecc, "build it with `kiln compile`, or for that GPU by name"},
    {"version-6", ROCM, 602, REFUSES, TRIED, is_before_v6, REBUILD_AS_V4},
    {"recent-windows", WINDOWS, 0, CAUTION, READ, suits_older_windows, "build it as v4, for each GPU by name"},
    {"version-unknown", ALL, 0, REFUSES, READ, is_v6_at_most, REBUILD_AS_V4},
    {"hidden-argument", ROCM, 601, REFUSES, TRIED, has_no_dynamic_lds_argument, REBUILD_AS_V4},
    {"unknown-argument", ALL, 0, REFUSES, TRIED, has_known_arguments, REBUILD_AS_V4},
    {"rocm-gpu", ROCM, 0, REFUSES, READ, rocm_drives_gpu, "use a driver that has this GPU"},
    {"pal-gpu", WINDOWS, 0, REFUSES, READ, pal_drives_gpu, "use ROCm on Linux"},
    {"hsail", WINDOWS, 0, REFUSES, READ, avoids_hsail,
     "set GPU_ENABLE_LC=1 before the program's first OpenCL call, or ship source for this GPU"},
    {"old-driver", ROCM, 506, CAUTION, READ, predates_rules, "keep to code object v4, and try it on that driver"},
};
_Static_assert(KILN_COUNT(rules) <= KILN_MOST_FINDINGS, "a verdict has room for every rule");

static bool applies(const struct rule *rule, struct kiln_driver driver)
{
    return driver.is_windows ? rule->drivers & WINDOWS
                             : (rule->drivers & ROCM) && (!rule->before_rocm || driver.rocm < rule->before_rocm);
}

/* The device that the rules see. With none given, a generic target stands for the first GPU that it covers. */
static struct kiln_target_id device_of(const struct subject *subject, struct kiln_target_id given)
{
    struct kiln_target_id device = given;
    const struct kiln_target *built_for = subject->code.id.target;
    for (size_t i = 0; built_for && !device.target && i < kiln_target_count; i++)
        device.target = kiln_target_covers(built_for, &kiln_targets[i]) ? &kiln_targets[i] : NULL;
    if (subject->driver.is_windows)
        device.sramecc = KILN_MODE_ANY; /* whatever the board has, the rule "pal-sramecc" decides */
    return device;
}

/* Of a file that is no code object. Where HSAIL is the default, its container may load; no rule looks inside. */
static struct kiln_finding judge_format(const struct subject *subject, struct kiln_reason cause)
{
    bool is_windows = subject->driver.is_windows;
    if (!kiln_identity_is_hsail(subject->binary))
        return (struct kiln_finding){"format", "ship the code object as the linker wrote it", cause, true, !is_windows};
    bool may_load = is_windows && (!subject->device.target || !avoids_hsail(subject, NULL));
    return (struct kiln_finding){"hsail-container", "for any other driver, build it from source with `kiln compile`",
                                 cause, !may_load, false};
}

void kiln_driver_judge(struct kiln_driver driver, struct kiln_target_id device, struct kiln_span binary,
                       bool is_bundled, struct kiln_verdict *out_verdict)
{
    struct subject subject = {.binary = binary, .is_bundled = is_bundled, .device = device, .driver = driver};
    struct kiln_reason cause;
    *out_verdict = (struct kiln_verdict){0};
    if (!kiln_identity_read(binary, &subject.elf, &subject.code, &cause)) {
        out_verdict->findings[out_verdict->count++] = judge_format(&subject, cause);
        return;
    }
    kiln_metadata_read(&subject.elf, &subject.metadata, NULL); /* the rule "whole" reports a failure */
    subject.device = device_of(&subject, device);
    out_verdict->built_for = subject.code.name;
    out_verdict->loads = true;

    for (const struct rule *rule = rules; rule < rules + KILN_COUNT(rules); rule++) {
        /* Every trial ran on ROCm's runtime, so for Windows nothing is more than read. */
        struct kiln_finding finding = {
            rule->name, rule->fix, {""}, rule->severity != CAUTION, rule->evidence == TRIED && !driver.is_windows};
        if (!applies(rule, driver) || rule->passes(&subject, &finding.cause))
            continue;
        out_verdict->findings[out_verdict->count++] = finding;
        out_verdict->loads &= !finding.refuses;
        if (rule->severity == ENDS_THE_CHECK)
            break;
    }
    kiln_metadata_finish(&subject.metadata);
}
