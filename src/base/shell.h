/* Words for a command that a person can paste into a shell, whatever bytes they hold. They are
 * printable, so a message carries them unchanged. */
#pragma once

#include <limits.h>

#include "base/text.h"

/* Appends one word, with no space before it. */
void shell_append_word(text_builder *text, const char *word);

typedef struct {
    char chars[4 * PATH_MAX + 32];
} shell_word;

/* A file's name as one word, which no program takes for a flag. */
shell_word shell_path(const char *path);
