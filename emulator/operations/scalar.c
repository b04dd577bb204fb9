#include <fenv.h>
#include <string.h>

#include "emulator/operations/steps.h"
#include "os/clock.h"

#define SCC wave->scc
#define M0 wave->sgprs[KILN_M0]
#define VCC kiln_mask(wave, KILN_VCC)
#define EXEC kiln_exec(wave)
#define EXEC_32 wave->sgprs[KILN_EXEC]
#define EXEC_64 kiln_sgpr_pair(wave, KILN_EXEC)
#define BIT(position) (UINT64_C(1) << (position))
#define OUTCOME(a, b) ((a) < (b) ? KILN_LESS : (a) == (b) ? KILN_EQUAL : KILN_GREATER)
/* Sets SCC if the value, cut to the result's width, is not zero. */
#define TESTED(value) (SCC = (__typeof__(d))(value) != 0, value)

enum { NS_PER_REAL_TIME_TICK = 40 }; /* 25 MHz */

static uint64_t real_time(void)
{
    return kiln_clock_now() / NS_PER_REAL_TIME_TICK;
}

static unsigned float_outcome(float a, float b)
{
    return isunordered(a, b) ? KILN_UNORDERED : OUTCOME(a, b);
}

static uint64_t carried(struct kiln_wave *wave, uint64_t sum)
{
    SCC = sum >> 32;
    return sum;
}

static int64_t overflowed(struct kiln_wave *wave, int64_t sum)
{
    SCC = sum != (int32_t)sum;
    return sum;
}

static uint32_t magnitude(uint32_t value)
{
    return value & KILN_SIGN_BIT ? -value : value;
}

static uint64_t unsigned_field(uint64_t bits, uint32_t control)
{
    unsigned width = control >> 16 & 127;
    return width ? kiln_field(bits, 0, KILN_MIN(width, 64)) : 0;
}

static int64_t signed_field(int64_t bits, uint32_t control)
{
    unsigned width = control >> 16 & 127;
    return width ? kiln_signed_field((uint64_t)bits, 0, KILN_MIN(width, 64)) : 0;
}

static uint64_t reverse(uint64_t bits)
{
    return kiln_join(kiln_reverse_bits((uint32_t)(bits >> 32)), kiln_reverse_bits((uint32_t)bits));
}

static int count_ones(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

static int lowest_one(uint64_t bits)
{
    return bits ? __builtin_ctzll(bits) : -1;
}

static int leading_zeros(uint64_t bits, int width)
{
    return bits ? __builtin_clzll(bits) - (64 - width) : -1;
}

static uint64_t whole_quads(uint64_t lanes)
{
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & UINT64_MAX / 15) * 15;
}

static uint64_t quad_mask(uint64_t lanes)
{
    uint64_t quads = 0;
    for (unsigned quad = 0; quad < 16; quad++)
        quads |= kiln_field(lanes, 4 * quad, 4) ? BIT(quad) : 0;
    return quads;
}

static uint64_t double_bits(uint32_t bits)
{
    uint64_t doubled = 0;
    for (unsigned i = 0; i < 32; i++)
        doubled |= kiln_field(bits, i, 1) * 3 << 2 * i;
    return doubled;
}

/* An index past the ordinary SGPRs reaches the first. */
static uint32_t *relative(struct kiln_wave *wave, unsigned first)
{
    uint32_t number = first + M0;
    return &wave->sgprs[number < KILN_ORDINARY_SGPRS ? number : 0];
}

static uint32_t exchange_exec_32(struct kiln_wave *wave, uint32_t lanes)
{
    uint32_t old = EXEC_32;
    SCC = (EXEC_32 = lanes);
    return old;
}

static uint64_t exchange_exec_64(struct kiln_wave *wave, uint64_t lanes)
{
    uint64_t old = EXEC_64;
    SCC = kiln_set_sgpr_pair(wave, KILN_EXEC, lanes);
    return old;
}

