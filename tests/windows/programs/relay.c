/*
 * Stands in for clang.exe and ld.lld.exe, by having tests/windows/relay run the Linux program. Wine starts a Linux
 * program but gives no handle to wait on, so the request and the answer are files in a folder.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/common_windows.h"
#include "os/console.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"

static void misbehave(const char *how)
{
    if (strcmp(how, "crash") == 0)
        ExitProcess(EXCEPTION_ACCESS_VIOLATION);
    while (strcmp(how, "babble") == 0)
        printf("%4096s\n", "");
    Sleep(INFINITE);
}

static void add_word(struct kiln_text *request, const char *word)
{
    kiln_text_append(request, word, strlen(word) + 1);
}

static bool send(const char *folder, char **argv)
{
    struct kiln_text request = {0};
    add_word(&request, kiln_path_resolve("."));
    add_word(&request, kiln_path_name(*argv));
    while (*++argv)
        add_word(&request, *argv);

    char *(*to_linux)(const wchar_t *) =
        kiln_library_symbol((void *)GetModuleHandleW(L"kernel32.dll"), "wine_get_unix_file_name");
    wchar_t *line = kiln_wide(kiln_format("relay \"%s\"", to_linux(kiln_wide_path(folder))));
    return kiln_file_write(kiln_path_join(folder, "request"), request.data, request.size) == 0 &&
           CreateProcessW(kiln_wide_path(kiln_environment_get("RELAY_SCRIPT")), line, NULL, NULL, FALSE, 0, NULL, NULL,
                          &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &(PROCESS_INFORMATION){0});
}

int main(int argc, char **argv)
{
    argv = kiln_console_start(&argc, argv);
    if (kiln_environment_get("RELAY_MISCHIEF"))
        misbehave(kiln_environment_get("RELAY_MISCHIEF"));
    if (GetConsoleWindow()) {
        puts("the compiler was given a console window");
        return EXIT_FAILURE;
    }
    char *folder, *status, *log;
    size_t size;
    if (kiln_folder_create_temporary("relay-", &folder) != 0 || !send(folder, argv)) {
        printf("the relay failed with Windows error %lu\n", GetLastError());
        return EXIT_FAILURE;
    }
    const char *status_path = kiln_path_join(folder, "status");
    while (kiln_file_read(status_path, SIZE_MAX, &status, &size) != 0)
        Sleep(20);
    if (kiln_file_read(kiln_path_join(folder, "log"), SIZE_MAX, &log, &size) == 0)
        fwrite(log, 1, size, stderr);
    kiln_folder_remove(folder);
    return (int)strtol(status, NULL, 10);
}
