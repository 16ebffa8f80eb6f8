/* 3D Slicer's volume properties. */
#include <string.h>

#include "base/numbers.h"
#include "base/words.h"
#include "transfer/transfer.h"

static vxm_status finish(vxm_transfer *transfer, vxm_report *report) {
    if (transfer->color_count == 0 || transfer->opacity_count == 0)
        return FAIL(report, VXM_ERROR_FORMAT, "it has no %s points; save it again from Slicer",
                    transfer->color_count ? "opacity" : "colour");
    transfer->in_data_units = true;
    TRY(transfer_check(transfer, report));
    /* Most files hold a gradient opacity of 1 throughout, which would only cost time. */
    for (int i = 0; i < transfer->gradient_count; i++)
        if (transfer->gradients[i].opacity != 1)
            return VXM_OK;
    transfer->gradient_count = 0;
    memset(transfer->gradients, 0, sizeof transfer->gradients);
    return VXM_OK;
}

/* ---- .vp: six lines of one number, then three lists ---- */

enum { MAX_NUMBERS = 1 + 4 * VXM_MAX_COLOR_POINTS };

typedef struct {
    const char *rest;
    int line;
    int count; /* of the numbers on it */
    double numbers[MAX_NUMBERS];
} line_reader;

/* Blanks part the numbers, so a comma can only be a decimal one. */
static bool read_number(const char **cursor, double *number) {
    char word[64] = "";
    const size_t length = strcspn(*cursor, " \t\r\n");
    strncat(word, *cursor, min_size(length, sizeof word - 1));
    *cursor += length;
    return parse_numbers(word, 1, number) && isfinite(*number);
}

/* Skips blank lines and comments. */
static vxm_status read_line(line_reader *in, const char *what, vxm_report *report) {
    for (in->count = 0; in->count == 0;) {
        if (*in->rest == '\0')
            return FAIL(report, VXM_ERROR_FORMAT,
                        "it ends before the %s; a Slicer .vp file has nine lines", what);
        in->line++;
        for (; !strchr("#\r\n", *(in->rest += strspn(in->rest, " \t"))); in->count++)
            if (in->count == MAX_NUMBERS || !read_number(&in->rest, &in->numbers[in->count]))
                return FAIL(report, VXM_ERROR_FORMAT, "line %d, the %s, %s; correct it", in->line,
                            what,
                            in->count == MAX_NUMBERS ? "has too many points"
                                                     : "holds something that is not a number");
        in->rest += strcspn(in->rest, "\r\n");
        in->rest += *in->rest == '\r';
        in->rest += *in->rest == '\n';
    }
    return VXM_OK;
}

static vxm_status read_list(line_reader *in, const char *what, point_list list,
                            vxm_transfer *transfer, vxm_report *report) {
    const int per_point = list == COLOR_POINTS ? 4 : 2;
    TRY(read_line(in, what, report));
    if (in->numbers[0] != in->count - 1 || (in->count - 1) % per_point != 0)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "line %d, the %s, announces %g numbers and has %d; give their count, then %d "
                    "for each point",
                    in->line, what, in->numbers[0], in->count - 1, per_point);
    for (const double *n = in->numbers + 1; n < in->numbers + in->count; n += per_point)
        TRY(transfer_add(transfer, list, per_point == 4 ? n : (point_row){n[0], n[1], 0.5, 0},
                         report));
    return VXM_OK;
}

vxm_status slicer_read_vp(const char *text, vxm_scene *scene, vxm_report *report) {
    line_reader in = {.rest = text};
    double interpolation, shade;
    const char *const names[] = {"interpolation", "shading",        "diffuse light",
                                 "ambient light", "specular light", "specular power"};
    double *const numbers[] = {&interpolation,  &shade,           &scene->diffuse,
                               &scene->ambient, &scene->specular, &scene->specular_power};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        TRY(read_line(&in, names[i], report));
        if (in.count != 1)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "line %d should be one number, the %s; is it a Slicer .vp file?", in.line,
                        names[i]);
        *numbers[i] = in.numbers[0];
    }
    if (interpolation != 0 && interpolation != 1 && interpolation != 2)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the interpolation is %g; give 0 for nearest, 1 for linear or 2 for cubic",
                    interpolation);
    scene->filter = (vxm_filter)interpolation;
    scene->shade = shade != 0 ? VXM_SHADE_PHONG : VXM_SHADE_NONE;

    vxm_transfer *transfer = &scene->transfer;
    transfer->opacity_unit = 1;
    TRY(read_list(&in, "scalar opacity", OPACITY_POINTS, transfer, report));
    TRY(read_list(&in, "gradient opacity", GRADIENT_POINTS, transfer, report));
    TRY(read_list(&in, "colours", COLOR_POINTS, transfer, report));
    return finish(transfer, report);
}

/* ---- .vp.json ---- */

