#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"

/* The only way to a nameless file that needs no privilege. */
#define OPEN_FILES "/proc/self/fd"

bool is_written_directly(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (S_ISCHR(facts.st_mode) || S_ISFIFO(facts.st_mode));
}

static int folder_length(const char *path) {
    return (int)(text_file_name(path) - path);
}

/* Links the open file to its temporary name, or creates the file there if none is open. */
static bool claim_name(whole_file *file) {
    if (file->descriptor < 0) {
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        return file->descriptor >= 0;
    }
    char link[32];
    snprintf(link, sizeof link, OPEN_FILES "/%d", file->descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static int take_temporary_name(whole_file *file) {
    int cause = EEXIST;
    for (int attempt = 0; attempt < 1000 && cause == EEXIST; attempt++) {
        const int length = snprintf(file->temporary, PATH_MAX, "%.*s.voxmarch-%d-%d.tmp",
                                    folder_length(file->path), file->path, getpid(), attempt);
        cause = length >= PATH_MAX ? ENAMETOOLONG : claim_name(file) ? 0 : errno;
    }
    if (cause)
        file->temporary[0] = '\0';
    return cause;
}

static int create(whole_file *file) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(file->path), file->path);
    if (access(OPEN_FILES, X_OK) == 0)
        file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    return file->descriptor >= 0 ? 0 : take_temporary_name(file);
}

int whole_file_open(whole_file *file, const char *path) {
    *file = (whole_file){.descriptor = -1};
    if (is_written_directly(path)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return file->descriptor >= 0 ? 0 : errno;
    }
    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno != ENOENT || !*path)
            return errno;
        snprintf(file->path, sizeof file->path, "%s", path);
        return create(file);
    }
    if (!S_ISREG(old.st_mode))
        return S_ISDIR(old.st_mode) ? EISDIR : EINVAL;
    /* A rename would replace a read-only file, or a link instead of the file behind it. */
    if (access(path, W_OK) != 0 || !realpath(path, file->path))
        return errno;
    const int cause = create(file);
    if (!cause)
        fchmod(file->descriptor, old.st_mode & 0777); /* not every file system keeps modes */
    return cause;
}

int write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

int whole_file_flush(const whole_file *file) {
    return *file->path && fdatasync(file->descriptor) != 0 && errno != EINVAL ? errno : 0;
}

int whole_file_keep(whole_file *file) {
    /* A link cannot replace a file, so a nameless one goes by way of a temporary name too. */
    int cause = *file->path && !*file->temporary ? take_temporary_name(file) : 0;
    if (close(file->descriptor) != 0 && !cause)
        cause = errno;
    if (!cause && *file->path && rename(file->temporary, file->path) != 0)
        cause = errno;
    if (cause && *file->temporary)
        unlink(file->temporary);
    return cause;
}

void whole_file_discard(whole_file *file) {
    close(file->descriptor);
    if (*file->temporary)
        unlink(file->temporary);
}

const char *whole_file_remedy(int cause) {
    return cause == ENOENT                      ? "create its folder first"
           : cause == ENOSPC || cause == EDQUOT ? "free some space"
                                                : "choose another place or name";
}
