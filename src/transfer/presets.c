/* Transfer functions by name: those that are built in, and those in files such as ParaView's. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/input.h"
#include "base/numbers.h"
#include "transfer/transfer.h"

/* ---- Built in, from assets/presets ---- */

extern const unsigned char preset_ct_bone[], preset_ct_soft_tissue[], preset_ct_skin[],
    preset_ct_vessels[], preset_ct_lung[], preset_mri[], preset_fluorescence[],
    preset_fluorescence_magenta[], preset_field[], preset_field_signed[], preset_field_shells[],
    preset_viridis[], preset_inferno[], preset_magma[], preset_plasma[], preset_cividis[],
    preset_turbo[], preset_cool_warm[], preset_gray[];

#define SMITH_AND_VAN_DER_WALT "by Nathaniel J. Smith and Stefan van der Walt"

static const struct {
    vxm_preset shown;
    const unsigned char *points;
} PRESETS[] = {
    {{"ct-bone", "CT in Hounsfield units: the skeleton"}, preset_ct_bone},
    {{"ct-soft-tissue", "CT: muscle and organs under the fat, with bone"}, preset_ct_soft_tissue},
    {{"ct-skin", "CT: the body's surface"}, preset_ct_skin},
    {{"ct-vessels", "CT with contrast: vessels in red, with bone"}, preset_ct_vessels},
    {{"ct-lung", "CT: the lungs and their vessels, without the chest"}, preset_ct_lung},
    {{"mri", "MRI: the surface of bright tissue"}, preset_mri},
    {{"fluorescence", "microscopy: a green glow"}, preset_fluorescence},
    {{"fluorescence-magenta", "microscopy: a magenta glow"}, preset_fluorescence_magenta},
    {{"field", "simulation: a haze that thickens into a bright core"}, preset_field},
    {{"field-signed", "simulation: blue below zero, orange above, clear between"},
     preset_field_signed},
    {{"field-shells", "simulation: four nested level surfaces"}, preset_field_shells},
    {{"viridis", "colour map by Eric Firing"}, preset_viridis},
    {{"inferno", "colour map " SMITH_AND_VAN_DER_WALT}, preset_inferno},
    {{"magma", "colour map " SMITH_AND_VAN_DER_WALT}, preset_magma},
    {{"plasma", "colour map " SMITH_AND_VAN_DER_WALT}, preset_plasma},
    {{"cividis", "colour map by Jamie R. Nuñez, Christopher R. Anderton and Ryan S. Renslow"},
     preset_cividis},
    {{"turbo", "colour map by Anton Mikhailov"}, preset_turbo},
    {{"cool-warm", "diverging colour map by Kenneth Moreland"}, preset_cool_warm},
    {{"gray", "colour map from black to white"}, preset_gray},
};

const vxm_preset *vxm_preset_at(size_t index) {
    return index < COUNT_OF(PRESETS) ? &PRESETS[index].shown : NULL;
}

/* A preset's inline text, or NULL if there is none of that name. */
static const char *preset_points(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++)
        if (strcasecmp(PRESETS[i].shown.name, name) == 0)
            return (const char *)PRESETS[i].points;
    return NULL;
}

/* ---- ParaView's JSON ---- */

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
        point_row n;
        for (size_t i = 0; i < 4; i++) {
            n[i] = json_number(json_object_array_get_idx(list, first + i));
            if (isnan(n[i]))
                return FAIL(report, VXM_ERROR_FORMAT, "item %zu of %s is not a number; correct it",
                            first + i + 1, key);
            if (i > 0 && n[i] > -0.01 && n[i] < 1.01) /* exports overshoot by rounding */
                n[i] = fmin(fmax(n[i], 0), 1);
        }
        TRY(transfer_add(transfer, colors ? COLOR_POINTS : OPACITY_POINTS, n, report));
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
        opacities[i].x = clamp(lerp(to[0], to[1], fraction), to[0], to[1]);
    }
}

