#include "os/console.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

#include "os/common_windows.h"
#include "os/thread.h"

/* msvcrt's own parser. CommandLineToArgvW would load the shell, and the window system with it. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expand_wildcards, int *new_mode);

static UINT code_page_before;

void kiln_console_restore(void)
{
    fflush(NULL);
    if (code_page_before)
        SetConsoleOutputCP(code_page_before);
}

char **kiln_console_start(int *argc, char **argv)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* The code page belongs to the console, which outlives this program. */
    code_page_before = GetConsoleOutputCP();
    if (code_page_before && SetConsoleOutputCP(CP_UTF8))
        atexit(kiln_console_restore);

    wchar_t **wide, **environment;
    if (__wgetmainargs(argc, &wide, &environment, false, &(int){0}) != 0 ||
        !(argv = calloc((size_t)*argc + 1, sizeof *argv)))
        abort();
    for (int i = 0; i < *argc; i++)
        if (!(argv[i] = kiln_narrow(wide[i])))
            abort();
    return argv;
}

/* Consoles take escape sequences from Windows 10 on, and only when asked to. */
bool kiln_console_is_terminal(FILE *stream)
{
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode;
    return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

FILE *kiln_stream_open(const char *path, const char *mode)
{
    wchar_t *wide_path = kiln_wide_path(path), *wide_mode = kiln_wide(mode);
    errno = ENOMEM;
    FILE *stream = wide_path && wide_mode ? _wfopen(wide_path, wide_mode) : NULL;
    free(wide_mode);
    free(wide_path);
    return stream;
}

static struct kiln_mutex holding;

/* Runs on a thread of its own. Declining the event passes it to the handler that ends the process. */
static BOOL WINAPI wait_for_release(DWORD event)
{
    (void)event;
    kiln_mutex_lock(&holding);
    return FALSE;
}

static void watch_for_interrupts(void)
{
    SetConsoleCtrlHandler(wait_for_release, TRUE);
}

void kiln_interrupts_hold(void)
{
    static struct kiln_once once;
    kiln_once(&once, watch_for_interrupts);
    kiln_mutex_lock(&holding);
}

void kiln_interrupts_release(void)
{
    kiln_mutex_unlock(&holding);
}
