#include "os/access_windows.h"

#include <aclapi.h>

/* The answer to a query for one SID, which points into itself. */
struct token_sid {
    SID_AND_ATTRIBUTES entry;
    BYTE storage[SECURITY_MAX_SID_SIZE];
};

static bool query_token(TOKEN_INFORMATION_CLASS query, struct token_sid *out_answer)
{
    HANDLE token;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool answered = GetTokenInformation(token, query, out_answer, sizeof *out_answer, &(DWORD){0});
    CloseHandle(token);
    return answered;
}

bool kiln_process_is_elevated(void)
{
    struct token_sid label;
    return !query_token(TokenIntegrityLevel, &label) ||
           *GetSidSubAuthority(label.entry.Sid, *GetSidSubAuthorityCount(label.entry.Sid) - 1u) >
               SECURITY_MANDATORY_MEDIUM_RID;
}

static bool is_trusted(PSID sid, PSID user)
{
    return EqualSid(sid, user) || IsWellKnownSid(sid, WinLocalSystemSid) ||
           IsWellKnownSid(sid, WinBuiltinAdministratorsSid) || IsWellKnownSid(sid, WinCreatorOwnerSid) ||
           IsWellKnownSid(sid, WinCreatorOwnerRightsSid);
}

static bool lets_others_write(PACL list, PSID user)
{
    const ACCESS_MASK writing = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE | WRITE_DAC |
                                WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; GetAce(list, i, (void **)&entry); i++)
        if (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && entry->Mask & writing &&
            !is_trusted(&entry->SidStart, user))
            return true;
    return false;
}

bool kiln_handle_is_private(HANDLE file)
{
    struct token_sid user;
    PSID owner;
    PACL list;
    PSECURITY_DESCRIPTOR descriptor;
    if (!query_token(TokenUser, &user) ||
        GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                        &list, NULL, &descriptor) != ERROR_SUCCESS)
        return false;
    /* Having no list at all lets everyone in. */
    bool is_private = owner && list && is_trusted(owner, user.entry.Sid) && !lets_others_write(list, user.entry.Sid);
    LocalFree(descriptor);
    return is_private;
}

bool kiln_create_private_directory(const wchar_t *path)
{
    struct token_sid user;
    union {
        ACL header;
        DWORD storage[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / sizeof(DWORD)];
    } list;
    SECURITY_DESCRIPTOR descriptor;
    return query_token(TokenUser, &user) && InitializeAcl(&list.header, sizeof list, ACL_REVISION) &&
           AddAccessAllowedAceEx(&list.header, ACL_REVISION, OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE,
                                 FILE_ALL_ACCESS, user.entry.Sid) &&
           InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(&descriptor, TRUE, &list.header, FALSE) &&
           SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED) &&
           CreateDirectoryW(path, &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), &descriptor, FALSE});
}
