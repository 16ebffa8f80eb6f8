/* Reading and writing text and numbers, the same way in every locale. */
#pragma once

#include "base/c_locale.h"
#include "base/report.h"
#include "common/names.h"

/* Text built piece by piece. `length` counts all of it, even what did not fit. */
typedef struct {
    char *chars;
    size_t size, length;
} text_builder;

text_builder text_begin(char *chars, size_t size);
void text_append(text_builder *text, const char *format, ...) PRINTF_LIKE(2);

/* Appends the fewest digits that read back as exactly `value`. */
void text_append_number(text_builder *text, double value);

/* Reads a number, which may be NaN or infinite, and moves `*cursor` past it. */
bool text_read_number(const char **cursor, double *value);

/* Skips blanks; then, if one of `characters` is next, skips that and the blanks after it. */
bool text_skip_one_of(const char **cursor, const char *characters);

/* A size for a person to read, such as "1.5 GiB". */
typedef struct {
    char chars[24];
} byte_count_text;

byte_count_text text_of_bytes(double bytes);
