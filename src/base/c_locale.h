/* The C library's conversions, with a dot for the decimal point whatever the caller's locale. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "common/digits.h"

size_t c_vsnprintf(char *chars, size_t size, const char *format, va_list values);
double c_strtod(const char *text, char **end);
number_text c_shortest_digits(double value);
