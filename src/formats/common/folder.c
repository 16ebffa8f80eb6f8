#include "formats/common/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/report.h"
#include "formats/common/list.h"
#include "formats/common/words.h"

typedef enum { ENTRY_OTHER, ENTRY_FILE, ENTRY_FOLDER } entry_kind;

/* Compares runs of digits of any length by value, and moves past both. */
static int compare_numbers(const char **a, const char **b) {
    const char *a_digits = *a + strspn(*a, "0"), *b_digits = *b + strspn(*b, "0");
    const size_t a_length = strspn(a_digits, DIGITS), b_length = strspn(b_digits, DIGITS);
    *a = a_digits + a_length;
    *b = b_digits + b_length;
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return strncmp(a_digits, b_digits, a_length);
}

static int compare_naturally(const void *first, const void *second) {
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    while (*a || *b) {
        const int order = is_digit(*a) && is_digit(*b) ? compare_numbers(&a, &b)
                                                       : lower_case(*a++) - lower_case(*b++);
        if (order != 0)
            return order;
    }
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static entry_kind kind_of(const struct dirent *entry, const char *path) {
    if (entry->d_type == DT_REG)
        return ENTRY_FILE;
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return ENTRY_FOLDER;
    /* A broken link stays in the list, so that a missing slice gets a message. */
    return stat(path, &facts) != 0 || S_ISREG(facts.st_mode) ? ENTRY_FILE : ENTRY_OTHER;
}

/* Takes over `path`, which is NULL if memory was short. */
static vxm_status append(file_list *list, char *path, vxm_report *report) {
    char **paths = path ? list_with_room(list->paths, list->count, sizeof *paths) : NULL;
    if (!paths) {
        free(path);
        return FAIL_OUT_OF_MEMORY(report);
    }
    list->paths = paths;
    list->paths[list->count++] = path;
    return VXM_OK;
}

static vxm_status read_entries(DIR *listing, const char *folder, file_list *files,
                               file_list *folders, vxm_report *report) {
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        if (files->count + folders->count >= MAX_FOLDER_ENTRIES)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "it holds more than %d files; name the folder of one scan",
                        MAX_FOLDER_ENTRIES);
        char *path;
        if (asprintf(&path, "%s/%s", folder, entry->d_name) < 0)
            return FAIL_OUT_OF_MEMORY(report);
        const entry_kind kind = kind_of(entry, path);
        if (kind == ENTRY_OTHER)
            free(path);
        else
            TRY(append(kind == ENTRY_FILE ? files : folders, path, report));
    }
    return VXM_OK;
}

/* Level by level. `folders` is the queue. */
static vxm_status walk(file_list *folders, int depth, file_list *files, vxm_report *report) {
    for (size_t next = 0; depth >= 0; depth--) {
        for (const size_t end = folders->count; next < end; next++) {
            DIR *listing = opendir(folders->paths[next]);
            if (!listing && errno == ENOMEM)
                return FAIL_OUT_OF_MEMORY(report);
            if (!listing && next == 0)
                return FAIL(report, VXM_ERROR_FILE, "cannot list it: %s; check the permissions",
                            strerror(errno));
            if (!listing) {
                report_note(report, "%s: skipped: %s", folders->paths[next], strerror(errno));
                continue;
            }
            const vxm_status status =
                read_entries(listing, folders->paths[next], files, folders, report);
            closedir(listing);
            TRY(status);
        }
    }
    return VXM_OK;
}

vxm_status folder_list(const char *folder, int depth, file_list *files, vxm_report *report) {
    *files = (file_list){.name_start = strlen(folder) + 1};
    file_list folders = {0};
    TRY(file_list_add(&folders, folder, report));
    const vxm_status status = walk(&folders, depth, files, report);
    file_list_free(&folders);
    if (status == VXM_OK && files->count > 0)
        qsort(files->paths, files->count, sizeof *files->paths, compare_naturally);
    return status;
}

vxm_status file_list_add(file_list *files, const char *path, vxm_report *report) {
    return append(files, strdup(path), report);
}

void file_list_free(file_list *files) {
    for (size_t i = 0; i < files->count; i++)
        free(files->paths[i]);
    free(files->paths);
    *files = (file_list){0};
}
