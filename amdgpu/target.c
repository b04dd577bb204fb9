#include "amdgpu/target.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define GENERATION(id, name_, ...) static const struct kiln_generation id = {.name = name_, __VA_ARGS__};
#include "amdgpu/generations.def"

enum {
    ROCR = KILN_TARGET_ROCR,
    PAL = KILN_TARGET_PAL,
    XNACK = KILN_TARGET_XNACK,
    SRAMECC = KILN_TARGET_SRAMECC,
    IMAGES = KILN_TARGET_IMAGES,
    APU = KILN_TARGET_APU,
    MORE_VGPRS = KILN_TARGET_MORE_VGPRS,
    PROTOTYPE = KILN_TARGET_PROTOTYPE,
};

/* clang-format off */
#define UNWRAP(...) __VA_ARGS__
#define TARGET(major_, minor_, stepping_, machine, generation_, flags_, code_name_, board_, ...)                       \
    {.name = "gfx" #major_ #minor_ #stepping_, .major = major_, .minor = minor_, .stepping = 0x##stepping_,            \
     .elf_machine = machine, .generation = &generation_, .flags = flags_, .code_name = code_name_,                     \
     .board = {UNWRAP board_}, .other_names = __VA_ARGS__},
#define GENERIC(name_, machine, generation_, flags_, clang)                                                            \
    {.name = name_, .elf_machine = machine, .generation = &generation_, .flags = flags_ | KILN_TARGET_GENERIC,         \
     .code_name = "", .other_names = "", .board.name = "", .first_clang = clang},
#define OLDER(name_, machine) {.name = name_, .elf_machine = machine},
/* clang-format on */
const struct kiln_target kiln_targets[] = {
#include "amdgpu/targets.def"
};
#undef TARGET
#undef GENERIC
#undef OLDER

#define TARGET(major, minor, stepping, ...) GFX##major##minor##stepping,
#define GENERIC(...)
#define OLDER(...)
enum {
#include "amdgpu/targets.def"
    GPU_COUNT
};
const size_t kiln_target_count = GPU_COUNT;

const struct kiln_target *kiln_target_at(size_t index)
{
    return index < KILN_COUNT(kiln_targets) && kiln_targets[index].generation ? &kiln_targets[index] : NULL;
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

const struct kiln_target *kiln_target_of_chip(struct kiln_chip chip)
{
    const struct kiln_target *found = NULL;
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++)
        for (size_t i = 0; i < KILN_COUNT(gpu->chips) && gpu->chips[i].family; i++)
            if (chip.family == gpu->chips[i].family && chip.revision >= gpu->chips[i].first_revision &&
                chip.revision <= gpu->chips[i].last_revision &&
                (gpu->chips[i].graphics_ip ? chip.graphics_ip == gpu->chips[i].graphics_ip : !found))
                found = gpu;
    return found;
}

const struct kiln_target *kiln_target_of_pci_id(uint16_t id)
{
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++) {
        bool has_id = id == gpu->board.pci_id && !(gpu->flags & PROTOTYPE);
        for (size_t i = 0; i < KILN_COUNT(gpu->pci_ids) && gpu->pci_ids[i].first; i++)
            has_id |= id >= gpu->pci_ids[i].first && id <= gpu->pci_ids[i].last;
        if (has_id)
            return gpu;
    }
    return NULL;
}

const char *kiln_machine_name(unsigned elf_machine)
{
    for (size_t i = 0; i < KILN_COUNT(kiln_targets); i++)
        if (kiln_targets[i].elf_machine == elf_machine)
            return kiln_targets[i].name;
    return NULL;
}

bool kiln_target_covers(const struct kiln_target *target, const struct kiln_target *gpu)
{
    const char *generic = gpu->flags & PROTOTYPE ? NULL : gpu->generation->generic;
    return target == gpu || (generic && strcmp(generic, target->name) == 0);
}

struct kiln_target_members kiln_target_members(const struct kiln_target *generic)
{
    struct kiln_target_members members = {""};
    for (size_t i = 0; i < kiln_target_count; i++) {
        size_t size = strlen(members.text);
        if (kiln_target_covers(generic, &kiln_targets[i]))
            snprintf(members.text + size, sizeof members.text - size, "%s%s", size ? " " : "", kiln_targets[i].name);
    }
    return members;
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
    uint32_t oldest = target->flags & KILN_TARGET_GENERIC ? 6 : 4;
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
