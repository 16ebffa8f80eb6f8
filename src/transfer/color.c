/* Colours as text, and the spaces in which they blend. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "transfer/transfer.h"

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

#define GRAY (128 / 255.0)

/* Green is the pure one of microscopy, not the dark one of CSS. */
bool color_read(const char **cursor, double rgba[4]) {
    static const struct {
        const char *name;
        double rgba[4];
    } named[] = {
        {"black", {0, 0, 0, 1}},         {"white", {1, 1, 1, 1}},
        {"transparent", {0, 0, 0, 0}},   {"red", {1, 0, 0, 1}},
        {"green", {0, 1, 0, 1}},         {"blue", {0, 0, 1, 1}},
        {"cyan", {0, 1, 1, 1}},          {"magenta", {1, 0, 1, 1}},
        {"yellow", {1, 1, 0, 1}},        {"orange", {1, 165 / 255.0, 0, 1}},
        {"gray", {GRAY, GRAY, GRAY, 1}}, {"grey", {GRAY, GRAY, GRAY, 1}},
    };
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

const char *const COLOR_SPACE_NAMES[] = {"rgb",  "lab",      "hsv", "diverging",
                                         "step", "hsv-wrap", NULL};

vxm_status color_space_find(const char *name, vxm_color_space *space, vxm_report *report) {
    const bool is_lab = strcasecmp(name, "CIELAB") == 0 || strcasecmp(name, "Lab/CIEDE2000") == 0;
    for (int i = 0; COLOR_SPACE_NAMES[i]; i++) {
        if (strcasecmp(is_lab ? "lab" : name, COLOR_SPACE_NAMES[i]) == 0) {
            *space = (vxm_color_space)i;
            return VXM_OK;
        }
    }
    return FAIL(report, VXM_ERROR_FORMAT,
                "the colour space '%.60s' is unknown; use RGB, Lab, HSV, Diverging or Step", name);
}

/* ---- CIELAB, under the D65 white ---- */

static const double WHITE_XYZ[3] = {0.9505, 1, 1.089};
static const double XYZ_FROM_LINEAR[3][3] = {
    {0.4124, 0.3576, 0.1805}, {0.2126, 0.7152, 0.0722}, {0.0193, 0.1192, 0.9505}};
static const double LINEAR_FROM_XYZ[3][3] = {
    {3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}};

static void lab_from_rgb(const double rgb[3], double lab[3]) {
    double linear[3], f[3];
    for (int i = 0; i < 3; i++)
        linear[i] = rgb[i] > 0.04045 ? pow((rgb[i] + 0.055) / 1.055, 2.4) : rgb[i] / 12.92;
    for (int i = 0; i < 3; i++) {
        const double relative = dot3(XYZ_FROM_LINEAR[i], linear) / WHITE_XYZ[i];
        f[i] = relative > 0.008856 ? cbrt(relative) : 7.787 * relative + 16.0 / 116;
    }
    lab[0] = 116 * f[1] - 16;
    lab[1] = 500 * (f[0] - f[1]);
    lab[2] = 200 * (f[1] - f[2]);
}

static void rgb_from_lab(const double lab[3], double rgb[3]) {
    const double fy = (lab[0] + 16) / 116, f[3] = {fy + lab[1] / 500, fy, fy - lab[2] / 200};
    double xyz[3];
    for (int i = 0; i < 3; i++) {
        const double cube = f[i] * f[i] * f[i];
        xyz[i] = WHITE_XYZ[i] * (cube > 0.008856 ? cube : (f[i] - 16.0 / 116) / 7.787);
    }
    for (int i = 0; i < 3; i++) {
        const double linear = dot3(LINEAR_FROM_XYZ[i], xyz);
        rgb[i] = linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
    }
    /* A colour too bright for sRGB is dimmed, which keeps its hue. */
    const double excess = fmax(1, fmax(rgb[0], fmax(rgb[1], rgb[2])));
    for (int i = 0; i < 3; i++)
        rgb[i] = clamp(rgb[i] / excess, 0, 1);
}

static void blend_lab(const double from[3], const double to[3], double fraction, double rgb[3]) {
    double a[3], b[3];
    lab_from_rgb(from, a);
    lab_from_rgb(to, b);
    for (int i = 0; i < 3; i++)
        a[i] = lerp(a[i], b[i], fraction);
    rgb_from_lab(a, rgb);
}

/* ---- Moreland's diverging maps: CIELAB in polar form, passing through white ---- */

typedef struct {
    double magnitude, saturation, hue;
} msh;

static msh msh_from_rgb(const double rgb[3]) {
    double lab[3];
    lab_from_rgb(rgb, lab);
    const double magnitude = length3(lab);
    const double saturation = magnitude > 0.001 ? acos(clamp(lab[0] / magnitude, -1, 1)) : 0;
    return (msh){magnitude, saturation, saturation > 0.001 ? atan2(lab[2], lab[1]) : 0};
}

static bool is_grey(msh color) {
    return color.saturation < 0.05;
}

/* The hue to give a grey, so that the way to it from `vivid` changes evenly to the eye. */
static double hue_for_grey(msh vivid, msh grey) {
    if (vivid.magnitude >= grey.magnitude - 0.1)
        return vivid.hue;
    const double spin = vivid.saturation *
                        sqrt(grey.magnitude * grey.magnitude - vivid.magnitude * vivid.magnitude) /
                        (vivid.magnitude * sin(vivid.saturation));
    return vivid.hue > -0.3 * M_PI ? vivid.hue + spin : vivid.hue - spin;
}

static void blend_diverging(const double from[3], const double to[3], double fraction,
                            double rgb[3]) {
    msh a = msh_from_rgb(from), b = msh_from_rgb(to);
    if (!is_grey(a) && !is_grey(b) && fabs(remainder(a.hue - b.hue, 2 * M_PI)) > M_PI / 3) {
        const msh white = {fmax(88, fmax(a.magnitude, b.magnitude)), 0, 0};
        *(fraction < 0.5 ? &b : &a) = white;
        fraction = fraction < 0.5 ? 2 * fraction : 2 * fraction - 1;
    }
    if (is_grey(a) && !is_grey(b))
        a.hue = hue_for_grey(b, a);
    else if (is_grey(b) && !is_grey(a))
        b.hue = hue_for_grey(a, b);
    const double magnitude = lerp(a.magnitude, b.magnitude, fraction);
    const double saturation = lerp(a.saturation, b.saturation, fraction);
    const double hue = lerp(a.hue, b.hue, fraction), chroma = magnitude * sin(saturation);
    rgb_from_lab((double[3]){magnitude * cos(saturation), chroma * cos(hue), chroma * sin(hue)},
                 rgb);
}

/* ---- HSV, with hue in sixths of a turn ---- */

static void hsv_from_rgb(const double rgb[3], double hsv[3]) {
    const int top = rgb[0] >= rgb[1] && rgb[0] >= rgb[2] ? 0 : rgb[1] >= rgb[2] ? 1 : 2;
    const double next = rgb[(top + 1) % 3], previous = rgb[(top + 2) % 3];
    const double chroma = rgb[top] - fmin(next, previous);
    hsv[0] = chroma > 0 ? fmod(6 + 2 * top + (next - previous) / chroma, 6) : 0;
    hsv[1] = chroma > 0 ? chroma / rgb[top] : 0;
    hsv[2] = rgb[top];
}

static void blend_hsv(const double from[3], const double to[3], double fraction, bool wraps,
                      double rgb[3]) {
    double hsv[3], other[3];
    hsv_from_rgb(from, hsv);
    hsv_from_rgb(to, other);
    if (wraps && fabs(other[0] - hsv[0]) > 3)
        other[0] += other[0] > hsv[0] ? -6 : 6;
    for (int i = 0; i < 3; i++)
        hsv[i] = lerp(hsv[i], other[i], fraction);
    for (int i = 0; i < 3; i++) {
        const double hue_distance = fabs(remainder(hsv[0] - 2 * i, 6));
        rgb[i] = hsv[2] * (1 - hsv[1] * clamp(hue_distance - 1, 0, 1));
    }
}

void color_blend(vxm_color_space space, const double from[3], const double to[3], double fraction,
                 double rgb[3]) {
    switch (space) {
    case VXM_COLOR_LAB:
        blend_lab(from, to, fraction, rgb);
        break;
    case VXM_COLOR_HSV:
    case VXM_COLOR_HSV_WRAP:
        blend_hsv(from, to, fraction, space == VXM_COLOR_HSV_WRAP, rgb);
        break;
    case VXM_COLOR_DIVERGING:
        blend_diverging(from, to, fraction, rgb);
        break;
    case VXM_COLOR_STEP:
        memcpy(rgb, fraction > 0 ? to : from, 3 * sizeof *rgb);
        break;
    default:
        for (int i = 0; i < 3; i++)
            rgb[i] = lerp(from[i], to[i], fraction);
    }
}
