/* Paths, as a person meets them in the window. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/paths.h"

/* A link counts, even if it leads nowhere. */
bool file_exists(const char *path);

/* What a person means by typing `name` in `folder`, which is NULL for the current one. */
void typed_path(const char *folder, const char *name, char *path, size_t size);
