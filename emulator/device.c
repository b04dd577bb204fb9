#include "emulator/device.h"

#include <stdlib.h>

/* Every emulator is listed, so that none is copied by a fork in the middle of a change. */
static struct kiln_mutex list_lock;
static struct kiln_emu *emulators;

static void before_fork(void)
{
    kiln_mutex_lock(&list_lock);
    for (struct kiln_emu *emu = emulators; emu; emu = emu->next) {
        kiln_mutex_lock(&emu->pool.lock);
        kiln_mutex_lock(&emu->space.lock);
    }
}

static void after_fork(void)
{
    for (struct kiln_emu *emu = emulators; emu; emu = emu->next) {
        kiln_mutex_unlock(&emu->space.lock);
        kiln_mutex_unlock(&emu->pool.lock);
    }
    kiln_mutex_unlock(&list_lock);
}

static void after_fork_in_child(void)
{
    for (struct kiln_emu *emu = emulators; emu; emu = emu->next) {
        kiln_pool_forget_threads(&emu->pool);
        kiln_space_forget_views(&emu->space);
        /* A thread that is gone may have been adding to it. */
        if (emu->code && emu->code->references > 1)
            emu->code = NULL;
    }
    after_fork();
}

static void watch_for_forks(void)
{
    kiln_at_fork(before_fork, after_fork, after_fork_in_child);
}

kiln_step_finder *kiln_vector_steps_within(unsigned bits)
{
#ifdef KILN_HAS_AVX512_STEPS
    /* VBMI2 leaves out the first processors with AVX-512, whose clocks it slows. */
    if (bits >= 512 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2"))
        return kiln_vector_step_avx512;
#endif
#ifdef KILN_HAS_AVX2_STEPS
    /* Every processor with these has F16C too, which older compilers cannot ask about. */
    if (bits >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return kiln_vector_step_avx2;
#endif
    (void)bits;
    return kiln_vector_step_portable;
}

struct kiln_emu *kiln_emu_create(const struct kiln_target *target)
{
    static struct kiln_once once;
    struct kiln_emu *emu = calloc(1, sizeof *emu);
    if (!emu)
        return NULL;
    emu->target = target;
    emu->find_vector_step = kiln_vector_steps_within(512);
    emu->pool.space = &emu->space;
    emu->pool.thread_limit = kiln_processor_count() - 1;

    kiln_once(&once, watch_for_forks);
    kiln_mutex_lock(&list_lock);
    emu->next = emulators;
    emulators = emu;
    kiln_mutex_unlock(&list_lock);
    return emu;
}

void kiln_emu_destroy(struct kiln_emu *emu)
{
    if (!emu)
        return;
    kiln_mutex_lock(&list_lock);
    struct kiln_emu **link = &emulators;
    while (*link != emu)
        link = &(*link)->next;
    *link = emu->next;
    kiln_mutex_unlock(&list_lock);

    kiln_pool_finish(&emu->pool);
    kiln_code_release(emu->code);
    kiln_space_finish(&emu->space);
    free(emu);
}

bool kiln_emu_map(struct kiln_emu *emu, const struct kiln_emu_mapping *mapping)
{
    return kiln_space_map(&emu->space, mapping);
}

void kiln_emu_unmap(struct kiln_emu *emu, uint64_t address, uint64_t size)
{
    if (kiln_space_unmap(&emu->space, address, size))
        kiln_emu_invalidate_code(emu);
}

void *kiln_emu_translate(struct kiln_emu *emu, uint64_t address, uint64_t size)
{
    return kiln_space_translate(&emu->space, address, size);
}

void kiln_emu_invalidate_code(struct kiln_emu *emu)
{
    kiln_mutex_lock(&emu->pool.lock);
    struct kiln_code *stale = emu->code;
    emu->code = NULL;
    kiln_mutex_unlock(&emu->pool.lock);
    kiln_code_release(stale);
}
