/* A library whose destructor runs after the loader's, since it is loaded later and does not link it. */
#include <stddef.h>

#include "base/macros.h"

KILN_EXPORT void (*late_call)(void);

__attribute__((destructor)) static void finish(void)
{
    if (late_call)
        late_call();
}
