/* The calls that list a folder. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "fake-gpu/interpose.h"
#include "fake-gpu/sysfs.h"
#include "fake-gpu/table.h"

/* A listing borrows a real stream on "/" as its name, so that calls which are not replaced still get a valid one. */
static struct listing {
    DIR *_Atomic stream;
    const struct fake_node *folder;
    size_t cursor;
    struct dirent entry;
} listings[32];

static struct listing *find_listing(const DIR *stream)
{
    for (size_t i = 0; i < KILN_COUNT(listings); i++)
        if (listings[i].stream == stream)
            return &listings[i];
    return NULL;
}

static const struct fake_node *find_folder(const char *path)
{
    const struct fake_node *node = fake_sysfs_find(path);
    if (!node || S_ISDIR(node->mode))
        return node;
    errno = ENOTDIR;
    return NULL;
}

static struct dirent *next_entry(struct listing *listing)
{
    const struct fake_node *node = fake_sysfs_next(listing->folder, &listing->cursor);
    if (!node)
        return NULL;
    struct dirent *entry = &listing->entry;
    *entry = (struct dirent){.d_ino = listing->cursor, .d_reclen = sizeof(*entry)};
    entry->d_type = (unsigned char)IFTODT(node->mode);
    snprintf(entry->d_name, sizeof(entry->d_name), "%s", strrchr(node->path, '/') + 1);
    return entry;
}

KILN_EXPORT DIR *opendir(const char *path)
{
    if (!fake_sysfs_covers(path))
        return FAKE_REAL(opendir)(path);
    const struct fake_node *folder = find_folder(path);
    DIR *stream = folder ? FAKE_REAL(opendir)("/") : NULL;
    if (!stream)
        return NULL;
    for (size_t i = 0; i < KILN_COUNT(listings); i++) {
        if (atomic_compare_exchange_strong(&listings[i].stream, &(DIR *){NULL}, stream)) {
            listings[i].folder = folder;
            listings[i].cursor = 0;
            return stream;
        }
    }
    closedir(stream);
    errno = EMFILE;
    return NULL;
}

KILN_EXPORT struct dirent *readdir(DIR *stream)
{
    struct listing *listing = find_listing(stream);
    return listing ? next_entry(listing) : FAKE_REAL(readdir)(stream);
}
FAKE_ALIAS(readdir64, readdir);

KILN_EXPORT int closedir(DIR *stream)
{
    struct listing *listing = find_listing(stream);
    if (listing)
        listing->stream = NULL;
    return FAKE_REAL(closedir)(stream);
}

typedef int entry_order(const struct dirent **, const struct dirent **);

static int compare_entries(const void *a, const void *b, void *order)
{
    return (*(entry_order **)order)((const struct dirent **)a, (const struct dirent **)b);
}

KILN_EXPORT int scandir(const char *path, struct dirent ***out_entries, int (*keep)(const struct dirent *),
                        entry_order *order)
{
    if (!fake_sysfs_covers(path))
        return FAKE_REAL(scandir)(path, out_entries, keep, order);
    struct listing listing = {.folder = find_folder(path)};
    if (!listing.folder)
        return -1;

    struct fake_table entries = {0};
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = next_entry(&listing));)
        if (!keep || keep(entry))
            count = fake_table_add(&entries, memcpy(fake_new(sizeof(*entry)), entry, sizeof(*entry)));
    if (order && count)
        qsort_r(entries.items, count, sizeof(*entries.items), compare_entries, &order);
    *out_entries = (struct dirent **)entries.items;
    return (int)count;
}
FAKE_ALIAS(scandir64, scandir);