/* Gives the return address. */
static uint64_t jump_if(struct kiln_wave *wave, bool condition, uint64_t target)
{
    uint64_t next = wave->pc;
    wave->pc = condition ? target & KILN_EMU_ADDRESS_MASK & ~UINT64_C(3) : next;
    return next;
}

static uint64_t call(struct kiln_wave *wave, uint64_t target)
{
    if (wave->calls.depth < KILN_COUNT(wave->calls.returns))
        wave->calls.returns[wave->calls.depth++] = wave->pc;
    return jump_if(wave, true, target);
}

static uint64_t jump_or_return(struct kiln_wave *wave, uint64_t target)
{
    if (wave->calls.depth && wave->calls.returns[wave->calls.depth - 1] == target)
        wave->calls.depth--;
    return jump_if(wave, true, target);
}

static void suspend(struct kiln_wave *wave, enum kiln_wave_status status)
{
    if (wave->status != KILN_WAVE_FAULTED)
        wave->status = status;
}

/* Whether no other wave had yet signalled this one. */
static bool signal_barrier(struct kiln_wave *wave)
{
    bool is_first = ++wave->barriers_signalled > *wave->most_barriers_signalled;
    *wave->most_barriers_signalled += is_first;
    return is_first;
}

static void await_barrier(struct kiln_wave *wave, const struct kiln_step *step)
{
    wave->last_barrier = step->instruction;
    suspend(wave, KILN_WAVE_AT_BARRIER);
}

/* The waves that have signalled the barrier that is still open, those that it counts on, and a bit for "valid". */
static uint32_t barrier_state(const struct kiln_wave *wave)
{
    const struct kiln_wave *waves = wave - wave->index;
    uint32_t members = 0, signals = 0;
    for (uint32_t i = 0; i < wave->group_waves; i++) {
        members += waves[i].status != KILN_WAVE_ENDED;
        signals += waves[i].status != KILN_WAVE_ENDED && waves[i].barriers_signalled == *wave->most_barriers_signalled;
    }
    return (signals == members ? 0 : signals) << 16 | members << 4 | 1;
}

/* A GPU without these two bits behaves as the emulator has set them. */
static uint32_t absent_mode_bits(const struct kiln_wave *wave)
{
    return wave->generation->lacks_ieee_mode ? KILN_MODE_DX10_CLAMP | KILN_MODE_IEEE : 0;
}

static uint32_t hardware_register(const struct kiln_wave *wave, unsigned id)
{
    const struct kiln_emu_environment *environment = wave->environment;
    switch (id) {
    case KILN_REGISTER_MODE:
        return wave->mode & ~absent_mode_bits(wave);
    case KILN_REGISTER_STATUS:
        return (uint32_t)SCC | (uint32_t)!EXEC << 9 | (uint32_t)!VCC << 10;
    case KILN_REGISTER_HW_ID: /* wave and SIMD, then compute unit */
        return wave->slot % 8 | wave->slot / 8 % 4 << 4 | wave->slot / 32 % 16 << 8;
    case KILN_REGISTER_MEMORY_BASES:
        return kiln_pack((uint32_t)(environment->private_aperture >> 48),
                         (uint32_t)(environment->shared_aperture >> 48));
    case KILN_REGISTER_SCRATCH_LOW:
        return wave->sgprs[KILN_FLAT_SCRATCH];
    case KILN_REGISTER_SCRATCH_HIGH:
        return wave->sgprs[KILN_FLAT_SCRATCH + 1];
    case KILN_REGISTER_CYCLES_LOW:
        return (uint32_t)kiln_clock_now();
    case KILN_REGISTER_CYCLES_HIGH:
        return (uint32_t)(kiln_clock_now() >> 32);
    default:
        return 0;
    }
}

/* `selector` has the register, then a field's position and its width less one. */
static uint64_t read_hardware_register(const struct kiln_wave *wave, uint32_t selector)
{
    return kiln_field(hardware_register(wave, selector & 63), selector >> 6 & 31, (selector >> 11) + 1);
}

