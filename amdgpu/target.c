#include "amdgpu/target.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* clang-format off */
#define UNIT(wave, simds, width, slots, registers, granule, lds_kib, banks)                                            \
    .wave_size = wave, .simds_per_unit = simds, .simd_width = width, .wave_slots = slots, .vgprs = registers,          \
    .vgpr_granule = granule, .lds_bytes = (lds_kib) * 1024, .lds_banks = banks
#define UNIT_GCN             UNIT(64, 4, 16, 10,  256,  4,  64, 32)
#define UNIT_CDNA2           UNIT(64, 4, 16,  8,  512,  8,  64, 32)
#define UNIT_CDNA4           UNIT(64, 4, 16,  8,  512,  8, 160, 64)
#define UNIT_RDNA1           UNIT(32, 2, 32, 20, 1024,  8,  64, 32)
#define UNIT_RDNA2           UNIT(32, 2, 32, 16, 1024, 16,  64, 32)
#define UNIT_RDNA_LARGE_FILE UNIT(32, 2, 32, 16, 1536, 24,  64, 32)
/* clang-format on */

enum {
    ROCR = KILN_TARGET_ROCR,
    PAL = KILN_TARGET_PAL,
    XNACK = KILN_TARGET_XNACK,
    SRAMECC = KILN_TARGET_SRAMECC,
    IMAGES = KILN_TARGET_IMAGES,
    EMULATED = KILN_TARGET_EMULATED,
    APU = KILN_TARGET_APU,
};

