#include "base/text.h"

#include <string.h>
#include <strings.h>

text_builder text_begin(char *chars, size_t size) {
    if (size > 0)
        chars[0] = '\0';
    return (text_builder){.chars = chars, .size = size};
}

void text_append(text_builder *text, const char *format, ...) {
    const size_t room = text->length < text->size ? text->size - text->length : 0;
    va_list values;
    va_start(values, format);
    text->length += c_vsnprintf(room ? text->chars + text->length : NULL, room, format, values);
    va_end(values);
}

void text_append_number(text_builder *text, double value) {
    text_append(text, "%s", c_shortest_digits(value).chars);
}

bool text_read_number(const char **cursor, double *value) {
    const char *digits = *cursor + strspn(*cursor, " \t+-");
    char *end = (char *)digits + 1;
    if (strncasecmp(digits, "0x", 2) == 0) {
        *value = 0; /* the start of a size such as 0x10, which strtod takes for hexadecimal */
    } else {
        *value = c_strtod(*cursor, &end);
    }
    const bool found = end != *cursor;
    *cursor = end;
    return found;
}

bool text_skip_one_of(const char **cursor, const char *characters) {
    *cursor += strspn(*cursor, " \t");
    if (**cursor == '\0' || !strchr(characters, **cursor))
        return false;
    *cursor += 1 + strspn(*cursor + 1, " \t");
    return true;
}

byte_count_text text_of_bytes(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    byte_count_text result;
    text_builder text = text_begin(result.chars, sizeof result.chars);
    text_append(&text, "%.*f %s", unit > 0 && bytes < 100, bytes, units[unit]);
    return result;
}
