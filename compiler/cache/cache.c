/*
 * The cache's files. Each entry is named by its key and written by renaming, so there are no locks. They lie in a
 * subfolder that Kiln makes for this user alone, since the folder that KILN_CACHE_DIR names may be open to others.
 */
#include "compiler/cache/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"

#define ENTRIES_FOLDER "builds"
/* A running total, which spares most writers a walk over the folder. */
#define TALLY_FILE "size"
#define MAX_ENTRY_SIZE ((size_t)1 << 30)
#define ABANDONED_AFTER (600 * KILN_NS_PER_SECOND)

struct stored_file {
    struct kiln_digest_text name;
    uint64_t size, used;
};

struct inventory {
    const char *folder;
    uint64_t drafts_before; /* a draft last written before this time is removed */
    struct stored_file *files;
    size_t count, capacity;
    uint64_t bytes;
};

char *kiln_cache_folder(void)
{
    const char *named = kiln_setting_text(KILN_SETTING_CACHE_DIR);
    if (named)
        return kiln_format("%s", named);
    char *caches = kiln_folder_of_caches();
    char *folder = caches ? kiln_path_join(caches, "kiln") : NULL;
    free(caches);
    return folder;
}

/* `*out_folder` is NULL if it does not exist, and otherwise the caller's to free. */
static bool open_entries(bool create, char **out_folder, struct kiln_reason *reason)
{
    *out_folder = NULL;
    char *root = kiln_cache_folder();
    char *folder = root ? kiln_path_join(root, ENTRIES_FOLDER) : NULL;
    if (!folder) {
        free(root);
        return kiln_refuse(reason, "this user has no cache folder; set KILN_CACHE_DIR");
    }
    struct kiln_file_info info;
    int error = kiln_file_inspect(folder, &info);
    if (error == ENOENT && create && !(error = kiln_folder_create_private(root)) &&
        !(error = kiln_folder_create_private(folder)))
        error = kiln_file_inspect(folder, &info);
    free(root);

    bool usable = true;
    if (!error && info.kind == KILN_FILE_FOLDER && info.is_private)
        *out_folder = folder;
    else if (!error)
        usable = kiln_refuse(reason, "%s is not a folder that only this user can write", folder);
    else if (error != ENOENT || create)
        usable = kiln_refuse(reason, "%s: %s", folder, strerror(error));
    if (!*out_folder)
        free(folder);
    return usable;
}

static char *entry_path(const char *folder, struct kiln_digest key)
{
    return kiln_path_join(folder, kiln_digest_text(key).text);
}

static int remove_in(const char *folder, const char *name)
{
    char *path = kiln_path_join(folder, name);
    int error = path ? kiln_file_remove(path) : ENOMEM;
    free(path);
    return error == ENOENT ? 0 : error;
}

static void add_to_inventory(void *context, const char *name)
{
    struct inventory *inventory = context;
    struct stored_file file;
    bool is_entry = strlen(name) == sizeof(file.name.text) - 1 && !name[strspn(name, "0123456789abcdef")];
    if (!is_entry && !kiln_starts_with(name, KILN_DRAFT_PREFIX))
        return;
    char *path = kiln_path_join(inventory->folder, name);
    struct kiln_file_info info;
    bool present = path && kiln_file_inspect(path, &info) == 0;
    if (present && !is_entry && info.modified < inventory->drafts_before)
        kiln_file_remove(path);
    free(path);
    if (!present || !is_entry)
        return;

    if (inventory->count == inventory->capacity) {
        size_t capacity = KILN_MAX(2 * inventory->capacity, 64);
        struct stored_file *files = realloc(inventory->files, capacity * sizeof(*files));
        if (!files)
            return;
        inventory->files = files;
        inventory->capacity = capacity;
    }
    file = (struct stored_file){.size = info.size, .used = info.modified};
    memcpy(file.name.text, name, sizeof(file.name.text));
    inventory->files[inventory->count++] = file;
    inventory->bytes += info.size;
}

static int least_recent_first(const void *left, const void *right)
{
    const struct stored_file *a = left, *b = right;
    return (a->used > b->used) - (a->used < b->used);
}

