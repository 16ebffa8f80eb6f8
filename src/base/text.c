#include "base/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

/* Switches this thread alone to the C locale, and returns the one to restore. */
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous) {
    const locale_t c_locale = uselocale(previous);
    if (c_locale != previous)
        freelocale(c_locale);
}

size_t c_vsnprintf(char *chars, size_t size, const char *format, va_list values) {
    const locale_t previous = enter_c_locale();
    const int length = vsnprintf(chars, size, format, values);
    leave_c_locale(previous);
    return length < 0 ? 0 : (size_t)length;
}

static double c_strtod(const char *text, char **end) {
    const locale_t previous = enter_c_locale();
    const double value = strtod(text, end);
    leave_c_locale(previous);
    return value;
}

number_text shortest_digits(double value) {
    const locale_t previous = enter_c_locale();
    number_text digits;
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits.chars, sizeof digits.chars, "%.*g", precision, value + 0.0); /* never -0 */
        if (strtod(digits.chars, NULL) == value)
            break;
    }
    leave_c_locale(previous);
    return digits;
}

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
    text_append(text, "%s", shortest_digits(value).chars);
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
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    byte_count_text result;
    text_builder text = text_begin(result.chars, sizeof result.chars);
    text_append(&text, "%.*f %s", unit > 0 && bytes < 100, bytes, units[unit]);
    return result;
}

/* The length of the printable UTF-8 character at `bytes`, or 0 if there is none. */
static int printable_length(const unsigned char *bytes) {
    if (bytes[0] < 0x80)
        return (bytes[0] >= ' ' && bytes[0] != 0x7f) || bytes[0] == '\n';
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    const int length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= lowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void vxm_make_printable(char *text) {
    while (*text) {
        const int length = printable_length((const unsigned char *)text);
        if (length == 0)
            *text++ = '?';
        text += length;
    }
}
