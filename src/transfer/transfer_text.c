#include "transfer/transfer_text.h"

#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "transfer/color.h"
#include "transfer/color_space.h"
#include "transfer/transfer.h"

static const char BREAKS[] = ", \t\r\n";

/* A word that is a whole item. */
static bool skip_word(const char **cursor, const char *word) {
    const size_t length = strlen(word);
    if (strncasecmp(*cursor, word, length) != 0 || strcspn(*cursor, BREAKS) != length)
        return false;
    *cursor += length;
    return true;
}

/* A word with a colon after it. */
static bool skip_label(const char **cursor, const char *label) {
    if (strncasecmp(*cursor, label, strlen(label)) != 0)
        return false;
    const char *rest = *cursor + strlen(label);
    if (!text_skip_one_of(&rest, ":"))
        return false;
    *cursor = rest;
    return true;
}

static bool read_word(const char **cursor, vxm_transfer *transfer) {
    const char *start = *cursor;
    if (skip_word(cursor, "relative"))
        transfer->in_data_units = false;
    else if (skip_word(cursor, "robust"))
        transfer->robust = true;
    for (int space = 0; *cursor == start && COLOR_SPACE_NAMES[space]; space++)
        if (skip_word(cursor, COLOR_SPACE_NAMES[space]))
            transfer->color_space = (vxm_color_space)space;
    return *cursor != start;
}

static bool read_x(const char **cursor, double *x) {
    return text_read_number(cursor, x) && text_skip_one_of(cursor, ":");
}

bool transfer_is_inline(const char *text) {
    vxm_transfer ignored;
    double x;
    text += strspn(text, BREAKS);
    return read_word(&text, &ignored) || skip_label(&text, "unit") ||
           skip_label(&text, "gradient") || read_x(&text, &x);
}

/* OPACITY or OPACITY:MIDPOINT:SHARPNESS */
static bool read_opacity(const char **cursor, vxm_opacity_point *point) {
    if (!text_read_number(cursor, &point->opacity))
        return false;
    return !text_skip_one_of(cursor, ":") ||
           (read_x(cursor, &point->midpoint) && text_read_number(cursor, &point->sharpness));
}

/* X:COLOR, X:OPACITY or X:COLOR:OPACITY */
static vxm_status read_point(const char **cursor, vxm_transfer *transfer, bool *valid,
                             vxm_report *report) {
    vxm_opacity_point point = straight_opacity(0, 0);
    double rgba[4];
    *valid = read_x(cursor, &point.x);
    if (*valid && color_read(cursor, rgba)) {
        TRY(transfer_add_color(transfer, (vxm_color_point){point.x, {rgba[0], rgba[1], rgba[2]}},
                               report));
        *valid = rgba[3] == 1;
        if (!text_skip_one_of(cursor, ":"))
            return VXM_OK;
    }
    *valid = *valid && read_opacity(cursor, &point);
    return transfer_add_opacity(transfer, point, report);
}

static vxm_status read_item(const char **cursor, vxm_transfer *transfer, vxm_report *report) {
    const char *start = *cursor;
    bool valid = true;
    if (skip_label(cursor, "unit")) {
        valid = text_read_number(cursor, &transfer->opacity_unit);
    } else if (skip_label(cursor, "gradient")) {
        vxm_opacity_point point = straight_opacity(0, 0);
        valid = read_x(cursor, &point.x) && read_opacity(cursor, &point);
        TRY(transfer_add_gradient(transfer, point, report));
    } else if (!read_word(cursor, transfer)) {
        TRY(read_point(cursor, transfer, &valid, report));
    }
    if (valid && (strchr(BREAKS, **cursor) || strchr(BREAKS, (*cursor)[-1])))
        return VXM_OK;
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "cannot read the point '%.*s'; write VALUE:#rrggbb:OPACITY, VALUE:#rrggbb or "
                "VALUE:OPACITY, with commas between points",
                min_int((int)strcspn(start, ",\r\n"), 80), start);
}

vxm_status transfer_read(const char *text, vxm_transfer *transfer, vxm_report *report) {
    *transfer = (vxm_transfer){.in_data_units = true};
    for (text += strspn(text, BREAKS); *text; text += strspn(text, BREAKS))
        TRY(read_item(&text, transfer, report));
    return transfer_check(transfer, report);
}

static void write_opacity(const vxm_opacity_point *point, text_builder *text) {
    const double numbers[] = {point->opacity, point->midpoint, point->sharpness};
    const int count = is_straight(*point) ? 1 : 3;
    for (int i = 0; i < count; i++) {
        text_append(text, ":");
        text_append_number(text, numbers[i]);
    }
}

/* Puts a comma before every item but the first. */
static void begin_item(text_builder *text, size_t start, const char *word) {
    text_append(text, "%s%s", text->length > start ? "," : "", word);
}

static void write_points(const vxm_transfer *transfer, size_t start, text_builder *text) {
    /* Both lists are merged by x, so that a colour and an opacity at one value share a point. */
    for (int c = 0, o = 0; c < transfer->color_count || o < transfer->opacity_count;) {
        const double color_x = c < transfer->color_count ? transfer->colors[c].x : INFINITY;
        const double opacity_x = o < transfer->opacity_count ? transfer->opacities[o].x : INFINITY;
        begin_item(text, start, "");
        text_append_number(text, fmin(color_x, opacity_x));
        if (c < transfer->color_count && !(color_x > opacity_x)) {
            const double *rgb = transfer->colors[c++].rgb;
            text_append(text, ":");
            color_write((const double[4]){rgb[0], rgb[1], rgb[2], 1}, text);
        }
        if (o < transfer->opacity_count && !(opacity_x > color_x))
            write_opacity(&transfer->opacities[o++], text);
    }
}

void transfer_write(const vxm_transfer *transfer, text_builder *text) {
    if (transfer_is_automatic(transfer)) {
        text_append(text, "auto");
        return;
    }
    const size_t start = text->length;
    if (!transfer->in_data_units)
        begin_item(text, start, "relative");
    if (transfer->robust)
        begin_item(text, start, "robust");
    if (transfer->color_space != VXM_COLOR_RGB ||
        transfer->color_count + transfer->opacity_count == 0)
        begin_item(text, start, COLOR_SPACE_NAMES[transfer->color_space]);
    if (transfer->opacity_unit != 0) {
        begin_item(text, start, "unit:");
        text_append_number(text, transfer->opacity_unit);
    }
    write_points(transfer, start, text);
    for (int i = 0; i < transfer->gradient_count; i++) {
        begin_item(text, start, "gradient:");
        text_append_number(text, transfer->gradients[i].x);
        write_opacity(&transfer->gradients[i], text);
    }
}
