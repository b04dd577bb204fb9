/* There is no DllMain: nothing here runs under the system's loader lock. */
#include "icd/system.h"

#include <stdlib.h>

#include "icd/adapters_windows.h"
#include "icd/registry_windows.h"
#include "os/access_windows.h"

const struct kiln_icd_system kiln_icd_system = {
    .loader_library = "OpenCL.dll",
    .loader_stem = "OpenCL.",
    .platform_library = "kiln.dll",
    .trace_library = "kiln-trace.dll",
    .library_path_variable = "PATH",
};

bool kiln_icd_system_trusts_variables(void)
{
    return !kiln_process_is_elevated();
}

/* A value's name is a library. Its number is 0 for a vendor that is switched on, and a layer's place in the order. */
struct entry {
    char *library;
    DWORD number, position;
};

struct entries {
    struct entry *items;
    size_t count;
};

static void report_odd_value(const struct kiln_icd_search *search, const char *place, const char *name, const char *why)
{
    char *value = kiln_format("%s, value \"%s\"", place, name);
    if (value)
        search->on_place(search->context, value, why);
    free(value);
}

/* The registry lets a value of this type have any size. */
static bool read_number(HKEY key, const wchar_t *name, DWORD *out_number)
{
    DWORD size = sizeof *out_number;
    return RegGetValueW(key, NULL, name, RRF_RT_REG_DWORD, NULL, out_number, &size) == ERROR_SUCCESS &&
           size == sizeof *out_number;
}

/* Explorer's "Copy as path" adds quotes, which no file's name can hold. */
static char *library_named(const char *name)
{
    struct kiln_span path = kiln_span_trim(kiln_span_of(name));
    const char *text = (const char *)path.data;
    bool quoted = path.size > 2 && text[0] == '"' && text[path.size - 1] == '"';
    return kiln_format("%.*s", (int)path.size - 2 * quoted, text + quoted);
}

static void read_values(const struct kiln_icd_search *search, const char *place, HKEY key, struct entries *entries)
{
    enum { LONGEST_NAME = 16383 };
    DWORD count = 0;
    RegQueryInfoKeyW(key, NULL, NULL, NULL, NULL, NULL, NULL, &count, NULL, NULL, NULL, NULL);
    search->on_place(search->context, place, count ? NULL : "the key is empty");
    wchar_t *wide_name = calloc(LONGEST_NAME + 1, sizeof *wide_name);
    entries->items = calloc(count, sizeof *entries->items);

    for (DWORD i = 0; wide_name && entries->items && i < count; i++) {
        /* The data is fetched apart from the name, so that a long value cannot end the walk. */
        DWORD length = LONGEST_NAME + 1, number;
        bool named = RegEnumValueW(key, i, wide_name, &length, NULL, NULL, NULL, NULL) == ERROR_SUCCESS;
        char *name = named && length ? kiln_narrow(wide_name) : NULL;
        if (!name)
            continue;
        char *library;
        if (!read_number(key, wide_name, &number))
            report_odd_value(search, place, name, "passed over, because it is not a REG_DWORD");
        else if ((library = library_named(name)))
            entries->items[entries->count++] = (struct entry){library, number, i};
        free(name);
    }
    free(wide_name);
}

static int by_number(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return (a->number != b->number ? a->number < b->number : a->position < b->position) ? -1 : a != b;
}

static void search_key(const struct kiln_icd_search *search, const char *place, DWORD highest_number)
{
    wchar_t *path = kiln_wide(place + sizeof KILN_ICD_HIVE);
    HKEY key;
    LSTATUS status = path ? RegOpenKeyExW(HKEY_LOCAL_MACHINE, path, 0, KEY_QUERY_VALUE, &key) : ERROR_OUTOFMEMORY;
    free(path);
    if (status != ERROR_SUCCESS) {
        search->on_place(search->context, place,
                         status == ERROR_FILE_NOT_FOUND ? "there is no such key" : "the key cannot be read");
        return;
    }
    struct entries entries = {0};
    read_values(search, place, key, &entries);
    RegCloseKey(key);

    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, by_number);
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *entry = &entries.items[i];
        if (entry->number <= highest_number)
            kiln_icd_search_report(search, place, entry->library);
        else
            report_odd_value(search, place, entry->library, "switched off, because it is not 0");
        free(entry->library);
    }
    free(entries.items);
}

void kiln_icd_system_search_vendors(const struct kiln_icd_search *search)
{
    static const struct {
        const char *place;
        void (*find)(struct kiln_strings *libraries);
    } sources[] = {
        {"display adapters (D3DKMT)", kiln_icd_find_kernel_drivers},
        {"display adapters (PnP)", kiln_icd_find_device_drivers},
        {"the Direct3D mapping layer's package", kiln_icd_find_mapping_layer},
    };
    if (!kiln_icd_system_trusts_variables())
        search->on_place(search->context, "the loader's variables", "ignored, because this process is elevated");
    for (size_t i = 0; i < KILN_COUNT(sources); i++) {
        struct kiln_strings libraries = {0};
        sources[i].find(&libraries);
        search->on_place(search->context, sources[i].place, libraries.count ? NULL : "no driver is named there");
        for (size_t j = 0; j < libraries.count; j++)
            kiln_icd_search_report(search, sources[i].place, libraries.items[j]);
        kiln_strings_finish(&libraries);
    }
    search_key(search, KILN_ICD_VENDORS_KEY, 0);
}

void kiln_icd_system_search_layers(const struct kiln_icd_search *search)
{
    search_key(search, KILN_ICD_LAYERS_KEY, MAXDWORD);
}

bool kiln_icd_system_region_of(uintptr_t address, struct kiln_icd_region *out_region)
{
    const DWORD executable = PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    MEMORY_BASIC_INFORMATION info;
    if (!VirtualQuery((const void *)address, &info, sizeof info) || info.State != MEM_COMMIT ||
        info.Protect & (PAGE_NOACCESS | PAGE_GUARD))
        return false;
    uintptr_t start = (uintptr_t)info.BaseAddress, end = start + info.RegionSize;

    /* The answer begins at the page that was asked about, but a library's code may begin before it. */
    MEMORY_BASIC_INFORMATION before;
    for (char *at = info.AllocationBase; (uintptr_t)at < start && VirtualQuery(at, &before, sizeof before);
         at += before.RegionSize)
        if ((uintptr_t)at + before.RegionSize == end)
            start = (uintptr_t)at;
    *out_region = (struct kiln_icd_region){start, end, info.Protect & executable, NULL};
    return true;
}

/* Stopping layers and closing vendors would be work under the loader lock. A loader that has started stays instead. */
void kiln_icd_system_at_unload(void (*finish)(bool may_close_libraries))
{
    (void)finish;
    kiln_library_pin_self();
}

/* PATH comes after System32, where any GPU's driver puts a loader. This comes before it, and children inherit it. */
void kiln_icd_system_prefer_folder(const char *folder)
{
    wchar_t *wide = kiln_wide_path(folder);
    if (wide)
        SetDllDirectoryW(wide);
    free(wide);
}
