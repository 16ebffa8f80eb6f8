/* The names of files. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Ignores letter case. */
static inline bool text_ends_with(const char *text, const char *ending) {
    const size_t length = strlen(text), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(text + length - ending_length, ending) == 0;
}

/* The part of a path after its last slash. */
static inline const char *text_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of the part before that name, with the slash. */
static inline int folder_length(const char *path) {
    return (int)(text_file_name(path) - path);
}

static inline bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* Whether both exist and are one, by any link. */
static inline bool is_same_file(const char *path, const char *other) {
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

/* The length of the wildcard that `text` starts with: *, ?, a run of #, or one such as %03d. */
static inline size_t wildcard_length(const char *text) {
    const size_t width = *text == '%' ? strspn(text + 1, "0123456789") : 0;
    if (*text == '%')
        return text[1 + width] == 'd' ? width + 2 : 0;
    return *text == '*' || *text == '?' ? 1 : strspn(text, "#");
}

/* A path with a wildcard names a series of files, unless there is a file of that very name. */
static inline bool is_pattern(const char *path) {
    const char *at = path;
    while (*at && wildcard_length(at) == 0)
        at++;
    struct stat facts;
    return *at && !strstr(path, "://") && lstat(path, &facts) != 0;
}

/* For a pattern, whether the folder before its first wildcard exists. */
static inline bool path_may_exist(const char *path) {
    struct stat facts;
    if (!is_pattern(path))
        return stat(path, &facts) == 0;
    char folder[PATH_MAX] = "";
    for (size_t i = 0; i + 1 < sizeof folder && wildcard_length(path + i) == 0; i++)
        folder[i] = path[i];
    folder[folder_length(folder)] = '\0';
    return !*folder || is_folder(folder);
}

/* Only a store of chunks is read from one. Any other name, whatever it looks like, is a file's. */
static inline bool is_url(const char *path) {
    return strncasecmp(path, "http://", 7) == 0 || strncasecmp(path, "https://", 8) == 0;
}

static inline size_t length_without_slashes(const char *path) {
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

static inline bool is_zarr_name(const char *path) {
    const size_t length = length_without_slashes(path);
    return length >= 5 && strncasecmp(path + length - 5, ".zarr", 5) == 0;
}
