/* The compute registers, and the dispatch that they describe. */
#include <inttypes.h>

#include "fake-gpu/pm4.h"

/* amdgpu's own apertures, which are not KFD's. */
#define LDS_APERTURE (UINT64_C(0x2000) << 48)
#define SCRATCH_APERTURE (UINT64_C(0x1000) << 48)
/* What another process left in a register. */
#define LEFT_OVER UINT32_C(0xdeadbeef)

/* Counted from FAKE_PM4_FIRST_REGISTER. */
enum compute_register {
    START_X = 0x04,
    NUM_THREAD_X = 0x07,
    PGM_LO = 0x0c,
    PGM_HI = 0x0d,
    PGM_RSRC1 = 0x12,
    PGM_RSRC2 = 0x13,
    TMPRING_SIZE = 0x18,
    USER_DATA = 0x40,
};

enum initiator { SHADER_ENABLE = 1 << 0, PARTIAL_GROUPS = 1 << 1, START_AT_ZERO = 1 << 2, COUNTS_ITEMS = 1 << 5 };
enum { SCRATCH_GRANULE = 1024, MAX_GROUP_SIZE = 1024 };

bool fake_pm4_set_registers(struct fake_pm4 *pm4, const uint32_t *body, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        size_t offset = kiln_bits(body[0], 0, 16) + i - 1, index = offset - FAKE_PM4_FIRST_REGISTER;
        if (index >= FAKE_PM4_REGISTER_COUNT)
            return FAKE_PM4_REFUSE(pm4, "SET_SH_REG writes %#zx, which is not a compute register", offset);
        pm4->registers[index] = body[i];
        pm4->is_set[index] = true;
    }
    return true;
}

void fake_pm4_describe_scratch(uint32_t tmpring_size, struct kiln_emu_environment *environment)
{
    environment->scratch_slots = kiln_bits(tmpring_size, 0, 12);
    environment->scratch_wave_bytes = kiln_bits(tmpring_size, 12, 13) * SCRATCH_GRANULE;
}

static bool require(struct fake_pm4 *pm4, unsigned first, unsigned count)
{
    for (unsigned i = first; i < first + count; i++)
        if (!pm4->is_set[i])
            return FAKE_PM4_REFUSE(pm4, "a dispatch needs register %#x, which this submission has not set",
                                   FAKE_PM4_FIRST_REGISTER + i);
    return true;
}

static bool read_program(struct fake_pm4 *pm4, struct kiln_emu_dispatch *dispatch)
{
    const uint32_t *registers = pm4->registers;
    if (!require(pm4, PGM_LO, 2) || !require(pm4, PGM_RSRC1, 2))
        return false;
    dispatch->entry = (uint64_t)registers[PGM_LO] << 8 | (uint64_t)kiln_bits(registers[PGM_HI], 0, 8) << 40;
    dispatch->rsrc1 = registers[PGM_RSRC1];
    dispatch->rsrc2 = registers[PGM_RSRC2];
    dispatch->lds_bytes = kiln_bits(dispatch->rsrc2, KILN_RSRC2_LDS_GRANULES) * KILN_LDS_GRANULE;
    for (size_t i = 0; i < KILN_COUNT(dispatch->user_sgprs); i++)
        dispatch->user_sgprs[i] = pm4->is_set[USER_DATA + i] ? registers[USER_DATA + i] : LEFT_OVER;

    if (dispatch->lds_bytes > pm4->engine->device->target->generation->lds_bytes)
        return FAKE_PM4_REFUSE(pm4, "a dispatch asks for %u bytes of LDS", dispatch->lds_bytes);
    for (size_t i = 0; i < pm4->resident_count; i++)
        if (dispatch->entry - pm4->resident[i].address < pm4->resident[i].size && !pm4->resident[i].executable)
            return fake_engine_fail(pm4->engine, FAKE_FAILED_MEMORY, "the code at %#" PRIx64 " is not executable",
                                    dispatch->entry);
    return true;
}

static bool read_scratch(struct fake_pm4 *pm4, struct kiln_emu_dispatch *dispatch)
{
    if (!kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_SCRATCH))
        return true;
    if (!require(pm4, TMPRING_SIZE, 1))
        return false;
    fake_pm4_describe_scratch(pm4->registers[TMPRING_SIZE], &dispatch->environment);
    return true;
}

static bool read_grid(struct fake_pm4 *pm4, const uint32_t *ends, uint32_t initiator,
                      struct kiln_emu_dispatch *dispatch)
{
    if (!require(pm4, NUM_THREAD_X, 3) || (!(initiator & START_AT_ZERO) && !require(pm4, START_X, 3)))
        return false;
    uint64_t items = 1;
    for (unsigned i = 0; i < 3; i++)
        items *= dispatch->group_size[i] = kiln_bits(pm4->registers[NUM_THREAD_X + i], 0, 16);
    if (items == 0 || items > MAX_GROUP_SIZE)
        return FAKE_PM4_REFUSE(pm4, "a dispatch has work-groups of %" PRIu64 " items", items);

    for (unsigned i = 0; i < 3; i++) {
        uint32_t size = dispatch->group_size[i], end = ends[i];
        uint32_t partial = kiln_bits(pm4->registers[NUM_THREAD_X + i], 16, 16);
        if (initiator & COUNTS_ITEMS) {
            dispatch->last_size[i] = end % size;
            end = end / size + (end % size != 0);
        } else if (initiator & PARTIAL_GROUPS) {
            if (partial == 0 || partial > size)
                return FAKE_PM4_REFUSE(pm4, "a dispatch's last group has %u of %u items", partial, size);
            dispatch->last_size[i] = partial % size;
        }
        dispatch->first_group[i] = initiator & START_AT_ZERO ? 0 : pm4->registers[START_X + i];
        dispatch->group_count[i] = end - KILN_MIN(end, dispatch->first_group[i]);
    }
    return true;
}

bool fake_pm4_dispatch(struct fake_pm4 *pm4, const uint32_t *body, size_t count)
{
    uint32_t initiator = body[count - 1];
    if (!(initiator & SHADER_ENABLE))
        return FAKE_PM4_REFUSE(pm4, "a dispatch's initiator, %#x, does not enable the shader", initiator);
    struct kiln_emu_dispatch dispatch = {
        .environment = {.shared_aperture = LDS_APERTURE, .private_aperture = SCRATCH_APERTURE},
    };
    if (!read_program(pm4, &dispatch) || !read_scratch(pm4, &dispatch) || !read_grid(pm4, body, initiator, &dispatch))
        return false;
    bool is_empty = !dispatch.group_count[0] || !dispatch.group_count[1] || !dispatch.group_count[2];
    return is_empty || fake_engine_dispatch(pm4->engine, &dispatch);
}