/* Our colour points have no midpoint or sharpness, so such a curve becomes straight pieces. */
static vxm_status add_curve_to(const point_row to, const point_row curve, vxm_transfer *transfer,
                               vxm_report *report) {
    enum { PIECES = 16 };
    const vxm_color_point from = transfer->colors[transfer->color_count - 1];
    const double midpoint = curve[2], sharpness = curve[3];
    for (int i = 1; i < PIECES; i++) {
        const double half = 2.0 * i / PIECES;
        const double fraction = half < 1 ? half * midpoint : lerp(midpoint, 1, half - 1);
        point_row point = {clamp(lerp(from.x, to[0], fraction), from.x, to[0])};
        color_blend(transfer->color_space, from.rgb, to + 1,
                    transfer_ease(fraction, midpoint, sharpness), point + 1);
        TRY(transfer_add(transfer, COLOR_POINTS, point, report));
    }
    return VXM_OK;
}

static vxm_status read_points(const json_object *component, const char *key, point_list list,
                              vxm_transfer *transfer, vxm_report *report) {
    const json_object *function = json_member(component, key, json_type_object);
    const json_object *points = json_member(function, "points", json_type_array);
    const bool colors = list == COLOR_POINTS;
    if (colors)
        TRY(color_space_find(json_text(function, "colorSpace", "RGB"), &transfer->color_space,
                             report));
    point_row curve = {[2] = 0.5}; /* from the point before */
    for (size_t i = 0; i < json_length(points); i++) {
        const json_object *item = json_item(points, i);
        const json_object *rgb = json_member(item, "color", json_type_array);
        const point_row opacity = {json_number_at(item, "x", NAN), json_number_at(item, "y", NAN),
                                   json_number_at(item, "midpoint", 0.5),
                                   json_number_at(item, "sharpness", 0)};
        const point_row color = {opacity[0], json_number(json_item(rgb, 0)),
                                 json_number(json_item(rgb, 1)), json_number(json_item(rgb, 2))};
        if (isnan(opacity[0] + (colors ? color[1] + color[2] + color[3] : opacity[1])))
            return FAIL(report, VXM_ERROR_FORMAT, "point %zu of %s needs the %s", i + 1, key,
                        colors ? "number x and a color of three numbers" : "numbers x and y");
        if (colors && !is_straight(curve))
            TRY(add_curve_to(color, curve, transfer, report));
        TRY(transfer_add(transfer, list, colors ? color : opacity, report));
        memcpy(curve, opacity, sizeof curve);
    }
    return VXM_OK;
}

static vxm_status read_lighting(const json_object *property, const json_object *component,
                                vxm_scene *scene, vxm_report *report) {
    const char *filter = json_text(property, "interpolationType", NULL);
    if (filter && !word_is_among(filter, "nearest|linear|cubic"))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the interpolationType is '%.60s'; give nearest, linear or cubic", filter);
    if (filter)
        scene->filter = word_is_among(filter, "nearest")  ? VXM_FILTER_NEAREST
                        : word_is_among(filter, "linear") ? VXM_FILTER_LINEAR
                                                          : VXM_FILTER_CUBIC;
    if (json_object_object_get_ex(component, "shade", NULL))
        scene->shade = json_is_on(component, "shade") ? VXM_SHADE_PHONG : VXM_SHADE_NONE;
    const json_object *lighting = json_member(component, "lighting", json_type_object);
    scene->ambient = json_number_at(lighting, "ambient", scene->ambient);
    scene->diffuse = json_number_at(lighting, "diffuse", scene->diffuse);
    scene->specular = json_number_at(lighting, "specular", scene->specular);
    scene->specular_power = json_number_at(lighting, "specularPower", scene->specular_power);
    return VXM_OK;
}

vxm_status slicer_read_json(const json_object *root, vxm_scene *scene, vxm_report *report) {
    const json_object *properties = json_member(root, "volumeProperties", json_type_array);
    const json_object *property = json_item(properties, 0);
    const json_object *components = json_member(property, "components", json_type_array);
    const json_object *component = json_item(components, 0);
    if (!component)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "volumeProperties holds no components; save it again from Slicer");
    if (json_length(properties) > 1 || json_length(components) > 1)
        report_note(report, "took the first component of Slicer's first volume property");
    TRY(read_lighting(property, component, scene, report));

    vxm_transfer *transfer = &scene->transfer;
    transfer->opacity_unit = json_number_at(component, "scalarOpacityUnitDistance", 1);
    TRY(read_points(component, "rgbTransferFunction", COLOR_POINTS, transfer, report));
    TRY(read_points(component, "scalarOpacity", OPACITY_POINTS, transfer, report));
    if (!json_is_on(component, "disableGradientOpacity"))
        TRY(read_points(component, "gradientOpacity", GRADIENT_POINTS, transfer, report));
    return finish(transfer, report);
}
