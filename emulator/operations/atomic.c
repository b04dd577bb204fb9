#include <string.h>

#include "emulator/operations/steps.h"
#include "emulator/watcher.h"

static int64_t as_signed(uint64_t bits, bool wide)
{
    return wide ? (int64_t)bits : (int32_t)bits;
}

static double as_real(uint64_t bits, bool wide)
{
    return wide ? kiln_f64(bits) : kiln_f32((uint32_t)bits);
}

static uint32_t add_f16(uint64_t a, uint64_t b)
{
    return kiln_f16_from_f32(kiln_f32_from_f16((uint32_t)a) + kiln_f32_from_f16((uint32_t)b));
}

static uint32_t add_bf16(uint64_t a, uint64_t b)
{
    return kiln_bf16_from_f32(kiln_f32((uint32_t)a << 16) + kiln_f32((uint32_t)b << 16));
}

/* What memory holds afterwards. */
static uint64_t combine(enum kiln_operation operation, bool wide, uint64_t old, uint64_t data, uint64_t second)
{
    switch (operation) {
    case KILN_OP_ATOMIC_COMPARE_SWAP:
        return old == second ? data : old;
    case KILN_OP_ATOMIC_COMPARE_SWAP_FLOAT:
        return as_real(old, wide) == as_real(second, wide) ? data : old;
    case KILN_OP_ATOMIC_ADD:
        return old + data;
    case KILN_OP_ATOMIC_SUB:
        return old - data;
    case KILN_OP_ATOMIC_SUB_FROM:
        return data - old;
    case KILN_OP_ATOMIC_MIN:
        return KILN_MIN(old, data);
    case KILN_OP_ATOMIC_MAX:
        return KILN_MAX(old, data);
    case KILN_OP_ATOMIC_MIN_SIGNED:
        return as_signed(data, wide) < as_signed(old, wide) ? data : old;
    case KILN_OP_ATOMIC_MAX_SIGNED:
        return as_signed(data, wide) > as_signed(old, wide) ? data : old;
    case KILN_OP_ATOMIC_MIN_FLOAT:
        return as_real(data, wide) < as_real(old, wide) || KILN_IS_NAN(as_real(old, wide)) ? data : old;
    case KILN_OP_ATOMIC_MAX_FLOAT:
        return as_real(data, wide) > as_real(old, wide) || KILN_IS_NAN(as_real(old, wide)) ? data : old;
    case KILN_OP_ATOMIC_ADD_FLOAT:
        return wide ? kiln_f64_bits(kiln_f64(old) + kiln_f64(data))
                    : kiln_f32_bits(kiln_f32((uint32_t)old) + kiln_f32((uint32_t)data));
    case KILN_OP_ATOMIC_ADD_F16X2:
        return kiln_pack(add_f16(old, data), add_f16(old >> 16, data >> 16));
    case KILN_OP_ATOMIC_ADD_BF16X2:
        return kiln_pack(add_bf16(old, data), add_bf16(old >> 16, data >> 16));
    case KILN_OP_ATOMIC_SUB_SATURATING:
        return old - KILN_MIN(old, data);
    case KILN_OP_ATOMIC_SUB_IF_ENOUGH:
        return old >= data ? old - data : old;
    case KILN_OP_ATOMIC_AND:
        return old & data;
    case KILN_OP_ATOMIC_OR:
        return old | data;
    case KILN_OP_ATOMIC_XOR:
        return old ^ data;
    case KILN_OP_ATOMIC_MASK_OR:
        return (old & ~data) | second;
    case KILN_OP_ATOMIC_INCREMENT:
        return old >= data ? 0 : old + 1;
    case KILN_OP_ATOMIC_DECREMENT:
        return old == 0 || old > data ? data : old - 1;
    default:
        return data;
    }
}

/* Gives the old value. A work-group stays on one thread, so its LDS needs no locked instruction. */
#define DEFINE_UPDATE(name, Word)                                                                                      \
    static Word name(void *place, bool is_shared, enum kiln_operation operation, uint64_t data, uint64_t second)       \
    {                                                                                                                  \
        Word *word = place, old = __atomic_load_n(word, __ATOMIC_RELAXED), updated;                                    \
        do                                                                                                             \
            updated = (Word)combine(operation, sizeof old == 8, old, data, second);                                    \
        while (is_shared &&                                                                                            \
               !__atomic_compare_exchange_n(word, &old, updated, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));           \
        if (!is_shared)                                                                                                \
            *word = updated;                                                                                           \
        return old;                                                                                                    \
    }
DEFINE_UPDATE(update_32, uint32_t)
DEFINE_UPDATE(update_64, uint64_t)

void kiln_transfer_atomically(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                              uint64_t lanes)
{
    const uint32_t *data = kiln_source_row(wave, step, 1), *second = kiln_source_row(wave, step, 2);
    uint32_t *out = kiln_result_row(wave, step);
    unsigned size = kiln_type_bytes(step->type);
    bool is_shared = base != wave->lds;
    for (; lanes; lanes &= lanes - 1) {
        unsigned low = kiln_first_lane(lanes), high = low + KILN_ROW_STRIDE;
        char *place = base + offsets[low];
        if ((uintptr_t)place & (size - 1)) {
            struct kiln_bad_access access = {KILN_EMU_MISALIGNED, offsets[low], size, true};
            if (wave->watcher && wave->watcher->excuse(wave, step, low, access))
                continue;
            kiln_wave_fault(wave, step->instruction, low, KILN_EMU_MISALIGNED,
                            "used an atomic operation on an address that is not a multiple of %u", size);
            return;
        }
        if (size == 4) {
            out[low] = update_32(place, is_shared, step->transfer, data[low], second[low]);
            continue;
        }
        uint64_t old = update_64(place, is_shared, step->transfer, kiln_join(data[low], data[high]),
                                 kiln_join(second[low], second[high]));
        out[low] = (uint32_t)old;
        out[high] = (uint32_t)(old >> 32);
    }
}
