#include "os/display_windows.h"

#include <cfgmgr32.h>
#include <stdlib.h>
#include <wchar.h>

#define DISPLAY_CLASS L"{4d36e968-e325-11ce-bfc1-08002be10318}"
#define SOFTWARE_COMPONENT_CLASS L"{5c4c3332-344d-483c-8739-259e934c9cc8}"

#define FUNCTIONS(X)                                                                                                   \
    X(CM_Get_Device_ID_List_SizeW)                                                                                     \
    X(CM_Get_Device_ID_ListW)                                                                                          \
    X(CM_Locate_DevNodeW)                                                                                              \
    X(CM_Get_DevNode_Status)                                                                                           \
    X(CM_Get_DevNode_Registry_PropertyW) X(CM_Open_DevNode_Key) X(CM_Get_Child) X(CM_Get_Sibling)

/* Looked up late, so that a program which never lists platforms never loads cfgmgr32. */
struct manager {
#define FIELD(name) __typeof__(name) *name;
    FUNCTIONS(FIELD)
#undef FIELD
};

static const struct kiln_symbol symbols[] = {
#define ROW(name) {#name, offsetof(struct manager, name), true},
    FUNCTIONS(ROW)
#undef ROW
};

/* Leaves `value` as it is if there is no such property. */
static void read_property(const struct manager *manager, DEVINST node, ULONG property, void *value, ULONG size)
{
    manager->CM_Get_DevNode_Registry_PropertyW(node, property, NULL, value, &size, 0);
}

static void add_key(const struct manager *manager, DEVINST node, struct kiln_display *display)
{
    /* Until the restart, the key names a new driver while the kernel runs the old one. */
    ULONG status = 0, problem = 0;
    if (manager->CM_Get_DevNode_Status(&status, &problem, node, 0) != CR_SUCCESS || status & DN_NEED_RESTART ||
        (status & DN_HAS_PROBLEM && problem == CM_PROB_NEED_RESTART))
        return;
    if (display->key_count < ARRAYSIZE(display->keys) &&
        manager->CM_Open_DevNode_Key(node, KEY_QUERY_VALUE, 0, RegDisposition_OpenExisting,
                                     &display->keys[display->key_count], CM_REGISTRY_SOFTWARE) == CR_SUCCESS)
        display->key_count++;
}

static void add_keys(const struct manager *manager, DEVINST adapter, struct kiln_display *display)
{
    add_key(manager, adapter, display);
    DEVINST child;
    CONFIGRET found = display->key_count ? manager->CM_Get_Child(&child, adapter, 0) : CR_NO_SUCH_DEVNODE;
    for (; found == CR_SUCCESS; found = manager->CM_Get_Sibling(&child, child, 0)) {
        wchar_t class[MAX_GUID_STRING_LEN + 1] = L"";
        read_property(manager, child, CM_DRP_CLASSGUID, class, sizeof class - sizeof *class);
        if (_wcsicmp(class, SOFTWARE_COMPONENT_CLASS) == 0)
            add_key(manager, child, display);
    }
}

static void visit_adapter(const struct manager *manager, wchar_t *wide_id,
                          void (*visit)(void *context, const struct kiln_display *display), void *context)
{
    DEVINST node;
    if (manager->CM_Locate_DevNodeW(&node, wide_id, CM_LOCATE_DEVNODE_NORMAL) != CR_SUCCESS)
        return;
    wchar_t wide_name[256] = L"";
    uint32_t bus = 0, address = 0;
    read_property(manager, node, CM_DRP_DEVICEDESC, wide_name, sizeof wide_name - sizeof *wide_name);
    read_property(manager, node, CM_DRP_BUSNUMBER, &bus, sizeof bus);
    read_property(manager, node, CM_DRP_ADDRESS, &address, sizeof address);

    char *id = kiln_narrow(wide_id), *name = kiln_narrow(wide_name);
    struct kiln_display display = {id, name, bus, .device = HIWORD(address), .function = LOWORD(address)};
    add_keys(manager, node, &display);
    if (id && name)
        visit(context, &display);
    while (display.key_count)
        RegCloseKey(display.keys[--display.key_count]);
    free(name);
    free(id);
}

/* The ids lie end to end, with an empty one last. An adapter may arrive between the two calls. */
static wchar_t *list_adapters(const struct manager *manager)
{
    const ULONG filter = CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT;
    for (CONFIGRET result = CR_BUFFER_SMALL; result == CR_BUFFER_SMALL;) {
        ULONG length = 0;
        if (manager->CM_Get_Device_ID_List_SizeW(&length, DISPLAY_CLASS, filter) != CR_SUCCESS || !length)
            break;
        wchar_t *ids = calloc((size_t)length + 2, sizeof *ids);
        result = ids ? manager->CM_Get_Device_ID_ListW(DISPLAY_CLASS, ids, length, filter) : CR_OUT_OF_MEMORY;
        if (result == CR_SUCCESS)
            return ids;
        free(ids);
    }
    return NULL;
}

void kiln_displays_visit(void (*visit)(void *context, const struct kiln_display *display), void *context)
{
    struct kiln_library *library = kiln_system_library_open("cfgmgr32.dll");
    struct manager manager;
    wchar_t *ids = kiln_library_bind(library, symbols, ARRAYSIZE(symbols), &manager) ? NULL : list_adapters(&manager);
    for (wchar_t *id = ids; id && *id; id += wcslen(id) + 1)
        visit_adapter(&manager, id, visit, context);
    free(ids);
    kiln_library_close(library);
}
