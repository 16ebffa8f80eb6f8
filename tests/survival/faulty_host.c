/* The ways in which the library gets and returns the host's memory; see faults.h. */
#include <dirent.h>
#include <errno.h>
#include <json-c/json.h>
#include <libdeflate.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "faults.h"

static bool runs_out(const char *name) {
    const bool fails = call_fails(name);
    if (fails)
        errno = ENOMEM;
    return fails;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FAULTY(name) __typeof__(name) faulty_##name;

#define MAKES(type, name, parameters, arguments)                                                   \
    FAULTY(name) type *faulty_##name parameters {                                                  \
        type *made = runs_out(#name) ? NULL : name arguments;                                      \
        hold(made);                                                                                \
        return made;                                                                               \
    }

#define FREES(type, name)                                                                          \
    FAULTY(name) void faulty_##name(type *made) {                                                  \
        release(made);                                                                             \
        name(made);                                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

MAKES(void, malloc, (size_t size), (size))
MAKES(void, calloc, (size_t count, size_t size), (count, size))
MAKES(char, strdup, (const char *text), (text))
MAKES(char, strndup, (const char *text, size_t size), (text, size))
FREES(void, free)
MAKES(struct libdeflate_compressor, libdeflate_alloc_compressor, (int level), (level))
FREES(struct libdeflate_compressor, libdeflate_free_compressor)
MAKES(struct libdeflate_decompressor, libdeflate_alloc_decompressor, (void), ())
FREES(struct libdeflate_decompressor, libdeflate_free_decompressor)
MAKES(json_tokener, json_tokener_new, (void), ())
FREES(json_tokener, json_tokener_free)

FAULTY(realloc) void *faulty_realloc(void *block, size_t size) {
    if (runs_out("realloc"))
        return NULL;
    release(block);
    void *moved = realloc(block, size);
    hold(moved);
    return moved;
}

FAULTY(reallocarray) void *faulty_reallocarray(void *block, size_t count, size_t size) {
    return faulty_realloc(block, count * size);
}

FAULTY(asprintf) int faulty_asprintf(char **text, const char *format, ...) {
    if (runs_out("asprintf"))
        return -1;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(text, format, values);
    va_end(values);
    hold(*text);
    return length;
}

FAULTY(opendir) DIR *faulty_opendir(const char *path) {
    return runs_out("opendir") ? NULL : opendir(path);
}

FAULTY(mmap)
void *faulty_mmap(void *at, size_t size, int access, int flags, int file, off_t offset) {
    void *mapping = runs_out("mmap") ? MAP_FAILED : mmap(at, size, access, flags, file, offset);
    if (mapping != MAP_FAILED && !(flags & MAP_FIXED))
        hold(mapping);
    return mapping;
}

FAULTY(munmap) int faulty_munmap(void *mapping, size_t size) {
    release(mapping);
    return munmap(mapping, size);
}

FAULTY(pthread_create)
int faulty_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
    return runs_out("pthread_create") ? EAGAIN
                                      : pthread_create(thread, attributes, start, argument);
}
