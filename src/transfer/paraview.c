#include "transfer/paraview.h"

#include <strings.h>

#include "base/numbers.h"
#include "base/report.h"
#include "transfer/color_space.h"
#include "transfer/transfer.h"

static vxm_status read_color_space(const json_object *preset, vxm_transfer *transfer,
                                   vxm_report *report) {
    TRY(color_space_find(json_text(preset, "ColorSpace", "RGB"), &transfer->color_space, report));
    if (transfer->color_space == VXM_COLOR_HSV && json_is_on(preset, "HSVWrap"))
        transfer->color_space = VXM_COLOR_HSV_WRAP;
    return VXM_OK;
}

/* Both lists are flat, with four numbers a point. */
static vxm_status read_list(const json_object *preset, bool colors, vxm_transfer *transfer,
                            vxm_report *report) {
    const char *key = colors ? "RGBPoints" : "Points";
    json_object *list = NULL;
    if (!json_object_object_get_ex(preset, key, &list))
        return VXM_OK;
    if (!json_object_is_type(list, json_type_array) || json_object_array_length(list) % 4 != 0)
        return FAIL(report, VXM_ERROR_FORMAT, "%s must be a list of four numbers a point: %s", key,
                    colors ? "x, red, green, blue" : "x, opacity, midpoint, sharpness");
    for (size_t first = 0; first < json_object_array_length(list); first += 4) {
        double n[4];
        for (size_t i = 0; i < 4; i++) {
            n[i] = json_number(json_object_array_get_idx(list, first + i));
            if (isnan(n[i]))
                return FAIL(report, VXM_ERROR_FORMAT, "item %zu of %s is not a number; correct it",
                            first + i + 1, key);
            if (i > 0 && n[i] > -0.01 && n[i] < 1.01) /* exports overshoot by rounding */
                n[i] = fmin(fmax(n[i], 0), 1);
        }
        TRY(colors
                ? transfer_add_color(transfer, (vxm_color_point){n[0], {n[1], n[2], n[3]}}, report)
                : transfer_add_opacity(transfer, (vxm_opacity_point){n[0], n[1], n[2], n[3]},
                                       report));
    }
    return VXM_OK;
}

/* ParaView stretches each list over the range by itself, and measures a preset that was saved on a
 * log scale by its logarithms. So do that, and give the opacities the colours' span. */
static void align_lists(bool logarithmic, vxm_transfer *transfer) {
    vxm_color_point *colors = transfer->colors;
    vxm_opacity_point *opacities = transfer->opacities;
    for (int i = transfer->color_count - 1; logarithmic && i >= 0 && colors[0].x > 0; i--)
        colors[i].x = log10(colors[i].x);
    for (int i = transfer->opacity_count - 1; logarithmic && i >= 0 && opacities[0].x > 0; i--)
        opacities[i].x = log10(opacities[i].x);
    if (transfer->opacity_count == 0)
        return;
    const double from[2] = {opacities[0].x, opacities[transfer->opacity_count - 1].x};
    const double to[2] = {colors[0].x, colors[transfer->color_count - 1].x};
    for (int i = 0; to[0] == to[1] && i < transfer->color_count; i++)
        colors[i].x = from[0];
    if (to[0] == to[1] || (from[0] == to[0] && from[1] == to[1]))
        return;
    for (int i = 0; i < transfer->opacity_count; i++) {
        const double fraction = (opacities[i].x - from[0]) / (from[1] - from[0]);
        opacities[i].x = clamp(mix(to[0], to[1], fraction), to[0], to[1]);
    }
}

static vxm_status read_preset(const json_object *preset, vxm_transfer *transfer,
                              vxm_report *report) {
    TRY(read_color_space(preset, transfer, report));
    TRY(read_list(preset, true, transfer, report));
    TRY(read_list(preset, false, transfer, report));
    if (transfer->color_count == 0)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the preset has no RGBPoints; export a continuous colour map from ParaView");
    TRY(transfer_check(transfer, report));
    align_lists(json_is_on(preset, "UseLogScale"), transfer);
    return VXM_OK;
}

vxm_status paraview_read(const json_object *root, const char *path, const char *name,
                         vxm_transfer *transfer, vxm_report *report) {
    const bool is_list = json_object_is_type(root, json_type_array);
    const size_t count = is_list ? json_object_array_length(root) : 1;
    char names[600];
    text_builder others = text_begin(names, sizeof names);
    for (size_t i = 0; i < count; i++) {
        const json_object *preset = is_list ? json_object_array_get_idx(root, i) : root;
        const char *own_name = json_text(preset, "Name", "");
        if (!name && count > 1)
            report_note(report,
                        "%s: took '%.80s', the first of %zu presets; choose with `tf=FILE:NAME`",
                        path, own_name, count);
        if (!name || strcasecmp(name, own_name) == 0)
            return read_preset(preset, transfer, report);
        if (i <= 8)
            text_append(&others, "%s%.60s", i ? ", " : "", i < 8 ? own_name : "and more");
    }
    if (count == 0)
        return FAIL(report, VXM_ERROR_FORMAT, "it holds no preset; export one from ParaView");
    return FAIL(report, VXM_ERROR_FORMAT, "no preset is called '%.80s'; it has %s", name, names);
}
