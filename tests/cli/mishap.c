/* Preloaded into voxmarch, and so into its ffmpeg, this causes a mishap at one exact point.
 *
 *     MISHAP_SIGNAL=N      half way through the first write to a file, send voxmarch that signal
 *     MISHAP_TO_ALL=1      send it to voxmarch's whole process group, as a terminal does
 *     MISHAP_LATE_FULL=1   find the disk full only when a file is flushed, as NFS does
 *     MISHAP_NO_TMPFILE=1  have no nameless files, as NFS has none
 *     MISHAP_SHRINK=PATH   cut that file in half as soon as it is mapped
 */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not a pipe, and not the memory file that takes ffmpeg's messages. */
static bool is_output(int descriptor) {
    struct stat file, here;
    return fstat(descriptor, &file) == 0 && stat(".", &here) == 0 && S_ISREG(file.st_mode) &&
           file.st_dev == here.st_dev;
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    static atomic_flag struck = ATOMIC_FLAG_INIT;
    const char *number = getenv("MISHAP_SIGNAL");
    if (!number || !is_output(descriptor) || atomic_flag_test_and_set(&struck))
        return syscall(SYS_write, descriptor, bytes, size);
    const ssize_t written = syscall(SYS_write, descriptor, bytes, (size + 1) / 2);
    const pid_t leader = getsid(0); /* the tests give voxmarch a session of its own */
    kill(getenv("MISHAP_TO_ALL") ? -leader : leader, atoi(number));
    return written;
}

int fdatasync(int descriptor) {
    if (!getenv("MISHAP_LATE_FULL"))
        return (int)syscall(SYS_fdatasync, descriptor);
    errno = ENOSPC;
    return -1;
}

int open(const char *path, int flags, ...) {
    const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    if (nameless && getenv("MISHAP_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = nameless || flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}

void *mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset) {
    void *mapping = (void *)syscall(SYS_mmap, address, size, access, flags, descriptor, offset);
    const char *path = descriptor >= 0 ? getenv("MISHAP_SHRINK") : NULL;
    struct stat mapped, victim;
    if (path && fstat(descriptor, &mapped) == 0 && stat(path, &victim) == 0 &&
        mapped.st_ino == victim.st_ino && truncate(path, victim.st_size / 2) != 0)
        abort();
    return mapping;
}
