#include "emulator/fuse/fuse.h"

#include <stdlib.h>

#include "emulator/fuse/run.h"
#include "os/memory.h"

bool kiln_host_can_fuse(void)
{
#if defined __x86_64__ && !defined _WIN32 /* whose calling convention differs */
    return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2");
#else
    return false;
#endif
}

bool kiln_fuse(struct kiln_step *steps, size_t count, unsigned wave_size, struct kiln_fused_code *out_code)
{
    struct kiln_text code = {0};
    struct kiln_run *run = malloc(sizeof *run);
    for (struct kiln_step *step = steps; run && step < steps + count; step += step->span) {
        size_t taken = kiln_run_of_steps(step, (size_t)(steps + count - step), wave_size, run);
        if (taken > 1)
            *step = (struct kiln_step){.span = (uint16_t)taken, .offset = (int32_t)kiln_run_to_x86(run, &code)};
    }
    free(run);

    *out_code = (struct kiln_fused_code){code.size && !code.failed ? kiln_pages_of_code(code.data, code.size) : NULL,
                                         code.size};
    kiln_text_finish(&code);
    for (struct kiln_step *step = steps; out_code->pages && step < steps + count; step += step->span) {
        if (step->span > 1)
            step->run = (kiln_step_function *)((uintptr_t)out_code->pages + (uintptr_t)step->offset);
    }
    return out_code->pages;
}
