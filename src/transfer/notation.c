/* Voxmarch's own two ways to write a transfer function: inline text, and a scene file's JSON. */
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "transfer/transfer.h"

/* ---- Inline text ---- */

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
static bool read_opacity(const char **cursor, point_row point) {
    point[2] = 0.5;
    point[3] = 0;
    if (!text_read_number(cursor, &point[1]))
        return false;
    return !text_skip_one_of(cursor, ":") ||
           (read_x(cursor, &point[2]) && text_read_number(cursor, &point[3]));
}

/* X:COLOR, X:OPACITY or X:COLOR:OPACITY */
static vxm_status read_point(const char **cursor, vxm_transfer *transfer, bool *valid,
                             vxm_report *report) {
    double point[5] = {0}; /* with room for a colour's alpha */
    *valid = read_x(cursor, point);
    if (*valid && color_read(cursor, point + 1)) {
        TRY(transfer_add(transfer, COLOR_POINTS, point, report));
        *valid = point[4] == 1;
        if (!text_skip_one_of(cursor, ":"))
            return VXM_OK;
    }
    *valid = *valid && read_opacity(cursor, point);
    return transfer_add(transfer, OPACITY_POINTS, point, report);
}

static vxm_status read_item(const char **cursor, vxm_transfer *transfer, vxm_report *report) {
    const char *start = *cursor;
    bool valid = true;
    if (skip_label(cursor, "unit")) {
        valid = text_read_number(cursor, &transfer->opacity_unit);
    } else if (skip_label(cursor, "gradient")) {
        point_row point = {0};
        valid = read_x(cursor, point) && read_opacity(cursor, point);
        TRY(transfer_add(transfer, GRADIENT_POINTS, point, report));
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
    const point_row row = {point->x, point->opacity, point->midpoint, point->sharpness};
    for (int i = 1; i < (is_straight(row) ? 2 : 4); i++)
        text_append(text, ":%s", shortest_digits(row[i]).chars);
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
        begin_item(text, start, shortest_digits(fmin(color_x, opacity_x)).chars);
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

/* ---- JSON ---- */

static const char *const LIST_KEYS[] = {"colors", "opacities", "gradients"};

/* Four numbers, or a short form of two items. */
static json_object *point_json(const point_row point, bool is_color) {
    if (!is_color)
        return json_new_numbers(point, is_straight(point) ? 2 : 4);
    char name[8];
    text_builder color = text_begin(name, sizeof name);
    color_write((double[]){point[1], point[2], point[3], 1}, &color);
    return *name == '#' ? json_with_item(json_new_numbers(point, 1), json_object_new_string(name))
                        : json_new_numbers(point, 4);
}

json_object *transfer_json(const vxm_transfer *transfer) {
    json_object *object = json_object_new_object();
    object = json_with(object, "relative", json_object_new_boolean(!transfer->in_data_units));
    object = json_with(object, "robust", json_object_new_boolean(transfer->robust));
    object = json_with(object, "color-space",
                       json_object_new_string(COLOR_SPACE_NAMES[transfer->color_space]));
    object = json_with(object, "unit", json_new_number(transfer->opacity_unit));
    for (point_list list = 0; list < POINT_LIST_COUNT; list++) {
        int count;
        const point_row *rows = transfer_rows(transfer, list, &count);
        json_object *points = json_object_new_array();
        for (int i = 0; i < count; i++)
            points = json_with_item(points, point_json(rows[i], list == COLOR_POINTS));
        object = json_with(object, LIST_KEYS[list], points);
    }
    return object;
}

static bool point_from_json(const json_object *item, bool is_color, point_row n) {
    for (size_t i = 0; i < 4; i++)
        n[i] = json_number(json_item(item, i));
    if (json_length(item) == 2 && is_color) {
        const char *name = json_object_get_string(json_item(item, 1));
        double rgba[4];
        if (name && color_read(&name, rgba) && !*name && rgba[3] == 1)
            memcpy(n + 1, rgba, 3 * sizeof *n);
    } else if (json_length(item) == 2) {
        n[2] = 0.5;
        n[3] = 0;
    }
    return json_length(item) <= 4 && !isnan(n[0] + n[1] + n[2] + n[3]);
}

static vxm_status list_from_json(const json_object *points, point_list list, vxm_transfer *transfer,
                                 vxm_report *report) {
    for (size_t i = 0; i < json_length(points); i++) {
        point_row point;
        if (!point_from_json(json_item(points, i), list == COLOR_POINTS, point))
            return FAIL(report, VXM_ERROR_FORMAT, "point %zu of \"%s\" must be %s", i + 1,
                        LIST_KEYS[list],
                        list == COLOR_POINTS ? "[x, \"#rrggbb\"] or [x, red, green, blue]"
                                             : "[x, opacity] or [x, opacity, midpoint, sharpness]");
        TRY(transfer_add(transfer, list, point, report));
    }
    return VXM_OK;
}

static vxm_status read_member(const char *key, json_object *value, vxm_transfer *transfer,
                              vxm_report *report) {
    const json_type type = json_object_get_type(value);
    for (point_list list = 0; list < POINT_LIST_COUNT; list++)
        if (type == json_type_array && strcmp(key, LIST_KEYS[list]) == 0)
            return list_from_json(value, list, transfer, report);
    if (type == json_type_string && strcmp(key, "color-space") == 0)
        return color_space_find(json_object_get_string(value), &transfer->color_space, report);
    if (type == json_type_boolean && strcmp(key, "relative") == 0)
        transfer->in_data_units = !json_object_get_boolean(value);
    else if (type == json_type_boolean && strcmp(key, "robust") == 0)
        transfer->robust = json_object_get_boolean(value);
    else if (strcmp(key, "unit") == 0)
        transfer->opacity_unit = json_number(value);
    else
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the key \"%.80s\" is unknown or of the wrong type; there are relative and "
                    "robust (true or false), color-space, unit, and the lists colors, opacities "
                    "and gradients",
                    key);
    return VXM_OK;
}

vxm_status transfer_from_json(json_object *object, vxm_transfer *transfer, vxm_report *report) {
    *transfer = (vxm_transfer){.in_data_units = true};
    json_object_object_foreach(object, key, value) {
        TRY(read_member(key, value, transfer, report));
    }
    return transfer_check(transfer, report);
}
