#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/path.h"

static enum kiln_file_kind kind_of(mode_t mode)
{
    return S_ISREG(mode) ? KILN_FILE_REGULAR : S_ISDIR(mode) ? KILN_FILE_FOLDER : KILN_FILE_SPECIAL;
}

static uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * KILN_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

int kiln_file_inspect(const char *path, struct kiln_file_info *out_info)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    *out_info = (struct kiln_file_info){
        .kind = kind_of(status.st_mode),
        .size = (uint64_t)status.st_size,
        .modified = nanoseconds_of(status.st_mtim),
        .changed = nanoseconds_of(status.st_ctim),
        .executable = S_ISREG(status.st_mode) && (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)),
        .is_private = status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)),
    };
    return 0;
}

static int read_whole(int fd, size_t limit, char **out_data, size_t *out_size)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if ((uint64_t)status.st_size > limit)
        return EFBIG;

    size_t expected = (size_t)status.st_size, size = 0;
    char *data = malloc(expected + 1);
    if (!data)
        return ENOMEM;
    while (size < expected) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, data + size, expected - size));
        if (got == 0)
            break;
        if (got < 0) {
            int error = errno;
            free(data);
            return error;
        }
        size += (size_t)got;
    }
    data[size] = '\0';
    *out_data = data;
    *out_size = size;
    return 0;
}

int kiln_file_read(const char *path, size_t limit, char **out_data, size_t *out_size)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return errno;
    int error = read_whole(fd, limit, out_data, out_size);
    close(fd);
    return error;
}

static int write_new(const char *path, const char *data, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, data + done, size - done));
        if (written < 0)
            error = errno;
        else
            done += (size_t)written;
    }
    return close(fd) != 0 && !error ? errno : error;
}

int kiln_file_write(const char *path, const void *data, size_t size)
{
    static atomic_uint serial;
    /* Not mkstemp, whose mode 0600 would need the umask to undo, and reading the umask is not thread-safe. */
    char *draft;
    if (asprintf(&draft, "%.*s" KILN_DRAFT_PREFIX "%x-%x-%llx", (int)(kiln_path_name(path) - path), path,
                 (unsigned)getpid(), serial++, (unsigned long long)kiln_clock_now()) < 0)
        return ENOMEM;
    int error = write_new(draft, data, size);
    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error)
        unlink(draft);
    free(draft);
    return error;
}

int kiln_file_remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno;
}

int kiln_file_touch(const char *path)
{
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 ? 0 : errno;
}
