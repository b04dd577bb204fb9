/* The compute registers, and the dispatch that they describe. */
#include <inttypes.h>

#include "fake-gpu/pm4.h"

/* What another process left in a register. */
#define LEFT_OVER UINT32_C(0xdeadbeef)

enum { MAX_GROUP_SIZE = 1024 };

bool fake_pm4_set_registers(struct fake_pm4 *pm4, const uint32_t *body, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        size_t offset = kiln_bits(body[0], 0, 16) + i - 1;
        size_t index = KILN_FIRST_SHADER_REGISTER + offset - KILN_FIRST_COMPUTE_REGISTER;
        if (index >= FAKE_PM4_REGISTER_COUNT)
            return FAKE_PM4_REFUSE(pm4, "SET_SH_REG writes %#zx, which is not a compute register", offset);
        pm4->registers[index] = body[i];
        pm4->is_set[index] = true;
    }
    return true;
}

/* The values of `count` registers. NULL, after a refusal, unless the submission has set them all. */
static const uint32_t *require(struct fake_pm4 *pm4, unsigned first, unsigned count)
{
    for (unsigned i = first; i < first + count; i++) {
        if (!pm4->is_set[i - KILN_FIRST_COMPUTE_REGISTER]) {
            FAKE_PM4_REFUSE(pm4, "a dispatch needs register %#x, which this submission has not set",
                            i - KILN_FIRST_SHADER_REGISTER);
            return NULL;
        }
    }
    return &pm4->registers[first - KILN_FIRST_COMPUTE_REGISTER];
}

static bool read_address(struct fake_pm4 *pm4, unsigned low_half, uint64_t *out_address)
{
    const uint32_t *halves = require(pm4, low_half, 2);
    if (halves)
        *out_address = (uint64_t)halves[0] << 8 | (uint64_t)kiln_bits(halves[1], 0, 8) << 40;
    return halves != NULL;
}

static bool read_program(struct fake_pm4 *pm4, struct kiln_emu_dispatch *dispatch)
{
    const struct kiln_generation *generation = pm4->engine->device->target->generation;
    if (!read_address(pm4, KILN_REGISTER_PGM_LO, &dispatch->entry))
        return false;
    const uint32_t *resources = require(pm4, KILN_REGISTER_PGM_RSRC1, 2), *rsrc3 = &(uint32_t){0};
    if (!resources || (generation->commands->rsrc3 && !(rsrc3 = require(pm4, generation->commands->rsrc3, 1))))
        return false;
    dispatch->rsrc1 = resources[0];
    dispatch->rsrc2 = resources[1];
    dispatch->rsrc3 = *rsrc3;
    dispatch->lds_bytes = kiln_bits(dispatch->rsrc2, KILN_RSRC2_LDS_GRANULES) * generation->lds_granule;
    for (size_t i = 0; i < KILN_COUNT(dispatch->user_sgprs); i++) {
        size_t index = KILN_REGISTER_USER_DATA_0 - KILN_FIRST_COMPUTE_REGISTER + i;
        dispatch->user_sgprs[i] = pm4->is_set[index] ? pm4->registers[index] : LEFT_OVER;
    }

    if (dispatch->lds_bytes > generation->lds_bytes)
        return FAKE_PM4_REFUSE(pm4, "a dispatch asks for %u bytes of LDS", dispatch->lds_bytes);
    for (size_t i = 0; i < pm4->resident_count; i++)
        if (dispatch->entry - pm4->resident[i].address < pm4->resident[i].size && !pm4->resident[i].executable)
            return fake_engine_fail(pm4->engine, FAKE_FAILED_MEMORY, "the code at %#" PRIx64 " is not executable",
                                    dispatch->entry);
    return true;
}

static bool read_scratch(struct fake_pm4 *pm4, struct kiln_emu_dispatch *dispatch)
{
    const struct fake_device *device = pm4->engine->device;
    if (!kiln_bits(dispatch->rsrc2, KILN_RSRC2_HAS_SCRATCH))
        return true;
    const uint32_t *tmpring_size = require(pm4, KILN_REGISTER_TMPRING_SIZE, 1);
    if (!tmpring_size)
        return false;
    fake_engine_describe_scratch(pm4->engine, *tmpring_size, &dispatch->environment);

    uint32_t items = dispatch->group_size[0] * dispatch->group_size[1] * dispatch->group_size[2];
    uint32_t waves = KILN_DIVIDE_UP(items, dispatch->is_wave32 ? 32U : 64U);
    if (dispatch->environment.scratch_slots < waves * device->shader_engines)
        return FAKE_PM4_REFUSE(pm4, "TMPRING_SIZE %#x leaves a shader engine too few slots for a group of %u waves",
                               *tmpring_size, waves);
    return device->target->generation->flat_scratch != KILN_FLAT_SCRATCH_ARCHITECTED ||
           read_address(pm4, KILN_REGISTER_SCRATCH_BASE_LO, &dispatch->environment.scratch_base);
}

static bool read_grid(struct fake_pm4 *pm4, const uint32_t *ends, uint32_t initiator,
                      struct kiln_emu_dispatch *dispatch)
{
    const uint32_t *sizes = require(pm4, KILN_REGISTER_NUM_THREAD_X, 3), *starts = (const uint32_t[3]){0};
    if (!sizes || (!(initiator & KILN_INITIATOR_START_AT_ZERO) && !(starts = require(pm4, KILN_REGISTER_START_X, 3))))
        return false;
    uint64_t items = 1;
    for (unsigned i = 0; i < 3; i++)
        items *= dispatch->group_size[i] = kiln_bits(sizes[i], 0, 16);
    if (items == 0 || items > MAX_GROUP_SIZE)
        return FAKE_PM4_REFUSE(pm4, "a dispatch has work-groups of %" PRIu64 " items", items);

    for (unsigned i = 0; i < 3; i++) {
        uint32_t size = dispatch->group_size[i], end = ends[i];
        uint32_t partial = kiln_bits(sizes[i], 16, 16);
        if (initiator & KILN_INITIATOR_COUNTS_ITEMS) {
            dispatch->last_size[i] = end % size;
            end = end / size + (end % size != 0);
        } else if (initiator & KILN_INITIATOR_PARTIAL_GROUPS) {
            if (partial == 0 || partial > size)
                return FAKE_PM4_REFUSE(pm4, "a dispatch's last group has %u of %u items", partial, size);
            dispatch->last_size[i] = partial % size;
        }
        dispatch->first_group[i] = starts[i];
        dispatch->group_count[i] = end - KILN_MIN(end, dispatch->first_group[i]);
    }
    return true;
}

bool fake_pm4_dispatch(struct fake_pm4 *pm4, const uint32_t *body, size_t count)
{
    uint32_t initiator = body[count - 1];
    if (!(initiator & KILN_INITIATOR_ENABLE))
        return FAKE_PM4_REFUSE(pm4, "a dispatch's initiator, %#x, does not enable the shader", initiator);
    struct kiln_emu_dispatch dispatch = {
        .is_wave32 = initiator & KILN_INITIATOR_WAVE32,
        .environment = {.shared_aperture = KILN_DRM_SHARED_APERTURE,
                        .private_aperture = kiln_drm_private_aperture(pm4->engine->device->commands)},
    };
    if (!read_program(pm4, &dispatch) || !read_grid(pm4, body, initiator, &dispatch) || !read_scratch(pm4, &dispatch))
        return false;
    bool is_empty = !dispatch.group_count[0] || !dispatch.group_count[1] || !dispatch.group_count[2];
    return is_empty || fake_engine_dispatch(pm4->engine, &dispatch);
}
