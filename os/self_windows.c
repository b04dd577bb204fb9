#include "os/self.h"

#include <windows.h>

uint64_t kiln_self_id(void)
{
    return GetCurrentProcessId();
}

void kiln_self_judge_exit(bool (*has_passed)(void))
{
    (void)has_passed;
}
