#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static vxm_status fail_to_write(int cause, vxm_report *report) {
    const char *remedy = cause == ENOENT                      ? "create its folder first"
                         : cause == ENOSPC || cause == EDQUOT ? "free some space"
                                                              : "choose another place or name";
    return FAIL(report, VXM_ERROR_FILE, "cannot write it: %s; %s", strerror(cause), remedy);
}

static bool is_stream(const struct stat *facts) {
    return S_ISCHR(facts->st_mode) || S_ISFIFO(facts->st_mode);
}

static vxm_status open_temporary(output_file *file, vxm_report *report) {
    const int folder_length = (int)(text_file_name(file->path) - file->path);
    for (int attempt = 0; attempt < 1000; attempt++) {
        text_builder name = text_begin(file->temporary, sizeof file->temporary);
        text_append(&name, "%.*s.voxmarch-%d-%d.tmp", folder_length, file->path, getpid(), attempt);
        if (name.length >= name.size)
            return fail_to_write(ENAMETOOLONG, report);
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0)
            return VXM_OK;
        if (errno != EEXIST)
            break;
    }
    return fail_to_write(errno, report);
}

vxm_status output_open(output_file *file, const char *path, vxm_report *report) {
    file->temporary[0] = '\0';
    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno != ENOENT || !*path)
            return fail_to_write(errno, report);
        snprintf(file->path, sizeof file->path, "%s", path);
        return open_temporary(file, report);
    }
    if (is_stream(&old)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return file->descriptor >= 0 ? VXM_OK : fail_to_write(errno, report);
    }
    if (!S_ISREG(old.st_mode))
        return fail_to_write(S_ISDIR(old.st_mode) ? EISDIR : EINVAL, report);
    /* A rename would replace a read-only file, or a link instead of the file behind it. */
    if (access(path, W_OK) != 0 || !realpath(path, file->path))
        return fail_to_write(errno, report);
    TRY(open_temporary(file, report));
    fchmod(file->descriptor, old.st_mode & 0777); /* not every file system keeps modes */
    return VXM_OK;
}

vxm_status output_write(output_file *file, const void *bytes, size_t size, vxm_report *report) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail_to_write(errno, report);
        done += written > 0 ? (size_t)written : 0;
    }
    return VXM_OK;
}

vxm_status output_close(output_file *file, vxm_status status, vxm_report *report) {
    const bool renames = file->temporary[0] != '\0';
    if (status == VXM_OK && renames && fdatasync(file->descriptor) != 0 && errno != EINVAL)
        status = fail_to_write(errno, report);
    if (close(file->descriptor) != 0 && status == VXM_OK)
        status = fail_to_write(errno, report);
    if (status == VXM_OK && renames && rename(file->temporary, file->path) != 0)
        status = fail_to_write(errno, report);
    if (status != VXM_OK && renames)
        unlink(file->temporary);
    return status;
}

vxm_status output_check(const char *path, vxm_report *report) {
    struct stat old;
    if (stat(path, &old) == 0 && is_stream(&old))
        return VXM_OK; /* opening and closing a pipe would end its reader */
    output_file file;
    TRY(output_open(&file, path, report));
    output_close(&file, VXM_CANCELLED, NULL);
    return VXM_OK;
}
