#include "os/child_windows.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "os/path.h"

int kiln_capture_open(HANDLE *out_file)
{
    char *path;
    int error = kiln_temporary_path("kiln-output-", &path);
    if (error)
        return error;
    wchar_t *wide = kiln_wide_path(path);
    HANDLE file = wide ? CreateFileW(wide, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_DELETE, NULL, CREATE_NEW,
                                     FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL)
                       : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE)
        error = wide ? kiln_last_errno() : ENOMEM;
    else
        *out_file = file;
    free(wide);
    free(path);
    return error;
}

/* The C runtime's rule: backslashes are themselves, except that those before a quote are doubled. */
static char *append_quoted(char *end, const char *argument)
{
    if (*argument && !strpbrk(argument, " \t\n\v\"*?"))
        return end + strlen(strcpy(end, argument));
    *end++ = '"';
    for (size_t backslashes = 0;; argument++) {
        if (!*argument || *argument == '"') {
            size_t escapes = backslashes + (*argument == '"');
            end = (char *)memset(end, '\\', escapes) + escapes;
        }
        if (!*argument)
            break;
        *end++ = *argument;
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
    }
    *end++ = '"';
    return end;
}

static wchar_t *make_command_line(const char *const *argv)
{
    size_t capacity = 1;
    for (const char *const *argument = argv; *argument; argument++)
        capacity += 2 * strlen(*argument) + sizeof " \"\"";
    char *line = calloc(capacity, 1), *end = line;
    for (; line && *argv; argv++) {
        end = append_quoted(end, *argv);
        *end++ = argv[1] ? ' ' : '\0';
    }
    wchar_t *wide = line ? kiln_wide(line) : NULL;
    free(line);
    return wide;
}

static int locate_program(const char *name, wchar_t **out_path)
{
    /* cmd.exe would read a batch file's arguments by rules of its own. */
    if (kiln_path_has_extension(name, ".bat") || kiln_path_has_extension(name, ".cmd"))
        return ENOEXEC;
    bool is_complete = kiln_path_has_extension(name, ".exe") || kiln_path_has_extension(name, ".com");
    char *file;
    if (asprintf(&file, "%s%s", name, is_complete ? "" : KILN_PROGRAM_SUFFIX) < 0)
        return ENOMEM;
    bool is_bare = kiln_path_name(file) == file;
    char *found = is_bare ? kiln_path_search(file) : NULL;
    /* As in cmd.exe, a bare name may also be that of a program in the current folder. */
    *out_path = kiln_wide_path(found ? found : file);
    free(found);
    free(file);
    return *out_path ? 0 : ENOMEM;
}

static size_t block_length(const wchar_t *block)
{
    const wchar_t *end = block;
    while (*end)
        end += wcslen(end) + 1;
    return (size_t)(end - block);
}

/* Additions go first, because a look-up takes the first item with a name. */
static wchar_t *extend_environment(const char *const *additions)
{
    wchar_t *inherited = GetEnvironmentStringsW();
    size_t length = block_length(inherited), capacity = length + 2;
    for (const char *const *item = additions; *item; item++)
        capacity += strlen(*item) + 1;
    wchar_t *block = calloc(capacity, sizeof *block), *end = block;
    for (; block && *additions; additions++)
        end += MultiByteToWideChar(CP_UTF8, 0, *additions, -1, end, (int)strlen(*additions) + 1);
    if (block)
        wmemcpy(end, inherited, length);
    FreeEnvironmentStringsW(inherited);
    return block;
}

/* What CreateProcessW takes. */
struct request {
    wchar_t *program, *command_line, *environment, *folder;
    STARTUPINFOEXW startup;
    HANDLE streams[3];
    DWORD flags;
};

static void finish_request(struct request *request)
{
    if (request->startup.lpAttributeList)
        DeleteProcThreadAttributeList(request->startup.lpAttributeList);
    for (size_t i = 0; i < ARRAYSIZE(request->streams); i++)
        if (request->streams[i])
            CloseHandle(request->streams[i]);
    free(request->startup.lpAttributeList);
    free(request->folder);
    free(request->environment);
    free(request->command_line);
    free(request->program);
}

