#include "tests/support/scratch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/file.h"
#include "os/path.h"
#include "tests/support/support.h"

struct kept {
    struct kept *next;
    void *allocation;
};

static char *root;
static struct kept *_Atomic kept;

bool test_scratch_create(void)
{
    return kiln_folder_create_temporary("kiln-test-", &root) == 0;
}

void test_scratch_remove(void)
{
    kiln_folder_remove(root);
}

void *test_keep(void *allocation)
{
    struct kept *node = malloc(sizeof *node);
    if (!node || !allocation)
        ck_abort_msg("out of memory");
    node->allocation = allocation;
    node->next = atomic_exchange(&kept, node);
    return allocation;
}

const char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *string = test_keep(kiln_vformat(format, arguments));
    va_end(arguments);
    return string;
}

const char *test_path(const char *relative)
{
    /* A test that forks stays in its process group, which Check makes anew for each test. */
    const char *folder = test_format("%s/caf\xc3\xa9 %d", root, (int)getpgrp());
    ck_assert_int_eq(kiln_folder_create(folder), 0);
    return *relative ? test_keep(kiln_path_join(folder, relative)) : folder;
}

const char *test_write_bytes(const char *relative, const void *data, size_t size)
{
    const char *path = test_path(relative);
    ck_assert_int_eq(kiln_folder_create(test_keep(kiln_path_parent(path))), 0);
    ck_assert_int_eq(kiln_file_write(path, data, size), 0);
    return path;
}

const char *test_write(const char *relative, const char *text)
{
    return test_write_bytes(relative, text, strlen(text));
}

const char *test_copy(const char *from, const char *relative)
{
    size_t size;
    const char *content = test_read(from, &size);
    return test_write_bytes(relative, content, size);
}

static const char *made_executable(const char *path)
{
    ck_assert_int_eq(chmod(path, 0755), 0);
    return path;
}

const char *test_write_program(const char *relative, const char *text)
{
    return made_executable(test_write(relative, text));
}

const char *test_copy_program(const char *from, const char *relative)
{
    return made_executable(test_copy(from, relative));
}

static void count_entry(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
}

size_t test_count_entries(const char *folder)
{
    size_t count = 0;
    ck_assert_int_eq(kiln_folder_list(folder, count_entry, &count), 0);
    return count;
}

const char *test_read(const char *path, size_t *out_size)
{
    char *data = NULL;
    size_t size = 0;
    int error = kiln_file_read(path, SIZE_MAX, &data, &size);
    ck_assert_msg(!error, "%s: %s", path, strerror(error));
    if (out_size)
        *out_size = size;
    return test_keep(data);
}
