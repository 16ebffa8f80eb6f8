/* Each static function that returns an int returns 0 or an errno. */
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/report.h"

#define OPEN_FILES "/proc/self/fd"

enum { MAX_LINKS = 40 }; /* as in Linux */

int move_off_stdio(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

vxm_status output_status(int cause, vxm_report *report) {
    if (!cause)
        return VXM_OK;
    if (cause == EBADF)
        return FAIL(report, VXM_ERROR_FILE,
                    "cannot write it: it is closed, or open only for reading; redirect it to a "
                    "file or a pipe");
    return FAIL(report, VXM_ERROR_FILE, "cannot write it: %s; %s", strerror(cause),
                cause == ENOENT                      ? "create its folder first"
                : cause == ENOSPC || cause == EDQUOT ? "free some space"
                                                     : "choose another place or name");
}

/* ---- Where a path leads ---------------------------------------------------------------------- */

static void copy_folder(const char *path, char folder[PATH_MAX]) {
    snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path);
}

/* Resolves the links among the folders of `path`, but not the file itself. */
static void resolve_folder(const char *path, char resolved[PATH_MAX]) {
    char folder[PATH_MAX], real[PATH_MAX];
    copy_folder(path, folder);
    if (!realpath(folder, real) || snprintf(resolved, PATH_MAX, "%s/%s", real[1] ? real : "",
                                            text_file_name(path)) >= PATH_MAX)
        snprintf(resolved, PATH_MAX, "%s", path);
}

/* Every name for a descriptor leads to /proc/PID/fd/N or to /proc/PID/task/TID/fd/N. */
static void identify_descriptor(output_target *target) {
    const char *name = text_file_name(target->path);
    target->is_descriptor = *name && !name[strspn(name, "0123456789")] && strlen(name) < 10 &&
                            (fnmatch("/proc/*/fd/*", target->path, FNM_PATHNAME) == 0 ||
                             fnmatch("/proc/*/task/*/fd/*", target->path, FNM_PATHNAME) == 0);
    char own[PATH_MAX];
    resolve_folder("/proc/self/", own);
    const bool is_own = target->is_descriptor && strncmp(target->path, own, strlen(own)) == 0;
    target->descriptor = is_own ? (int)strtol(name, NULL, 10) : -1;
}

output_target output_locate(const char *path) {
    output_target target;
    char link[PATH_MAX], next[2 * PATH_MAX];
    for (int links = 0; links <= MAX_LINKS; links++, path = next) {
        resolve_folder(path, target.path);
        identify_descriptor(&target);
        const ssize_t length = target.is_descriptor ? 0 : readlink(target.path, link, sizeof link);
        if (length <= 0)
            break;
        snprintf(next, sizeof next, "%.*s%.*s", *link == '/' ? 0 : folder_length(target.path),
                 target.path, (int)length, link);
    }
    return target;
}

static bool is_special_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}

bool output_is_in_place(const char *path) {
    return is_special_file(path) || output_locate(path).is_descriptor;
}

/* ---- Opening --------------------------------------------------------------------------------- */

static int adopt(output_file *file, int descriptor) {
    file->descriptor = move_off_stdio(descriptor);
    return file->descriptor >= 0 ? 0 : errno;
}

/* A copy shares the offset and the append mode, which opening the file anew would lose. */
static int duplicate(output_file *file, int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        return EBADF;
    return adopt(file, fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

/* Links the open file to its temporary name, or creates the file there if none is open. */
static int claim_name(output_file *file) {
    if (file->descriptor < 0)
        return adopt(file, open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    char link[32]; /* the only way to a nameless file that needs no privilege */
    snprintf(link, sizeof link, OPEN_FILES "/%d", file->descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

static int take_temporary_name(output_file *file) {
    int cause = EEXIST;
    for (int attempt = 0; attempt < 1000 && cause == EEXIST; attempt++) {
        const int length = snprintf(file->temporary, PATH_MAX, "%.*s.voxmarch-%d-%d.tmp",
                                    folder_length(file->path), file->path, getpid(), attempt);
        cause = length >= PATH_MAX ? ENAMETOOLONG : claim_name(file);
    }
    if (cause)
        file->temporary[0] = '\0';
    return cause;
}

static int create(output_file *file) {
    char folder[PATH_MAX];
    copy_folder(file->path, folder);
    if (access(OPEN_FILES, X_OK) == 0)
        adopt(file, open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    return file->descriptor >= 0 ? 0 : take_temporary_name(file);
}

static int open_any(output_file *file, const char *path) {
    const output_target target = output_locate(path);
    if (target.descriptor >= 0)
        return duplicate(file, target.descriptor);
    /* Another process's offset cannot be shared. Appending at least loses nothing. */
    const int append = target.is_descriptor ? O_APPEND : 0;
    if (append || is_special_file(path))
        return adopt(file, open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | append));
    memcpy(file->path, target.path, sizeof file->path);
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT && *path ? create(file) : errno;
    if (S_ISDIR(old.st_mode))
        return EISDIR;
    if (access(path, W_OK) != 0) /* a rename would replace even a read-only file */
        return errno;
    const int cause = create(file);
    if (!cause)
        fchmod(file->descriptor, old.st_mode & 0777); /* not every file system keeps modes */
    return cause;
}

vxm_status output_open(output_file *file, const char *path, vxm_report *report) {
    *file = (output_file){.descriptor = -1, .opener = report};
    return output_status(open_any(file, path), report);
}

/* ---- Writing and closing --------------------------------------------------------------------- */

vxm_status output_write(output_file *file, const void *bytes, size_t size, vxm_report *report) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno == EAGAIN) /* its owner has made it non-blocking */
            poll(&(struct pollfd){file->descriptor, POLLOUT, 0}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return output_status(errno, report);
        done += written > 0 ? (size_t)written : 0;
        /* A short write may mean a signal, while nobody reads the pipe. */
        if (done < size && report_progress(file->opener ? file->opener : report, "writing",
                                           (double)done / (double)size) != VXM_OK)
            return FAIL(report, VXM_CANCELLED, "cancelled");
    }
    return VXM_OK;
}

static vxm_status publish(output_file *file, vxm_report *report) {
    const bool whole = *file->path;
    if (whole && fdatasync(file->descriptor) != 0 && errno != EINVAL)
        return output_status(errno, report);
    TRY(report_progress(report, "writing", 1)); /* the disk may have taken long */
    /* A link cannot replace a file, so a nameless one goes by way of a temporary name too. */
    if (whole && !*file->temporary)
        TRY(output_status(take_temporary_name(file), report));
    const bool closed = close(file->descriptor) == 0;
    file->descriptor = -1;
    const bool done = closed && (!whole || rename(file->temporary, file->path) == 0);
    return output_status(done ? 0 : errno, report);
}

vxm_status output_close(output_file *file, vxm_status status, vxm_report *report) {
    if (status == VXM_OK)
        status = publish(file, report);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (status != VXM_OK && *file->temporary)
        unlink(file->temporary);
    return status;
}

vxm_status output_check(const char *path, vxm_report *report) {
    /* Opening and closing a pipe would end its reader. */
    if (is_special_file(path) && output_locate(path).descriptor < 0)
        return output_status(access(path, W_OK) == 0 ? 0 : errno, report);
    output_file file;
    TRY(output_open(&file, path, report));
    output_close(&file, VXM_CANCELLED, NULL);
    return VXM_OK;
}
