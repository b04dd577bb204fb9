#include "icd/system.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

const struct kiln_icd_system kiln_icd_system = {
    .loader_library = "libOpenCL.so.1",
    .loader_stem = "libOpenCL.so",
    .platform_library = "libkiln.so",
    .trace_library = "libkiln-trace.so",
    .library_path_variable = "LD_LIBRARY_PATH",
    .vendor_folder = "/etc/OpenCL/vendors",
    .packaged_vendor_folder = "/usr/share/OpenCL/vendors",
};

/* In secure execution no variable can be read at all. */
bool kiln_icd_system_trusts_variables(void)
{
    return true;
}

void kiln_icd_system_prefer_folder(const char *folder)
{
    (void)folder;
}

void kiln_icd_system_search_vendors(const struct kiln_icd_search *search)
{
    kiln_icd_search_vendor_folders(search, kiln_icd_system.vendor_folder, kiln_icd_system.packaged_vendor_folder);
}

void kiln_icd_system_search_layers(const struct kiln_icd_search *search)
{
    kiln_icd_search_folders(search, "/etc/OpenCL/layers", ".lay");
}

struct region_query {
    uintptr_t address;
    struct kiln_icd_region *region;
};

static int find_in_segments(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const struct region_query *query = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && query->address - start < segment->p_memsz) {
            *query->region =
                (struct kiln_icd_region){start, start + segment->p_memsz, segment->p_flags & PF_X, object->dlpi_name};
            return true;
        }
    }
    return false;
}

static bool find_in_mappings(uintptr_t address, struct kiln_icd_region *out_region)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        *out_region = (struct kiln_icd_region){0, UINTPTR_MAX, true, NULL};
        return true;
    }
    bool readable = false;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        /* Lines read "START-END rwxp ...", in rising order. */
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        if (address < end) {
            *out_region = (struct kiln_icd_region){start, end, rest[3] == 'x', NULL};
            readable = address >= start && rest[1] == 'r';
            break;
        }
    }
    free(line);
    fclose(maps);
    return readable;
}

bool kiln_icd_system_region_of(uintptr_t address, struct kiln_icd_region *out_region)
{
    /* The dynamic linker knows libraries without a system call. Only the kernel knows the heap and generated code. */
    struct region_query query = {address, out_region};
    return dl_iterate_phdr(find_in_segments, &query) || find_in_mappings(address, out_region);
}

static void (*finish_at_unload)(bool may_close_libraries);

void kiln_icd_system_at_unload(void (*finish)(bool may_close_libraries))
{
    finish_at_unload = finish;
}

/* Closing is safe at exit too: the dynamic linker pins every library before it runs the first destructor. */
__attribute__((destructor)) static void unload(void)
{
    if (finish_at_unload)
        finish_at_unload(true);
}
