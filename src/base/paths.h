/* The names of files. */
#pragma once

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
