/* Units of length, however a file spells them. */
#pragma once

typedef struct {
    const char *symbol; /* such as "µm"; empty if the name is of no known length */
    double metres;      /* or 0 */
} length_unit;

length_unit unit_named(const char *name);

/* What turns a length in one unit into one in the other; 1 unless both are known. */
double unit_factor(const char *from, const char *to);