#define UNWRAP(...) __VA_ARGS__
#define TARGET(major_, minor_, stepping_, machine, unit, flags_, family_, code_name_, board_, other_names_)            \
    {.name = "gfx" #major_ #minor_ #stepping_,                                                                         \
     .major = major_,                                                                                                  \
     .minor = minor_,                                                                                                  \
     .stepping = 0x##stepping_,                                                                                        \
     .elf_machine = machine,                                                                                           \
     .flags = flags_,                                                                                                  \
     .family = family_,                                                                                                \
     .code_name = code_name_,                                                                                          \
     .other_names = other_names_,                                                                                      \
     .board = {UNWRAP board_},                                                                                         \
     UNIT_##unit},

const struct kiln_target kiln_targets[] = {
#include "amdgpu/targets.def"
};
const size_t kiln_target_count = KILN_COUNT(kiln_targets);

#define GENERIC(name_, major_, minor_, machine, unit, flags_, family_, members_)                                       \
    {.name = name_,                                                                                                    \
     .major = major_,                                                                                                  \
     .minor = minor_,                                                                                                  \
     .elf_machine = machine,                                                                                           \
     .flags = flags_,                                                                                                  \
     .family = family_,                                                                                                \
     .code_name = "",                                                                                                  \
     .other_names = "",                                                                                                \
     .members = members_,                                                                                              \
     .board = {.name = members_},                                                                                      \
     UNIT_##unit},

static const struct kiln_target generic_targets[] = {
#include "amdgpu/generic_targets.def"
};

const struct kiln_target *kiln_target_at(size_t index)
{
    if (index < kiln_target_count)
        return &kiln_targets[index];
    index -= kiln_target_count;
    return index < KILN_COUNT(generic_targets) ? &generic_targets[index] : NULL;
}

static const struct kiln_target *find_span(struct kiln_span name)
{
    size_t i = 0;
    while (kiln_target_at(i) && !kiln_span_is(name, kiln_target_at(i)->name))
        i++;
    return kiln_target_at(i);
}

const struct kiln_target *kiln_target_find(const char *name)
{
    return find_span(kiln_span_of(name));
}

const struct kiln_target *kiln_target_of_machine(unsigned elf_machine)
{
    size_t i = 0;
    while (kiln_target_at(i) && kiln_target_at(i)->elf_machine != elf_machine)
        i++;
    return kiln_target_at(i);
}

bool kiln_target_covers(const struct kiln_target *target, const struct kiln_target *gpu)
{
    const char *members = target->members;
    for (struct kiln_span member; kiln_next_item(&members, " ", &member);)
        if (kiln_span_is(member, gpu->name))
            return true;
    return target == gpu;
}

bool kiln_target_overlooks_sramecc(const struct kiln_target *target)
{
    for (size_t i = 0; i < kiln_target_count && !(target->flags & SRAMECC); i++)
        if ((kiln_targets[i].flags & SRAMECC) && kiln_target_covers(target, &kiln_targets[i]))
            return true;
    return false;
}

bool kiln_target_settle_object_version(const struct kiln_target *target, uint32_t *version, struct kiln_reason *reason)
{
    /* The oldest that will do is the one that most drivers load. */
    uint32_t oldest = target->members ? 6 : 4;
    if (!*version)
        *version = oldest;
    return *version >= oldest ||
           kiln_refuse(reason, "%s needs code object v%u, not v%u", target->name, oldest, *version);
}

static bool parse_mode(struct kiln_span item, struct kiln_target_id *id, struct kiln_reason *reason)
{
    const char *text = item.data;
    char sign = text[item.size - 1];
    struct kiln_span name = {text, item.size - 1};
    bool is_xnack = kiln_span_is(name, "xnack");
    if ((sign != '+' && sign != '-') || !(is_xnack || kiln_span_is(name, "sramecc")))
        return kiln_refuse(reason, "\"%.*s\" is not a mode; the modes are xnack+, xnack-, sramecc+ and sramecc-",
                           (int)item.size, text);
    if (!(id->target->flags & (is_xnack ? XNACK : SRAMECC)))
        return kiln_refuse(reason, "%s has no %.*s mode", id->target->name, (int)name.size, text);

    enum kiln_mode *mode = is_xnack ? &id->xnack : &id->sramecc;
    if (*mode != KILN_MODE_ANY)
        return kiln_refuse(reason, "%.*s is given twice for %s", (int)name.size, text, id->target->name);
    *mode = sign == '+' ? KILN_MODE_ON : KILN_MODE_OFF;
    return true;
}

bool kiln_target_id_parse(const char *text, struct kiln_target_id *out_id, struct kiln_reason *reason)
{
    const char *after_triple = strstr(text, "amdhsa--");
    const char *cursor = after_triple ? after_triple + strlen("amdhsa--") : text;
    struct kiln_span item;
    *out_id = (struct kiln_target_id){.target = kiln_next_item(&cursor, ":", &item) ? find_span(item) : NULL};
    if (!out_id->target)
        return kiln_refuse(reason, "\"%s\" is not a GPU that Kiln knows; `kiln targets` lists them", text);
    while (kiln_next_item(&cursor, ":", &item))
        if (!parse_mode(item, out_id, reason))
            return false;
    return true;
}

struct kiln_target_name kiln_target_name_with_modes(const char *gpu, struct kiln_target_id id)
{
    static const char *const sramecc[] = {"", ":sramecc-", ":sramecc+"}, *const xnack[] = {"", ":xnack-", ":xnack+"};
    struct kiln_target_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", gpu, sramecc[id.sramecc], xnack[id.xnack]);
    return name;
}

struct kiln_target_name kiln_target_id_name(struct kiln_target_id id)
{
    return kiln_target_name_with_modes(id.target->name, id);
}

bool kiln_target_ids_equal(struct kiln_target_id a, struct kiln_target_id b)
{
    return a.target == b.target && a.sramecc == b.sramecc && a.xnack == b.xnack;
}

static bool mode_fits(enum kiln_mode code, enum kiln_mode device)
{
    return code == KILN_MODE_ANY || device == KILN_MODE_ANY || code == device;
}

bool kiln_target_id_fits(struct kiln_target_id code, struct kiln_target_id device)
{
    return kiln_target_covers(code.target, device.target) && mode_fits(code.sramecc, device.sramecc) &&
           mode_fits(code.xnack, device.xnack);
}
