#include "icd/adapters_windows.h"

#include "icd/d3dkmt_windows.h"
#include "os/display_windows.h"

#define COBJMACROS
#include <dxgi.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_VALUE L"OpenCLDriverName"
#define MAPPING_LAYER_FAMILY L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe"
#define MAPPING_LAYER_LIBRARY "x64\\OpenCLOn12.dll"

/* Takes ownership of `library`, which may be NULL. Adapters of one make share a driver. */
static void add_once(struct kiln_strings *libraries, char *library)
{
    if (library && !kiln_strings_contain(libraries, library))
        kiln_strings_adopt(libraries, library);
    else
        free(library);
}

/* The kernel rewrites the path for a container or a virtual machine, which a plain read of the key would not. */
static char *ask_for_driver(const struct kiln_kmt *kmt, UINT adapter)
{
    static const ULONG types[] = {REG_SZ, REG_MULTI_SZ};
    for (size_t i = 0; i < KILN_COUNT(types); i++) {
        struct kiln_kmt_registry_query value = {KILN_KMT_ADAPTER_KEY, KILN_KMT_TRANSLATE_PATH, DRIVER_VALUE,
                                                .value_type = types[i]};
        struct kiln_kmt_query query = {adapter, KILN_KMT_QUERY_REGISTRY, &value, sizeof value};
        if (kmt->D3DKMTQueryAdapterInfo(&query) >= 0 && value.status == 0 && value.answer[0]) {
            value.answer[KILN_COUNT(value.answer) - 1] = L'\0';
            return kiln_narrow(value.answer);
        }
    }
    return NULL;
}

struct kernel_driver {
    LUID adapter;
    char *library;
};

/* DXGI lists first the GPU that the user or the laptop's maker chose for this program. Takes those that it lists. */
static void take_in_preferred_order(struct kernel_driver *drivers, size_t count, struct kiln_strings *libraries)
{
    static const IID factory_id = {0x7b7166ec, 0x21c7, 0x44ae, {0xb2, 0x1a, 0xc9, 0xae, 0x32, 0x1a, 0xe3, 0x69}};
    struct kiln_library *dxgi = kiln_system_library_open("dxgi.dll");
    __typeof__(&CreateDXGIFactory) create_factory = kiln_library_symbol(dxgi, "CreateDXGIFactory");
    IDXGIFactory *factory;
    if (create_factory && SUCCEEDED(create_factory(&factory_id, (void **)&factory))) {
        IDXGIAdapter *adapter;
        for (UINT index = 0; SUCCEEDED(IDXGIFactory_EnumAdapters(factory, index, &adapter)); index++) {
            DXGI_ADAPTER_DESC description = {0};
            IDXGIAdapter_GetDesc(adapter, &description);
            IDXGIAdapter_Release(adapter);
            for (size_t i = 0; i < count; i++) {
                if (memcmp(&drivers[i].adapter, &description.AdapterLuid, sizeof(LUID)) == 0) {
                    add_once(libraries, drivers[i].library);
                    drivers[i].library = NULL;
                }
            }
        }
        IDXGIFactory_Release(factory);
    }
    kiln_library_close(dxgi);
}

static void add_kernel_drivers(const struct kiln_kmt *kmt, struct kiln_strings *libraries)
{
    struct kiln_kmt_adapters adapters = {0};
    if (kmt->D3DKMTEnumAdapters2(&adapters) < 0 || !adapters.count)
        return;
    adapters.items = calloc(adapters.count, sizeof *adapters.items);
    struct kernel_driver *drivers = calloc(adapters.count, sizeof *drivers);
    size_t count = 0;
    bool listed = adapters.items && drivers && kmt->D3DKMTEnumAdapters2(&adapters) >= 0;
    for (ULONG i = 0; listed && i < adapters.count; i++) {
        char *library = ask_for_driver(kmt, adapters.items[i].handle);
        if (library)
            drivers[count++] = (struct kernel_driver){adapters.items[i].luid, library};
        kmt->D3DKMTCloseAdapter(&adapters.items[i].handle);
    }

    if (count > 1)
        take_in_preferred_order(drivers, count, libraries);
    for (size_t i = 0; i < count; i++)
        add_once(libraries, drivers[i].library);
    free(drivers);
    free(adapters.items);
}

void kiln_icd_find_kernel_drivers(struct kiln_strings *libraries)
{
#define ROW(name) {#name, offsetof(struct kiln_kmt, name), true}
    static const struct kiln_symbol symbols[] = {ROW(D3DKMTEnumAdapters2), ROW(D3DKMTQueryAdapterInfo),
                                                 ROW(D3DKMTCloseAdapter)};
#undef ROW
    struct kiln_library *gdi = kiln_system_library_open("gdi32.dll");
    struct kiln_kmt kmt;
    if (!kiln_library_bind(gdi, symbols, KILN_COUNT(symbols), &kmt))
        add_kernel_drivers(&kmt, libraries);
    kiln_library_close(gdi);
}

static void add_device_driver(void *libraries, const struct kiln_display *display)
{
    char *library = NULL;
    for (size_t i = 0; !library && i < display->key_count; i++)
        library = kiln_registry_text(display->keys[i], DRIVER_VALUE);
    add_once(libraries, library);
}

void kiln_icd_find_device_drivers(struct kiln_strings *libraries)
{
    kiln_displays_visit(add_device_driver, libraries);
}

void kiln_icd_find_mapping_layer(struct kiln_strings *libraries)
{
    struct kiln_library *kernel = (void *)GetModuleHandleW(L"kernel32.dll");
    LONG(WINAPI * list_packages)(const wchar_t *, UINT32 *, wchar_t **, UINT32 *, wchar_t *) =
        kiln_library_symbol(kernel, "GetPackagesByPackageFamily");
    LONG(WINAPI * find_package)(const wchar_t *, UINT32 *, wchar_t *) =
        kiln_library_symbol(kernel, "GetPackagePathByFullName");

    /* A package's full name has at most 127 characters. */
    wchar_t *names[16], storage[KILN_COUNT(names) * 128], wide_folder[4 * MAX_PATH];
    UINT32 count = KILN_COUNT(names), storage_length = KILN_COUNT(storage), folder_length = KILN_COUNT(wide_folder);
    if (!list_packages || !find_package ||
        list_packages(MAPPING_LAYER_FAMILY, &count, names, &storage_length, storage) != ERROR_SUCCESS || !count ||
        find_package(names[0], &folder_length, wide_folder) != ERROR_SUCCESS)
        return;
    char *folder = kiln_narrow(wide_folder);
    add_once(libraries, folder ? kiln_format("%s\\" MAPPING_LAYER_LIBRARY, folder) : NULL);
    free(folder);
}
