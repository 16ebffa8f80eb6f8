#include "base/c_locale.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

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

double c_strtod(const char *text, char **end) {
    const locale_t previous = enter_c_locale();
    const double value = strtod(text, end);
    leave_c_locale(previous);
    return value;
}

number_text c_shortest_digits(double value) {
    const locale_t previous = enter_c_locale();
    const number_text digits = shortest_digits(value);
    leave_c_locale(previous);
    return digits;
}
