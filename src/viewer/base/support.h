/* Arrays, text and memory. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
