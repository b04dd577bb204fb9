/*
 * Stand-ins for what Wine lacks, put into the import tables of Kiln's DLLs so that the shipped files are what is
 * tested. The machine that they describe has these drivers, in the folder given to the action:
 *
 *   D3DKMT   kernel-second.dll, an adapter without a driver, and kernel-first.dll, which DXGI prefers
 *   PnP      see `nodes`
 *   package  x64\OpenCLOn12.dll
 */
#include "icd/d3dkmt_windows.h"

#include <cfgmgr32.h>
#include <dxgi.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/macros.h"
#include "tests/windows/programs/client.h"

static wchar_t *folder;

static void replace_import(const char *library, const char *name, void *replacement)
{
    char *base = (char *)LoadLibraryA(library);
    if (!base)
        return;
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_IMPORT_DESCRIPTOR *import =
        (void *)(base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress);
    for (; import->Name; import++) {
        const IMAGE_THUNK_DATA *names = (void *)(base + import->OriginalFirstThunk);
        for (void **slot = (void *)(base + import->FirstThunk); names->u1.AddressOfData; names++, slot++)
            if (strcmp((char *)((IMAGE_IMPORT_BY_NAME *)(base + names->u1.AddressOfData))->Name, name) == 0)
                WriteProcessMemory(GetCurrentProcess(), slot, &replacement, sizeof replacement, NULL);
    }
}

static BOOL get_token_information(HANDLE token, TOKEN_INFORMATION_CLASS query, void *answer, DWORD size,
                                  DWORD *out_size)
{
    BOOL answered = GetTokenInformation(token, query, answer, size, out_size);
    if (answered && query == TokenIntegrityLevel)
        *GetSidSubAuthority(((TOKEN_MANDATORY_LABEL *)answer)->Label.Sid, 0) = SECURITY_MANDATORY_MEDIUM_RID;
    return answered;
}

/* Every process under Wine has high integrity. */
void pretend_not_elevated(char **words)
{
    (void)words;
    replace_import("OpenCL.dll", "GetTokenInformation", get_token_information);
}

static int count_inheritable_handles(void)
{
    int count = 0;
    DWORD flags;
    for (uintptr_t handle = 4; handle < 1024; handle += 4)
        count += GetHandleInformation((HANDLE)handle, &flags) && flags & HANDLE_FLAG_INHERIT;
    return count;
}

static int inheritable_before;

static DWORD resume_thread(HANDLE thread)
{
    printf("%d ", count_inheritable_handles() - inheritable_before);
    return ResumeThread(thread);
}

/* Prints how many of Kiln's handles a child of this program would inherit while each compiler runs. */
void watch_handles(char **words)
{
    (void)words;
    inheritable_before = count_inheritable_handles();
    replace_import("kiln.dll", "ResumeThread", resume_thread);
}

static const struct {
    const wchar_t *driver;
    ULONG type;
} kernel_adapters[] = {{L"kernel-second.dll", REG_SZ}, {NULL, REG_NONE}, {L"kernel-first.dll", REG_MULTI_SZ}};

static LONG enumerate_adapters(struct kiln_kmt_adapters *adapters)
{
    adapters->count = KILN_COUNT(kernel_adapters);
    for (UINT i = 0; adapters->items && i < adapters->count; i++)
        adapters->items[i] = (struct kiln_kmt_adapter){.handle = i, .luid.LowPart = i};
    return 0;
}

static LONG query_adapter(const struct kiln_kmt_query *query)
{
    struct kiln_kmt_registry_query *value = query->data;
    if (query->type != 48 || value->key != 1 || wcscmp(value->name, L"OpenCLDriverName") != 0 ||
        value->value_type != kernel_adapters[query->adapter].type)
        return (LONG)STATUS_INVALID_PARAMETER;
    /* The offset is the driver kit's. */
    wcscat(wcscat(wcscpy((wchar_t *)((char *)value + 544), folder), L"\\"), kernel_adapters[query->adapter].driver);
    return 0;
}

static LONG succeed(void)
{
    return 0;
}

static UINT dxgi_index;

static HRESULT describe_dxgi_adapter(IDXGIAdapter *adapter, DXGI_ADAPTER_DESC *out_description)
{
    (void)adapter;
    out_description->AdapterLuid = (LUID){(DWORD)KILN_COUNT(kernel_adapters) - 1 - dxgi_index, 0};
    return S_OK;
}

static HRESULT enumerate_dxgi_adapters(IDXGIFactory *factory, UINT index, IDXGIAdapter **out_adapter)
{
    (void)factory;
    static IDXGIAdapterVtbl functions = {.Release = (void *)succeed, .GetDesc = describe_dxgi_adapter};
    static IDXGIAdapter adapter = {&functions};
    *out_adapter = &adapter;
    dxgi_index = index;
    return index < KILN_COUNT(kernel_adapters) ? S_OK : DXGI_ERROR_NOT_FOUND;
}

static HRESULT create_dxgi_factory(const IID *id, void **out_factory)
{
    static IDXGIFactoryVtbl functions = {.Release = (void *)succeed, .EnumAdapters = enumerate_dxgi_adapters};
    static IDXGIFactory factory = {&functions};
    *out_factory = &factory;
    return IsEqualIID(id, &IID_IDXGIFactory) ? S_OK : E_NOINTERFACE;
}