static vxm_status read_preset(const json_object *preset, vxm_transfer *transfer,
                              vxm_report *report) {
    TRY(color_space_find(json_text(preset, "ColorSpace", "RGB"), &transfer->color_space, report));
    if (transfer->color_space == VXM_COLOR_HSV && json_is_on(preset, "HSVWrap"))
        transfer->color_space = VXM_COLOR_HSV_WRAP;
    TRY(read_list(preset, true, transfer, report));
    TRY(read_list(preset, false, transfer, report));
    if (transfer->color_count == 0)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the preset has no RGBPoints; export a continuous colour map from ParaView");
    TRY(transfer_check(transfer, report));
    align_lists(json_is_on(preset, "UseLogScale"), transfer);
    return VXM_OK;
}

/* Takes the preset called `name`, or the first if that is NULL. */
static vxm_status paraview_read(const json_object *root, const char *path, const char *name,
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

/* ---- Any file ---- */

static vxm_status reject_name(const char *name, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "only a ParaView file names its presets; leave out ':%.80s'", name);
}

static vxm_status read_json(const char *text, const char *path, const char *name, vxm_scene *scene,
                            vxm_report *report) {
    json_object *root;
    TRY(json_parse(text, &root, report));
    vxm_status status;
    if (!json_object_object_get_ex(root, "volumeProperties", NULL))
        status = paraview_read(root, path, name, &scene->transfer, report);
    else
        status = name ? reject_name(name, report) : slicer_read_json(root, scene, report);
    json_object_put(root);
    return status;
}

/* The content tells the kind of file, whatever its name. */
static vxm_status read_content(const char *text, const char *path, const char *name,
                               vxm_scene *scene, vxm_report *report) {
    const bool is_inline = transfer_is_inline(text);
    const char first = text[strspn(text, " \t\r\n")];
    if (!is_inline && !isdigit((unsigned char)first) && first != '#')
        return read_json(text, path, name, scene, report);
    if (name)
        return reject_name(name, report);
    return is_inline ? transfer_read(text, &scene->transfer, report)
                     : slicer_read_vp(text, scene, report);
}

/* FILE, or FILE:NAME. Either part may hold colons of its own. */
static vxm_status read_file(const char *text, const char *folder, vxm_scene *scene,
                            vxm_report *report) {
    char path[PATH_MAX];
    text_builder joined = text_begin(path, sizeof path);
    text_append(&joined, "%s", text[0] == '/' ? "" : folder);
    char *own_part = path + strlen(path);
    text_append(&joined, "%s", text);
    const char *name = NULL;
    for (char *colon; access(path, F_OK) != 0 && (colon = strrchr(own_part, ':'));) {
        *colon = '\0';
        name = text + (colon - own_part) + 1;
    }
    if (access(path, F_OK) != 0)
        return FAIL(report, VXM_ERROR_FILE,
                    "%.1024s: no such transfer function; give auto, a name from 'voxmarch "
                    "presets', a ParaView or Slicer file, or points such as "
                    "40:#aa3300:0,120:#ffeecc:0.8",
                    text);
    char *content;
    TRY(report_about(report, input_read_text(path, MAX_JSON_BYTES, &content, report), path));
    const vxm_status status = read_content(content, path, name, scene, report);
    free(content);
    return report_about(report, status == VXM_ERROR_ARGUMENT ? VXM_ERROR_FORMAT : status, path);
}

vxm_status transfer_parse(const char *text, const char *folder, vxm_scene *scene,
                          vxm_report *report) {
    scene->transfer = (vxm_transfer){0};
    const char *preset = preset_points(text);
    if (preset || transfer_is_inline(text))
        return report_about(report, transfer_read(preset ? preset : text, &scene->transfer, report),
                            "`tf`");
    return strcasecmp(text, "auto") == 0 ? VXM_OK : read_file(text, folder, scene, report);
}
