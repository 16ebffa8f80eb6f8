#include "transfer/color.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

static bool read_hex(const char **cursor, double rgba[4]) {
    const size_t digits = strspn(*cursor + 1, "0123456789abcdefABCDEF");
    if (digits != 6 && digits != 8)
        return false;
    for (size_t i = 0; i < digits / 2; i++) {
        const char pair[3] = {(*cursor)[1 + 2 * i], (*cursor)[2 + 2 * i], '\0'};
        rgba[i] = (double)strtol(pair, NULL, 16) / 255;
    }
    *cursor += 1 + digits;
    return true;
}

static bool read_fractions(const char **cursor, double rgba[4]) {
    int count = 0;
    do {
        if (!text_read_number(cursor, &rgba[count]))
            return false;
    } while (++count < 4 && text_skip_one_of(cursor, "/"));
    return count >= 3;
}

bool color_read(const char **cursor, double rgba[4]) {
    static const struct {
        const char *name;
        double rgba[4];
    } named[] = {{"black", {0, 0, 0, 1}}, {"white", {1, 1, 1, 1}}, {"transparent", {0, 0, 0, 0}}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strncasecmp(*cursor, named[i].name, strlen(named[i].name)) == 0) {
            memcpy(rgba, named[i].rgba, sizeof named[i].rgba);
            *cursor += strlen(named[i].name);
            return true;
        }
    }
    const char *rest = *cursor;
    rgba[3] = 1;
    const bool found = *rest == '#' ? read_hex(&rest, rgba) : read_fractions(&rest, rgba);
    if (found)
        *cursor = rest;
    return found;
}

void color_write(const double rgba[4], text_builder *text) {
    const int count = rgba[3] == 1 ? 3 : 4;
    bool fits_hex = true;
    for (int i = 0; i < count; i++)
        fits_hex = fits_hex && round(clamp(rgba[i], 0, 1) * 255) / 255 == rgba[i];
    for (int i = 0; i < count; i++) {
        if (fits_hex) {
            text_append(text, "%s%02x", i == 0 ? "#" : "", (unsigned)lround(rgba[i] * 255));
        } else {
            text_append(text, "%s", i == 0 ? "" : "/");
            text_append_number(text, rgba[i]);
        }
    }
}
