#include "backends/pal/libdrm.h"

#include "os/library.h"

#define LIBRARY "libdrm_amdgpu.so.1"

struct kiln_drm kiln_drm;

static const struct kiln_symbol symbols[] = {
#define ROW(name) {#name, offsetof(struct kiln_drm, name), true},
    KILN_DRM_FUNCTIONS(ROW)
#undef ROW
};

static struct kiln_library *library;

bool kiln_drm_load(struct kiln_reason *reason)
{
    char error[sizeof reason->text];
    library = kiln_library_open(LIBRARY, error, sizeof error);
    if (!library)
        return kiln_refuse(reason, "cannot load " LIBRARY ": install libdrm-amdgpu1; %s", error);

    const char *missing = kiln_library_bind(library, symbols, KILN_COUNT(symbols), &kiln_drm);
    if (!missing)
        return true;
    kiln_drm_unload();
    return kiln_refuse(reason, LIBRARY " lacks %s: install version 2.4.101 or later", missing);
}

void kiln_drm_unload(void)
{
    kiln_library_close(library);
    library = NULL;
}
