#include "tools/kiln/style.h"

#include "os/console.h"
#include "os/environment.h"

const char *cli_style(FILE *stream, enum cli_style style)
{
    static const char *const sequences[] = {
        [CLI_PLAIN] = "\033[0m",    [CLI_BOLD] = "\033[1m",      [CLI_RED] = "\033[1;31m",
        [CLI_GREEN] = "\033[1;32m", [CLI_YELLOW] = "\033[1;33m", [CLI_CYAN] = "\033[1;36m",
    };
    const char *refusal = kiln_environment_get("NO_COLOR");
    return !(refusal && *refusal) && kiln_console_is_terminal(stream) ? sequences[style] : "";
}
