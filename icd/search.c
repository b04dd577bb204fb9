#include "icd/search.h"

#include <stdlib.h>
#include <string.h>

#include "icd/icd_file.h"
#include "icd/system.h"
#include "icd/variables.h"
#include "os/file.h"
#include "os/path.h"

static bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name), tail = strlen(extension);
    return length > tail && kiln_span_is(kiln_span_of(name + length - tail), extension);
}

/* The next item of a path list, for the caller to free. The list's separator may also be part of one real path. */
static char *next_path(const char **cursor)
{
    struct kiln_span item;
    if (*cursor && strpbrk(*cursor, KILN_PATH_LIST_SEPARATOR) && kiln_file_exists(*cursor)) {
        item = kiln_span_of(*cursor);
        *cursor += item.size;
    } else if (!kiln_next_item(cursor, KILN_PATH_LIST_SEPARATOR, &item)) {
        return NULL;
    }
    return kiln_span_copy(item);
}

bool kiln_icd_is_platform_library(const char *library)
{
    return kiln_span_is(kiln_span_of(kiln_path_name(library)), kiln_icd_system.platform_library);
}

static char *find_own_platform(const struct kiln_icd_search *search)
{
    char *path = search->locate_own_platform ? search->locate_own_platform() : NULL;
    if (kiln_file_exists(path))
        return path;
    free(path);
    return NULL;
}

void kiln_icd_search_report(const struct kiln_icd_search *search, const char *source, const char *library)
{
    /* kiln.icd is relocatable, so it has only the bare name, which need not be on the system's search path. */
    char *own = strcmp(library, kiln_icd_system.platform_library) == 0 ? find_own_platform(search) : NULL;
    search->on_library(search->context, source, own ? own : library, NULL);
    free(own);
}

static void search_file(const struct kiln_icd_search *search, const char *path)
{
    struct kiln_reason reason;
    char *library = kiln_icd_file_read(path, &reason);
    if (library)
        kiln_icd_search_report(search, path, library);
    else
        search->on_library(search->context, path, NULL, reason.text);
    free(library);
}

struct folder_search {
    const struct kiln_icd_search *search;
    const char *folder, *extension;
    const char *overriding; /* a folder whose files hide their namesakes; may be NULL */
    bool announced;
};

static bool is_overridden(const struct folder_search *in, const char *name, struct kiln_reason *reason)
{
    char *namesake = in->overriding ? kiln_path_join(in->overriding, name) : NULL;
    bool exists = kiln_file_exists(namesake);
    if (exists)
        kiln_refuse(reason, "passed over for %s", namesake);
    free(namesake);
    return exists;
}

static void visit_name(void *context, const char *name)
{
    struct folder_search *in = context;
    if (!in->announced)
        in->search->on_place(in->search->context, in->folder, NULL);
    in->announced = true;
    char *path = has_extension(name, in->extension) ? kiln_path_join(in->folder, name) : NULL;
    struct kiln_reason reason;
    if (path && is_overridden(in, name, &reason))
        in->search->on_place(in->search->context, path, reason.text);
    else if (path)
        search_file(in->search, path);
    free(path);
}

static void search_folder(const struct kiln_icd_search *search, const char *folder, const char *extension,
                          const char *overriding)
{
    struct folder_search in = {search, folder, extension, overriding, false};
    int error = kiln_folder_list(folder, visit_name, &in);
    if (!in.announced)
        search->on_place(search->context, folder, error ? strerror(error) : "the folder is empty");
}

void kiln_icd_search_folders(const struct kiln_icd_search *search, const char *folders, const char *extension)
{
    for (char *folder; (folder = next_path(&folders)); free(folder))
        search_folder(search, folder, extension, NULL);
}

void kiln_icd_search_vendor_folders(const struct kiln_icd_search *search, const char *folder, const char *packaged)
{
    search_folder(search, folder, ".icd", NULL);
    search_folder(search, packaged, ".icd", folder);
}

static void search_library_list(const struct kiln_icd_search *search, enum kiln_icd_variable variable)
{
    const char *list = kiln_icd_variable(variable), *name = kiln_icd_variable_names[variable];
    if (list)
        search->on_place(search->context, name, NULL);
    for (char *library; (library = next_path(&list)); free(library))
        kiln_icd_search_report(search, name, library);
}

static bool search_file_in(const struct kiln_icd_search *search, const char *folders, const char *name)
{
    bool found = false;
    for (char *folder; !found && (folder = next_path(&folders)); free(folder)) {
        char *path = kiln_path_join(folder, name);
        found = kiln_file_exists(path);
        if (found)
            search_file(search, path);
        free(path);
    }
    return found;
}

static bool search_registered_file(const struct kiln_icd_search *search, const char *name)
{
    const char *folders = kiln_icd_variable(KILN_OPENCL_VENDOR_PATH);
    if (folders)
        return search_file_in(search, folders, name);
    return search_file_in(search, kiln_icd_system.vendor_folder, name) ||
           search_file_in(search, kiln_icd_system.packaged_vendor_folder, name);
}

/* A bare file name is looked for among the registered files first. */
static void search_named_file(const struct kiln_icd_search *search, const char *name)
{
    if (kiln_path_name(name) != name || !search_registered_file(search, name))
        search_file(search, name);
}

/* A mistyped folder is better reported as one than as a driver that needs installing. */
static bool is_meant_as_folder(const char *item)
{
    const char *name = kiln_path_name(item);
    return kiln_folder_exists(item) || (name != item && !strchr(name, '.') && !kiln_file_exists(item));
}

static void search_chosen_vendors(const struct kiln_icd_search *search, const char *list)
{
    const char *name = kiln_icd_variable_names[KILN_OCL_ICD_VENDORS];
    search->on_place(search->context, name, NULL);
    for (char *item; (item = next_path(&list)); free(item)) {
        if (is_meant_as_folder(item))
            search_folder(search, item, ".icd", NULL);
        else if (has_extension(item, ".icd"))
            search_named_file(search, item);
        else
            kiln_icd_search_report(search, name, item);
    }
}

static void search_beside_loader(const struct kiln_icd_search *search)
{
    char *own = find_own_platform(search);
    search->on_place(search->context, KILN_ICD_BESIDE_LOADER, own ? NULL : "Kiln's platform is not there");
    if (own)
        search->on_library(search->context, KILN_ICD_BESIDE_LOADER, own, NULL);
    free(own);
}

void kiln_icd_search_vendors(const struct kiln_icd_search *search)
{
    search_library_list(search, KILN_OCL_ICD_FILENAMES);

    const char *chosen = kiln_icd_variable(KILN_OCL_ICD_VENDORS), *folders = kiln_icd_variable(KILN_OPENCL_VENDOR_PATH);
    if (chosen) {
        search_chosen_vendors(search, chosen);
        return;
    }
    if (folders)
        kiln_icd_search_folders(search, folders, ".icd");
    else
        kiln_icd_system_search_vendors(search);
    search_beside_loader(search);
}

void kiln_icd_search_layers(const struct kiln_icd_search *search)
{
    const char *folders = kiln_icd_variable(KILN_OPENCL_LAYER_PATH);
    if (folders)
        kiln_icd_search_folders(search, folders, ".lay");
    else
        kiln_icd_system_search_layers(search);
    search_library_list(search, KILN_OPENCL_LAYERS);
}
