#pragma once

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char chars[32];
} number_text;

/* The fewest digits that read back as exactly `value`, in this thread's locale. */
static inline number_text shortest_digits(double value) {
    number_text digits;
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits.chars, sizeof digits.chars, "%.*g", precision, value + 0.0); /* never -0 */
        if (strtod(digits.chars, NULL) == value)
            break;
    }
    return digits;
}