/* A child that the host starts may inherit every such handle, so they are open only while this one is being started. */
static int open_inheritable_streams(HANDLE output, HANDLE errors, HANDLE out_streams[3])
{
    HANDLE self = GetCurrentProcess();
    HANDLE nothing =
        CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (nothing == INVALID_HANDLE_VALUE)
        return kiln_last_errno();
    int error = 0;
    const HANDLE originals[] = {nothing, output, errors};
    for (size_t i = 0; !error && i < ARRAYSIZE(originals); i++)
        if (!DuplicateHandle(self, originals[i], self, &out_streams[i], 0, TRUE, DUPLICATE_SAME_ACCESS))
            error = kiln_last_errno();
    CloseHandle(nothing);
    return error;
}

/* The child gets these handles and none of the host's, and no console window appears for it. */
static int redirect(struct request *request, HANDLE output, HANDLE errors)
{
    int error = open_inheritable_streams(output, errors, request->streams);
    if (error)
        return error;
    request->startup.StartupInfo = (STARTUPINFOW){
        .cb = sizeof request->startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = request->streams[0],
        .hStdOutput = request->streams[1],
        .hStdError = request->streams[2],
    };
    request->flags |= CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT;

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    LPPROC_THREAD_ATTRIBUTE_LIST list = malloc(size);
    if (!list || !InitializeProcThreadAttributeList(list, 1, 0, &size)) {
        free(list);
        return ENOMEM;
    }
    request->startup.lpAttributeList = list;
    return UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, request->streams,
                                     sizeof request->streams, NULL, NULL)
               ? 0
               : kiln_last_errno();
}

static int prepare(const struct kiln_child *child, struct request *request)
{
    if (!(request->command_line = make_command_line(child->argv)) ||
        (child->environment && !(request->environment = extend_environment(child->environment))) ||
        (child->folder && !(request->folder = kiln_wide_path(child->folder))))
        return ENOMEM;
    if (wcslen(request->command_line) > KILN_LONGEST_COMMAND_LINE)
        return E2BIG;
    int error = locate_program(child->argv[0], &request->program);
    return error || !child->output ? error : redirect(request, child->output, child->errors);
}

static int start_suspended(const struct kiln_child *child, PROCESS_INFORMATION *out_process)
{
    struct request request = {.startup.StartupInfo.cb = sizeof(STARTUPINFOW),
                              .flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT};
    int error = prepare(child, &request);
    if (!error && !CreateProcessW(request.program, request.command_line, NULL, NULL, TRUE, request.flags,
                                  request.environment, request.folder, &request.startup.StartupInfo, out_process))
        error = kiln_last_errno();
    finish_request(&request);
    return error;
}

/* Windows 7 cannot nest jobs. Inside another's job the child goes without, and only it can be ended. */
static HANDLE confine(HANDLE process, uint64_t memory_limit)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                            JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                                            (memory_limit ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0),
        .ProcessMemoryLimit = memory_limit,
    };
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(job, process);
    return job;
}

static struct kiln_child_end supervise(const struct kiln_child *child, HANDLE process)
{
    enum { CHECK_MS = 50 };
    for (;;) {
        DWORD wait = child->deadline ? kiln_milliseconds_until(child->deadline) : INFINITE, code = 0;
        bool ended = WaitForSingleObject(process, child->output_limit ? min(wait, CHECK_MS) : wait) != WAIT_TIMEOUT;
        if (child->output_limit && kiln_handle_size(child->output) > child->output_limit)
            return (struct kiln_child_end){KILN_CHILD_SAID_TOO_MUCH, 0};
        if (ended) {
            /* An exception's code is an NTSTATUS with its top bit set; exit(-1) is not one. */
            GetExitCodeProcess(process, &code);
            return (struct kiln_child_end){code >> 31 && code >> 28 != 0xf ? KILN_CHILD_CRASHED : KILN_CHILD_EXITED,
                                           code};
        }
        if (!wait)
            return (struct kiln_child_end){KILN_CHILD_TIMED_OUT, 0};
    }
}

int kiln_child_run(const struct kiln_child *child, struct kiln_child_end *out_end)
{
    PROCESS_INFORMATION process;
    int error = start_suspended(child, &process);
    if (error)
        return error;
    /* A program that has the console is the user's own, and what it leaves running is its business. */
    HANDLE job = child->output ? confine(process.hProcess, child->memory_limit) : NULL;
    ResumeThread(process.hThread);
    *out_end = supervise(child, process.hProcess);

    /* Its files cannot be removed until it is gone. */
    enum { LAST_WAIT_MS = 5000 };
    TerminateProcess(process.hProcess, EXIT_FAILURE);
    if (job)
        CloseHandle(job);
    WaitForSingleObject(process.hProcess, LAST_WAIT_MS);
    CloseHandle(process.hThread);
    CloseHandle(process.hProcess);
    return 0;
}
