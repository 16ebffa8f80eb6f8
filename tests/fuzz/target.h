/* libFuzzer's entry point, and what the targets share. */
#pragma once

#include <stdio.h>

#include "voxmarch.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Aborts unless `condition` holds. */
void require(bool condition, const char *what);

/* Moves into an empty folder the first time, and returns whether this was the first time. */
bool enter_own_folder(void);

/* A new, empty file. */
FILE *create_file(const char *name);

/* Without slashes, a text can name no file outside the folder. */
void write_file(const char *name, const uint8_t *bytes, size_t size, bool keep_slashes);
