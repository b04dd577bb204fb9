/* Windows has no device files. Its display adapters stand in their place, for the ids that Kiln knows GPUs by. */
#include "os/display_windows.h"
#include "tools/kiln/doctor/doctor.h"

static void add_display(void *nodes, const struct kiln_display *display)
{
    cJSON *node = cli_json_append(nodes);
    cli_json_add_text(node, "path", display->id);
    cli_json_add_text(node, "note", display->name);
    doctor_set_status(node, DOCTOR_OK);
}

void doctor_examine_device_nodes(cJSON *nodes)
{
    kiln_displays_visit(add_display, nodes);
}
