/* The calls by which ROCr, libdrm and Mesa open, inspect and drive a device. */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "fake-gpu/drm.h"
#include "fake-gpu/inject.h"
#include "fake-gpu/interpose.h"
#include "fake-gpu/kfd.h"
#include "fake-gpu/sysfs.h"

enum { KFD_MAJOR = 240 };

static int fail(int error)
{
    errno = error;
    return -1;
}

static int open_device(struct fake_device *device, int flags)
{
    if (fake_injected(FAKE_NO_PERMISSION))
        return fail(EACCES);
    fake_lock();
    fake_files_collect();
    int descriptor = fake_file_open(device ? fake_file_create(device) : fake_kfd_file(), flags);
    fake_unlock();
    return descriptor;
}

static int open_node(const char *path, int flags)
{
    const struct fake_node *node = fake_sysfs_find(path);
    if (!node)
        return -1;
    if (S_ISCHR(node->mode))
        return open_device(node->device, flags);
    if (!S_ISREG(node->mode) || (flags & O_ACCMODE) != O_RDONLY)
        return fail(EACCES);

    int descriptor = memfd_create("fake-gpu-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (descriptor >= 0 && pwrite(descriptor, kiln_text_string(&node->content), node->content.size, 0) < 0)
        fake_give_up("cannot write %s: %s", path, strerror(errno));
    return descriptor;
}

KILN_EXPORT int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return fake_sysfs_covers(path) ? open_node(path, flags) : FAKE_REAL(open)(path, flags, mode);
}
FAKE_ALIAS(open64, open);

/* What a fortified build calls when the flags are not a constant. */
KILN_EXPORT int __open_2(const char *path, int flags)
{
    return open(path, flags, 0);
}
KILN_EXPORT int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));

KILN_EXPORT FILE *fopen(const char *path, const char *mode)
{
    if (!fake_sysfs_covers(path))
        return FAKE_REAL(fopen)(path, mode);
    int descriptor = open_node(path, O_CLOEXEC | (strpbrk(mode, "wa+") ? O_RDWR : O_RDONLY));
    return descriptor < 0 ? NULL : fdopen(descriptor, mode);
}
FAKE_ALIAS(fopen64, fopen);

KILN_EXPORT int access(const char *path, int how)
{
    if (!fake_sysfs_covers(path))
        return FAKE_REAL(access)(path, how);
    const struct fake_node *node = fake_sysfs_find(path);
    if (!node)
        return -1;
    return how != F_OK && S_ISCHR(node->mode) && fake_injected(FAKE_NO_PERMISSION) ? fail(EACCES) : 0;
}

KILN_EXPORT ssize_t readlink(const char *path, char *target, size_t capacity)
{
    if (!fake_sysfs_covers(path))
        return FAKE_REAL(readlink)(path, target, capacity);
    const struct fake_node *node = fake_sysfs_find(path);
    if (!node || !S_ISLNK(node->mode))
        return fail(node ? EINVAL : ENOENT);
    size_t size = KILN_MIN(capacity, node->content.size);
    memcpy(target, node->content.data, size);
    return (ssize_t)size;
}

static void describe_device(const struct fake_device *device, struct stat *status)
{
    *status = (struct stat){.st_mode = S_IFCHR | 0666, .st_nlink = 1};
    status->st_rdev = device ? makedev(FAKE_DRM_MAJOR, FAKE_FIRST_RENDER_MINOR + device->index) : makedev(KFD_MAJOR, 0);
    status->st_ino = status->st_rdev;
}

KILN_EXPORT int stat(const char *path, struct stat *status)
{
    if (!fake_sysfs_covers(path))
        return fstatat(AT_FDCWD, path, status, 0);
    const struct fake_node *node = fake_sysfs_find(path);
    if (!node)
        return -1;
    if (S_ISCHR(node->mode))
        describe_device(node->device, status);
    else
        *status = (struct stat){.st_mode = node->mode, .st_nlink = 1, .st_size = (off_t)node->content.size};
    return 0;
}
FAKE_ALIAS(stat64, stat);

KILN_EXPORT int fstat(int descriptor, struct stat *status)
{
    int result = FAKE_REAL(fstat)(descriptor, status);
    if (result == 0 && status->st_size == FAKE_FILE_SIZE) {
        fake_lock();
        const struct fake_file *file = fake_file_find(status->st_ino);
        if (file)
            describe_device(file->device, status);
        fake_unlock();
    }
    return result;
}
FAKE_ALIAS(fstat64, fstat);

/* Libraries built for glibc before 2.33, as conda-forge's are, call these. So does ThreadSanitizer. */
KILN_EXPORT int __xstat64(int version, const char *path, struct stat *status)
{
    (void)version;
    return stat(path, status);
}

KILN_EXPORT int __fxstat64(int version, int descriptor, struct stat *status)
{
    (void)version;
    return fstat(descriptor, status);
}

KILN_EXPORT int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE && _IOC_TYPE(request) != DRM_IOCTL_BASE)
        return FAKE_REAL(ioctl)(descriptor, request, argument);
    fake_lock();
    struct fake_file *file = fake_file_of(descriptor);
    if (!file) {
        fake_unlock();
        return FAKE_REAL(ioctl)(descriptor, request, argument);
    }
    int error = file->device ? fake_drm_ioctl(file, request, argument) : fake_kfd_ioctl(request, argument);
    fake_unlock();
    return error ? fail(error) : 0;
}
