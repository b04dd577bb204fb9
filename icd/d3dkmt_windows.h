/* The little of the driver kit's d3dkmthk.h that the loader needs, because MinGW lacks that header. */
#pragma once

#include "os/common_windows.h"

/* D3DKMT_ADAPTERINFO */
struct kiln_kmt_adapter {
    UINT handle;
    LUID luid;
    ULONG source_count;
    BOOL prefers_precise_regions;
};

/* D3DKMT_ENUMADAPTERS2 */
struct kiln_kmt_adapters {
    ULONG count;
    struct kiln_kmt_adapter *items;
};

/* D3DKMT_QUERYADAPTERINFO */
struct kiln_kmt_query {
    UINT adapter, type;
    void *data;
    UINT size;
};

/* D3DDDI_QUERYREGISTRY_INFO, with room for a long answer. */
struct kiln_kmt_registry_query {
    UINT key, flags;
    wchar_t name[MAX_PATH];
    ULONG value_type, physical_adapter, answer_size;
    UINT status; /* 0 for success */
    _Alignas(UINT64) wchar_t answer[8 * MAX_PATH];
};

enum { KILN_KMT_QUERY_REGISTRY = 48, KILN_KMT_ADAPTER_KEY = 1, KILN_KMT_TRANSLATE_PATH = 1 };

/* Each returns an NTSTATUS, which is negative for a failure. */
struct kiln_kmt {
    LONG(WINAPI *D3DKMTEnumAdapters2)(struct kiln_kmt_adapters *adapters);
    LONG(WINAPI *D3DKMTQueryAdapterInfo)(const struct kiln_kmt_query *query);
    LONG(WINAPI *D3DKMTCloseAdapter)(const UINT *adapter);
};
