/* A file that appears whole or not at all. Until then it has no name, so that even a killed process
 * leaves nothing behind; on a file system without O_TMPFILE, it has a hidden one.
 * Each int that is returned is 0 or an errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int descriptor;
    char path[PATH_MAX];      /* empty for a device or a pipe, which is written directly */
    char temporary[PATH_MAX]; /* empty while it has no name */
} whole_file;

/* Whether `path` is a device or a pipe. */
bool is_written_directly(const char *path);

int whole_file_open(whole_file *file, const char *path);

int write_all(int descriptor, const void *bytes, size_t size);

/* Waits for the disk. That may be long, so it is a step of its own, after which one can give up. */
int whole_file_flush(const whole_file *file);

/* Each closes the file. After a failure, as after discarding, an older file is as it was. */
int whole_file_keep(whole_file *file);
void whole_file_discard(whole_file *file);

/* What a person can do about a failure. */
const char *whole_file_remedy(int cause);
