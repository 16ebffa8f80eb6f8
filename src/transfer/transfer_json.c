#include "transfer/transfer_json.h"

#include <string.h>

#include "transfer/color.h"
#include "transfer/color_space.h"
#include "transfer/transfer.h"

static void append_color(const vxm_color_point *point, text_builder *text) {
    const double *rgb = point->rgb;
    char name[8];
    text_builder color = text_begin(name, sizeof name);
    color_write((double[]){rgb[0], rgb[1], rgb[2], 1}, &color);
    if (name[0] != '#') {
        json_append_numbers(text, (double[]){point->x, rgb[0], rgb[1], rgb[2]}, 4);
        return;
    }
    text_append(text, "[");
    text_append_number(text, point->x);
    text_append(text, ", \"%s\"]", name);
}

static void append_opacity(vxm_opacity_point at, text_builder *text) {
    json_append_numbers(text, (double[]){at.x, at.opacity, at.midpoint, at.sharpness},
                        is_straight(at) ? 2 : 4);
}

/* One of `colors` and `opacities` is NULL. */
static void append_list(const char *key, const vxm_color_point *colors,
                        const vxm_opacity_point *opacities, int count, text_builder *text) {
    text_append(text, ",\n    \"%s\": [", key);
    for (int i = 0; i < count; i++) {
        text_append(text, "%s\n      ", i ? "," : "");
        if (colors)
            append_color(&colors[i], text);
        else
            append_opacity(opacities[i], text);
    }
    text_append(text, "%s]", count ? "\n    " : "");
}

void transfer_to_json(const vxm_transfer *transfer, text_builder *text) {
    text_append(text,
                "{\n    \"relative\": %s,\n    \"robust\": %s,\n    \"color-space\": \"%s\",\n    "
                "\"unit\": ",
                transfer->in_data_units ? "false" : "true", transfer->robust ? "true" : "false",
                COLOR_SPACE_NAMES[transfer->color_space]);
    text_append_number(text, transfer->opacity_unit);
    append_list("colors", transfer->colors, NULL, transfer->color_count, text);
    append_list("opacities", NULL, transfer->opacities, transfer->opacity_count, text);
    append_list("gradients", NULL, transfer->gradients, transfer->gradient_count, text);
    text_append(text, "\n  }");
}

/* Four numbers, or a short form of two items. */
static bool read_point(const json_object *item, bool is_color, double n[4]) {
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

static vxm_status read_list(const char *key, const json_object *list, vxm_transfer *transfer,
                            vxm_report *report) {
    const bool colors = strcmp(key, "colors") == 0;
    for (size_t i = 0; i < json_length(list); i++) {
        double n[4];
        if (!read_point(json_item(list, i), colors, n))
            return FAIL(report, VXM_ERROR_FORMAT, "point %zu of \"%s\" must be %s", i + 1, key,
                        colors ? "[x, \"#rrggbb\"] or [x, red, green, blue]"
                               : "[x, opacity] or [x, opacity, midpoint, sharpness]");
        const vxm_opacity_point point = {n[0], n[1], n[2], n[3]};
        if (colors)
            TRY(transfer_add_color(transfer, (vxm_color_point){n[0], {n[1], n[2], n[3]}}, report));
        else if (strcmp(key, "opacities") == 0)
            TRY(transfer_add_opacity(transfer, point, report));
        else
            TRY(transfer_add_gradient(transfer, point, report));
    }
    return VXM_OK;
}

static vxm_status read_member(const char *key, json_object *value, vxm_transfer *transfer,
                              vxm_report *report) {
    const json_type type = json_object_get_type(value);
    if (type == json_type_array && (strcmp(key, "colors") == 0 || strcmp(key, "opacities") == 0 ||
                                    strcmp(key, "gradients") == 0))
        return read_list(key, value, transfer, report);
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
