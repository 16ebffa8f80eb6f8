/* Reading and writing text and numbers, the same way in every locale. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/paths.h"
#include "voxmarch.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Cuts `text` short if `array` cannot hold it. */
#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

/* vsnprintf, with a dot for the decimal point whatever the caller's locale. */
size_t c_vsnprintf(char *chars, size_t size, const char *format, va_list values);

typedef struct {
    char chars[32];
} number_text;

/* The fewest digits that read back as exactly `value`. */
number_text shortest_digits(double value);

/* Text built piece by piece. `length` counts all of it, even what did not fit. */
typedef struct {
    char *chars;
    size_t size, length;
} text_builder;

text_builder text_begin(char *chars, size_t size);
void text_append(text_builder *text, const char *format, ...) PRINTF_LIKE(2);

/* Appends shortest_digits(value). */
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