static void write_hardware_register(struct kiln_wave *wave, uint32_t selector, uint32_t value)
{
    unsigned first = selector >> 6 & 31;
    uint32_t mask = UINT32_MAX >> (31 - (selector >> 11)) << first;
    uint32_t id = selector & 63, *target = id == KILN_REGISTER_MODE ? &wave->mode : NULL;
    if (wave->generation->flat_scratch != KILN_FLAT_SCRATCH_ARCHITECTED &&
        (id == KILN_REGISTER_SCRATCH_LOW || id == KILN_REGISTER_SCRATCH_HIGH))
        target = &wave->sgprs[KILN_FLAT_SCRATCH + (id == KILN_REGISTER_SCRATCH_HIGH)];
    if (id == KILN_REGISTER_MODE)
        mask &= ~absent_mode_bits(wave);
    if (target)
        *target = (*target & ~mask) | (value << first & mask);
}

static void set_index(struct kiln_wave *wave, uint32_t index, uint32_t operands)
{
    M0 = (M0 & ~0xf0ffU) | (index & 0xff) | (operands & 15) << 12;
}

static uint64_t read_special(const struct kiln_wave *wave, unsigned number)
{
    switch (number) {
    case KILN_SHARED_BASE:
        return wave->environment->shared_aperture;
    case KILN_SHARED_LIMIT:
        return wave->environment->shared_aperture | UINT32_MAX;
    case KILN_PRIVATE_BASE:
        return wave->environment->private_aperture;
    case KILN_PRIVATE_LIMIT:
        return wave->environment->private_aperture | UINT32_MAX;
    case KILN_VCCZ:
        return !VCC;
    case KILN_EXECZ:
        return !EXEC;
    default:
        return SCC;
    }
}

static void set_host_rounding(uint32_t mode)
{
    static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(directions[mode]);
}

#define READ_NO(words) 0
#define READ_U32(words) (words)[0]
#define READ_I32(words) (int32_t)(words)[0]
#define READ_U64(words) kiln_join((words)[0], (words)[1])
#define READ_I64(words) (int64_t)READ_U64(words)
#define BIND(T, name, words) __attribute__((unused)) const __typeof__(READ_##T(words)) name = READ_##T(words)

#define WRITE_NO(value) (void)(value)
#define WRITE_U32(value) wave->sgprs[operands.result] = (uint32_t)(value)
#define WRITE_I32 WRITE_U32
#define WRITE_U64(value) kiln_set_sgpr_pair(wave, operands.result, (uint64_t)(value))
#define WRITE_I64 WRITE_U64

#define BODY(expression, D, A, B, ...)                                                                                 \
    BIND(A, a, kiln_source_sgprs(wave, &operands, 0));                                                                 \
    BIND(B, b, kiln_source_sgprs(wave, &operands, 1));                                                                 \
    BIND(D, d, &wave->sgprs[operands.result]);                                                                         \
    WRITE_##D(expression)
#define PADDED(...) __VA_ARGS__, NO, NO
#define EXPANDED(macro, ...) macro(__VA_ARGS__)

#define OPERATION(name, types, ...)                                                                                    \
    static void run_##name(struct kiln_wave *team, const struct kiln_step *step)                                       \
    {                                                                                                                  \
        __attribute__((unused)) const struct kiln_step operands = *step; /* which no store can change */               \
        KILN_EACH_WAVE (wave, team) {                                                                                  \
            EXPANDED(BODY, (__VA_ARGS__), PADDED types);                                                               \
        }                                                                                                              \
    }
#include "emulator/operations/scalar.def"
#undef OPERATION

kiln_step_function *kiln_scalar_step(enum kiln_operation operation)
{
    switch (operation) {
#define OPERATION KILN_STEP_CASE
#include "emulator/operations/scalar.def"
#undef OPERATION
    default:
        return NULL;
    }
}
