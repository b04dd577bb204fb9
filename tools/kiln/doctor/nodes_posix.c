/* The device files through which the HSA and PAL backends reach a GPU. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/file.h"
#include "os/path.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/doctor/doctor.h"

#define RENDER_FOLDER "/dev/dri"

static void suggest_group(cJSON *node, const char *path)
{
    struct stat status;
    const struct group *group = stat(path, &status) == 0 && status.st_gid ? getgrgid(status.st_gid) : NULL;
    doctor_set(node, "fix", "sudo usermod -aG %s \"$USER\", and log in again; give a container --group-add",
               group ? group->gr_name : "render");
}

static void add_node(cJSON *nodes, const char *path)
{
    /* Opened rather than inspected, because a container's device rules do not show in the mode. */
    int fd = open(path, O_RDWR | O_CLOEXEC), error = fd < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);

    cJSON *node = cli_json_append(nodes);
    cli_json_add_text(node, "path", path);
    doctor_set_status(node, !error ? DOCTOR_OK : error == ENOENT ? DOCTOR_ABSENT : DOCTOR_NO_ACCESS);
    if (error && error != ENOENT)
        doctor_set(node, "problem", "%s", strerror(error));
    if (error == EACCES)
        suggest_group(node, path);
    else if (error == EPERM)
        doctor_set(node, "fix", "start the container with --device %s", path);
}

static void visit_name(void *nodes, const char *name)
{
    if (!kiln_starts_with(name, "renderD"))
        return;
    char *path = cli_need(kiln_path_join(RENDER_FOLDER, name));
    add_node(nodes, path);
    free(path);
}

void doctor_examine_device_nodes(cJSON *nodes)
{
    add_node(nodes, "/dev/kfd");
    kiln_folder_list(RENDER_FOLDER, visit_name, nodes);
    if (cJSON_GetArraySize(nodes) == 1)
        add_node(nodes, RENDER_FOLDER "/renderD128");
}