/* A node without an id is a child of the adapter before it. */
static const struct node {
    const wchar_t *id, *text, *driver; /* the text is an adapter's name, or a child's class */
    ULONG status;
} nodes[] = {
    {L"PCI\\VEN_1002&DEV_66AF&REV_C1\\0", L"AMD Radeon VII", L"device-own.dll", 0},
    {L"PCI\\VEN_1002&DEV_73A5&REV_C0\\1", L"AMD Radeon RX 6950 XT", NULL, 0},
    {NULL, L"{4d36e96e-e325-11ce-bfc1-08002be10318}", L"unwanted.dll", 0},
    {NULL, L"{5C4C3332-344D-483C-8739-259E934C9CC8}", L"device-child.dll", 0},
    {L"PCI\\VEN_8086&DEV_66AF\\2", L"Another maker's", L"unwanted.dll", DN_NEED_RESTART},
    {L"PCI\\VEN_1002&DEV_6798\\3", L"AMD Radeon HD 7970", L"kernel-first.dll", 0},
};

static CONFIGRET list_ids(const wchar_t *filter, wchar_t *ids, ULONG capacity, ULONG flags)
{
    (void)capacity;
    if (flags != 0x300 || _wcsicmp(filter, L"{4D36E968-E325-11CE-BFC1-08002BE10318}") != 0)
        return CR_INVALID_DATA;
    for (size_t i = 0; i < KILN_COUNT(nodes); i++)
        ids += nodes[i].id ? wcslen(wcscpy(ids, nodes[i].id)) + 1 : 0;
    return CR_SUCCESS;
}

static CONFIGRET measure_ids(ULONG *out_length)
{
    *out_length = KILN_COUNT(nodes) * MAX_DEVICE_ID_LEN;
    return CR_SUCCESS;
}

static CONFIGRET locate_node(DEVINST *out_node, const wchar_t *id)
{
    for (*out_node = 0; !nodes[*out_node].id || wcscmp(nodes[*out_node].id, id) != 0;)
        ++*out_node;
    return CR_SUCCESS;
}

static CONFIGRET next_child(DEVINST *out_node, DEVINST node)
{
    *out_node = node + 1;
    return *out_node < KILN_COUNT(nodes) && !nodes[*out_node].id ? CR_SUCCESS : CR_NO_SUCH_DEVNODE;
}

static CONFIGRET get_status(ULONG *out_status, ULONG *out_problem, DEVINST node)
{
    *out_status = nodes[node].status;
    *out_problem = 0;
    return CR_SUCCESS;
}

static CONFIGRET get_property(DEVINST node, ULONG property, ULONG *out_type, void *out_value)
{
    (void)out_type;
    if (property != (nodes[node].id ? CM_DRP_DEVICEDESC : CM_DRP_CLASSGUID))
        return CR_NO_SUCH_VALUE;
    wcscpy(out_value, nodes[node].text);
    return CR_SUCCESS;
}

static CONFIGRET open_key(DEVINST node, REGSAM access, ULONG profile, REGDISPOSITION disposition, HKEY *out_key)
{
    (void)access, (void)profile, (void)disposition;
    wchar_t name[32] = L"Software\\stand-in 0", driver[2 * MAX_PATH];
    name[wcslen(name) - 1] += (wchar_t)node;
    RegCreateKeyExW(HKEY_CURRENT_USER, name, 0, NULL, 0, KEY_ALL_ACCESS, NULL, out_key, NULL);
    if (nodes[node].driver) {
        wcscat(wcscat(wcscpy(driver, folder), L"\\"), nodes[node].driver);
        RegSetValueExW(*out_key, L"OpenCLDriverName", 0, node ? REG_SZ : REG_MULTI_SZ, (BYTE *)driver,
                       (DWORD)(wcslen(driver) * sizeof *driver));
    }
    uint64_t memory = (uint64_t)(node + 1) << 30;
    RegSetValueExW(*out_key, L"HardwareInformation.qwMemorySize", 0, REG_QWORD, (BYTE *)&memory, sizeof memory);
    return CR_SUCCESS;
}

static LONG list_packages(const wchar_t *family, UINT32 *count, wchar_t **names, UINT32 *length, wchar_t *storage)
{
    (void)length;
    *count = wcscmp(family, L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe") == 0;
    names[0] = wcscpy(storage, L"package");
    return ERROR_SUCCESS;
}

static LONG find_package(const wchar_t *name, UINT32 *length, wchar_t *out_path)
{
    (void)length;
    wcscpy(out_path, folder);
    return wcscmp(name, L"package") == 0 ? ERROR_SUCCESS : ERROR_NOT_FOUND;
}

static void *get_proc_address(HMODULE module, const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } stand_ins[] = {
        {"D3DKMTEnumAdapters2", enumerate_adapters},
        {"D3DKMTQueryAdapterInfo", query_adapter},
        {"D3DKMTCloseAdapter", succeed},
        {"CreateDXGIFactory", create_dxgi_factory},
        {"CM_Get_Device_ID_List_SizeW", measure_ids},
        {"CM_Get_Device_ID_ListW", list_ids},
        {"CM_Locate_DevNodeW", locate_node},
        {"CM_Get_Child", next_child},
        {"CM_Get_Sibling", next_child},
        {"CM_Get_DevNode_Status", get_status},
        {"CM_Get_DevNode_Registry_PropertyW", get_property},
        {"CM_Open_DevNode_Key", open_key},
        {"GetPackagesByPackageFamily", list_packages},
        {"GetPackagePathByFullName", find_package},
    };
    for (size_t i = 0; i < KILN_COUNT(stand_ins); i++)
        if (strcmp(name, stand_ins[i].name) == 0)
            return stand_ins[i].function;
    return (void *)GetProcAddress(module, name);
}

void pretend_adapters(char **words)
{
    folder = kiln_wide(words[0]);
    replace_import("OpenCL.dll", "GetProcAddress", get_proc_address);
    replace_import("kiln.dll", "GetProcAddress", get_proc_address);
}