/* Returns the bytes that are left. Frees more than it must, so that the next walk is far off. */
static uint64_t trim(const char *folder, uint64_t limit)
{
    struct inventory inventory = {.folder = folder, .drafts_before = kiln_clock_calendar() - ABANDONED_AFTER};
    kiln_folder_list(folder, add_to_inventory, &inventory);
    if (inventory.bytes > limit - limit / 8) {
        qsort(inventory.files, inventory.count, sizeof(*inventory.files), least_recent_first);
        for (size_t i = 0; i < inventory.count; i++) {
            bool is_newest = i + 1 == inventory.count;
            if (inventory.bytes > (is_newest ? limit : limit - limit / 4) &&
                remove_in(folder, inventory.files[i].name.text) == 0)
                inventory.bytes -= inventory.files[i].size;
        }
    }
    free(inventory.files);
    return inventory.bytes;
}

/*
 * Writers that race can lose each other's additions to the tally. So a walk is also due by lot, with the key as the
 * die, about once for each sixteenth of the limit that is written.
 */
static void account(const char *folder, struct kiln_digest key, uint64_t size, uint64_t limit)
{
    char *path = kiln_path_join(folder, TALLY_FILE), *stored = NULL, *end = NULL;
    char line[24];
    size_t stored_size;
    uint64_t total = 0, die;
    if (path && kiln_file_read(path, sizeof(line), &stored, &stored_size) == 0)
        total = strtoull(stored, &end, 10);
    memcpy(&die, key.bytes, sizeof(die));

    bool trusted = end && *end == '\n' && total < limit - size && die % (limit / 16 + 1) >= size;
    total = trusted ? total + size : trim(folder, limit);
    if (path)
        kiln_file_write(path, line, (size_t)snprintf(line, sizeof(line), "%" PRIu64 "\n", total));
    free(stored);
    free(path);
}

bool kiln_cache_load(struct kiln_digest key, struct kiln_text *out_entry)
{
    *out_entry = (struct kiln_text){0};
    char *folder;
    open_entries(false, &folder, NULL);
    char *path = folder ? entry_path(folder, key) : NULL;
    bool found = path && kiln_file_read(path, MAX_ENTRY_SIZE, &out_entry->data, &out_entry->size) == 0;
    if (found) {
        out_entry->capacity = out_entry->size + 1;
        kiln_file_touch(path);
    }
    free(path);
    free(folder);
    return found;
}

void kiln_cache_store(struct kiln_digest key, struct kiln_span entry)
{
    uint64_t limit = kiln_setting_value(KILN_SETTING_CACHE_SIZE);
    if (entry.size > KILN_MIN(limit, MAX_ENTRY_SIZE))
        return;
    char *folder;
    struct kiln_reason reason;
    if (!open_entries(true, &folder, &reason)) {
        kiln_log(KILN_LOG_COMPILER, "not cached: %s", reason.text);
        return;
    }
    char *path = entry_path(folder, key);
    int error = path ? kiln_file_write(path, entry.data, entry.size) : ENOMEM;
    if (error)
        kiln_log(KILN_LOG_COMPILER, "not cached: %s: %s", folder, strerror(error));
    else
        account(folder, key, entry.size, limit);
    free(path);
    free(folder);
}

static bool take_stock(bool clear, struct kiln_cache_usage *out_usage, struct kiln_reason *reason)
{
    *out_usage = (struct kiln_cache_usage){0};
    char *folder;
    bool usable = open_entries(false, &folder, reason);
    if (!folder)
        return usable;

    struct inventory inventory = {.folder = folder, .drafts_before = clear ? UINT64_MAX : 0};
    int error = kiln_folder_list(folder, add_to_inventory, &inventory);
    for (size_t i = 0; clear && !error && i < inventory.count; i++)
        error = remove_in(folder, inventory.files[i].name.text);
    if (clear && !error)
        error = remove_in(folder, TALLY_FILE);
    if (error)
        kiln_refuse(reason, "%s: %s", folder, strerror(error));
    else
        *out_usage = (struct kiln_cache_usage){inventory.count, inventory.bytes};
    free(inventory.files);
    free(folder);
    return !error;
}

bool kiln_cache_measure(struct kiln_cache_usage *out_usage, struct kiln_reason *reason)
{
    return take_stock(false, out_usage, reason);
}

bool kiln_cache_clear(struct kiln_cache_usage *out_removed, struct kiln_reason *reason)
{
    return take_stock(true, out_removed, reason);
}
