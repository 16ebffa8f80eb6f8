/* Odds and ends for the whole viewer. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Cuts `text` short if `array` cannot hold it. */
#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

/* Zeroed. For small things, without which the program could not go on. */
static inline void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) {
        fputs("voxmarch: out of memory; close other programs or raise the limit\n", stderr);
        _Exit(1);
    }
    return memory;
}

/* For a struct and a copy of it. Padding can make equal ones differ, but never the reverse. */
static inline bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static inline bool same_text(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool has_ending(const char *path, const char *ending) {
    const size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && strcasecmp(path + length - tail, ending) == 0;
}

/* A link counts, even if it leads nowhere. */
static inline bool file_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static inline const char *name_in(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
