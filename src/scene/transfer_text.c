#include "scene/transfer_text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "scene/color.h"
#include "scene/color_space.h"
#include "scene/paraview.h"
#include "scene/transfer.h"

/* Marks points whose x is fitted to the data, like a preset's, instead of being in its units. */
static const char RELATIVE[] = "relative";

static bool skip_word(const char **cursor, const char *word) {
    const size_t length = strlen(word);
    if (strncasecmp(*cursor, word, length) != 0 || (*cursor)[length] != ',')
        return false;
    *cursor += length + 1;
    return true;
}

static void read_leading_words(const char **cursor, vxm_transfer *transfer) {
    transfer->in_data_units = !skip_word(cursor, RELATIVE);
    for (int space = 0; COLOR_SPACE_NAMES[space]; space++)
        if (skip_word(cursor, COLOR_SPACE_NAMES[space]))
            transfer->color_space = (vxm_color_space)space;
}

static bool starts_with_point(const char *text) {
    double x;
    return text_read_number(&text, &x) && text_skip_one_of(&text, ":");
}

/* X:COLOR, X:OPACITY or X:COLOR:OPACITY, where OPACITY may go on with :MIDPOINT:SHARPNESS. */
static vxm_status read_point(const char **cursor, vxm_transfer *transfer, vxm_report *report) {
    const char *start = *cursor;
    vxm_opacity_point point = straight_opacity(0, 0);
    double rgba[4];
    bool valid = text_read_number(cursor, &point.x) && text_skip_one_of(cursor, ":");
    const bool has_color = valid && color_read(cursor, rgba);
    if (has_color) {
        TRY(transfer_add_color(transfer, (vxm_color_point){point.x, {rgba[0], rgba[1], rgba[2]}},
                               report));
        valid = rgba[3] == 1;
    }
    if (valid && (!has_color || text_skip_one_of(cursor, ":"))) {
        valid = text_read_number(cursor, &point.opacity);
        if (valid && text_skip_one_of(cursor, ":"))
            valid = text_read_number(cursor, &point.midpoint) && text_skip_one_of(cursor, ":") &&
                    text_read_number(cursor, &point.sharpness);
        TRY(transfer_add_opacity(transfer, point, report));
    }
    if (valid && (text_skip_one_of(cursor, ",") || **cursor == '\0'))
        return VXM_OK;
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "cannot read the point '%.*s'; write VALUE:#rrggbb:OPACITY, VALUE:#rrggbb or "
                "VALUE:OPACITY, with commas between points",
                (int)strcspn(start, ","), start);
}

static vxm_status read_points(const char *cursor, vxm_transfer *transfer, vxm_report *report) {
    while (*cursor)
        TRY(read_point(&cursor, transfer, report));
    return transfer_check(transfer, report);
}

/* FILE, or FILE:NAME. Either part may hold colons of its own. */
static vxm_status read_file(const char *text, vxm_transfer *transfer, vxm_report *report) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", text);
    const char *name = NULL;
    for (char *colon; access(path, F_OK) != 0 && (colon = strrchr(path, ':'));) {
        *colon = '\0';
        name = text + (colon - path) + 1;
    }
    if (access(path, F_OK) != 0)
        return FAIL(
            report, VXM_ERROR_FILE,
            "%.1024s: no such transfer function; give auto, a ParaView JSON file, or points "
            "such as 40:#aa3300:0,120:#ffeecc:0.8",
            text);
    *transfer = (vxm_transfer){0};
    return report_about(report, paraview_read(path, name, transfer, report), path);
}

vxm_status transfer_parse(const char *text, vxm_transfer *transfer, vxm_report *report) {
    vxm_transfer parsed = {0};
    if (strcasecmp(text, "auto") != 0) {
        const char *points = text;
        read_leading_words(&points, &parsed);
        if (starts_with_point(points))
            TRY(report_about(report, read_points(points, &parsed, report), "--tf"));
        else
            TRY(read_file(text, &parsed, report));
    }
    *transfer = parsed;
    return VXM_OK;
}

static void write_opacity(const vxm_opacity_point *point, text_builder *text) {
    const double numbers[] = {point->opacity, point->midpoint, point->sharpness};
    const int count = point->midpoint == 0.5 && point->sharpness == 0 ? 1 : 3;
    for (int i = 0; i < count; i++) {
        text_append(text, ":");
        text_append_number(text, numbers[i]);
    }
}

void transfer_write(const vxm_transfer *transfer, text_builder *text) {
    if (transfer->color_count + transfer->opacity_count == 0) {
        text_append(text, "auto");
        return;
    }
    if (!transfer->in_data_units)
        text_append(text, "%s,", RELATIVE);
    if (transfer->color_space != VXM_COLOR_RGB)
        text_append(text, "%s,", COLOR_SPACE_NAMES[transfer->color_space]);
    /* Both lists are merged by x, so that a colour and an opacity at one value share a point. */
    for (int c = 0, o = 0; c < transfer->color_count || o < transfer->opacity_count;) {
        const double color_x = c < transfer->color_count ? transfer->colors[c].x : INFINITY;
        const double opacity_x = o < transfer->opacity_count ? transfer->opacities[o].x : INFINITY;
        text_append(text, "%s", c + o > 0 ? "," : "");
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
