#include "scene/auto_transfer.h"

#include "base/numbers.h"
#include "base/report.h"
#include "scene/histogram.h"
#include "scene/transfer.h"
#include "volume/volume.h"

/* Places in the range, from 0 to 1, that the automatic function is built around. */
typedef struct {
    double onset; /* where the background ends */
    double dense; /* where the faint part of the rest gives way to the solid part */
    double top;   /* where nearly all of it has been passed */
} landmarks;

/* A coarse grid keeps the renderer's lookup table small, and the points short as text. */
static double on_grid(double place) {
    return round(place * 64) / 64;
}

static landmarks find_landmarks(const histogram *values) {
    const double background = histogram_background_end(values);
    const double dense = histogram_split(values, background, 1);
    const double onset =
        fmax(background, fmin(dense / 4, histogram_quantile(values, background, 0.2)));
    landmarks found = {.onset = fmin(ceil(onset * 64) / 64, 0.875)};
    found.dense = clamp(on_grid(dense), found.onset + 1.0 / 32, 0.9375);
    found.top = clamp(on_grid(histogram_quantile(values, dense, 0.9)), found.dense + 1.0 / 16, 1);
    return found;
}

typedef struct {
    double place;
    uint32_t rgb;
} color_stop;

static void add_colors(vxm_transfer *transfer, const color_stop *stops, size_t count,
                       const double span[2]) {
    transfer->color_space = VXM_COLOR_RGB;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && stops[i].place <= stops[i - 1].place)
            continue;
        const uint32_t rgb = stops[i].rgb;
        const vxm_color_point point = {
            mix(span[0], span[1], stops[i].place),
            {(rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0}};
        transfer_add_color(transfer, point, NULL);
    }
}

static void choose_colors(vxm_scene *scene, landmarks at, const double span[2]) {
    const color_stop solid[] = {
        {0, 0x1c6fa8},
        {at.onset, 0x1c6fa8},
        {on_grid(mix(at.onset, at.dense, 0.45)), 0x3fd0c9},
        {on_grid(mix(at.onset, at.dense, 0.8)), 0xe8663a},
        {on_grid(mix(at.dense, at.top, 0.3)), 0xffb45e},
        {at.top, 0xfff3dc},
        {1, 0xffffff},
    };
    static const color_stop projected[] = {
        {0, 0x000000}, {0.25, 0x1d3f7a}, {0.5, 0xc8553d}, {0.75, 0xffb45e}, {1, 0xffffff}};
    if (!is_projection(scene->mode))
        add_colors(&scene->transfer, solid, COUNT_OF(solid), span);
    else
        add_colors(&scene->transfer, projected, COUNT_OF(projected), span);
}

/* The opacity, to three digits, that gives `depth` of optical depth over `path` units. */
static double opacity_for_depth(double depth, double path) {
    const double opacity = clamp(1 - exp(-depth / path), 1e-6, 0.5);
    const double scale = pow(10, 2 - floor(log10(opacity)));
    return round(opacity * scale) / scale;
}

/* The faint part becomes a veil that the solid part shows through, however much of it there is. */
static void choose_opacities(vxm_transfer *transfer, const vxm_volume *volume,
                             const histogram *values, landmarks at, const double span[2]) {
    const double width = volume->radius / volume->unit;
    const double faint_share = histogram_share(values, at.onset, at.dense);
    const double all_share = histogram_share(values, at.onset, 1);
    const double faint_path = fmax(1, width * faint_share / pow(fmax(all_share, 1e-6), 2.0 / 3));
    const double veil = fmin(0.12, opacity_for_depth(1.2, faint_path));
    const double points[][2] = {
        {0, 0},
        {at.onset, 0},
        {on_grid(mix(at.onset, at.dense, 0.3)), veil},
        {on_grid(mix(at.onset, at.dense, 0.75)), veil},
        {on_grid(mix(at.dense, at.top, 0.3)), 0.7},
        {1, 0.9},
    };
    for (size_t i = 0; i < COUNT_OF(points); i++)
        if (i == 0 || points[i][0] > points[i - 1][0])
            transfer_add_opacity(
                transfer, straight_opacity(mix(span[0], span[1], points[i][0]), points[i][1]),
                NULL);
}

static vxm_status choose_range(vxm_scene *scene, const vxm_volume *volume,
                               const volume_survey *survey, vxm_report *report) {
    const vxm_transfer *transfer = &scene->transfer;
    double *range = scene->range, span[2];
    vxm_transfer_span(transfer, span);
    if (transfer->in_data_units && !(scene->log_scale && span[0] <= 0)) {
        vxm_transfer_span(transfer, range);
        return VXM_OK;
    }
    range[0] = volume->info.min;
    range[1] = volume->info.max;
    if (scene->log_scale && range[1] <= 0)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "--log-scale needs values above 0, and the volume has none; leave it out");
    if (scene->log_scale && range[0] <= 0)
        range[0] = range[1] / 1000;
    if (!scene->log_scale && (transfer->opacity_count == 0 || transfer->robust))
        histogram_trim_outliers(survey, range);
    if (range[0] == range[1]) /* a constant volume is put at the top, where it shows */
        range[0] -= scene->log_scale ? range[0] / 2 : fmax(1, fabs(range[0]));
    return VXM_OK;
}

bool auto_transfer_needs_survey(const vxm_scene *scene) {
    const vxm_transfer *transfer = &scene->transfer;
    return transfer->color_count == 0 || transfer->opacity_count == 0 ||
           (isnan(scene->range[0]) && (transfer->robust || scene->log_scale));
}

vxm_status auto_transfer_complete(vxm_scene *scene, const vxm_volume *volume,
                                  const volume_survey *survey, vxm_report *report) {
    vxm_transfer *transfer = &scene->transfer;
    if (transfer->color_count + transfer->opacity_count == 0)
        transfer->in_data_units = false;
    if (isnan(scene->range[0]))
        TRY(choose_range(scene, volume, survey, report));
    if (transfer->color_count > 0 && transfer->opacity_count > 0)
        return VXM_OK;
    double span[2];
    vxm_transfer_span(transfer, span);
    histogram values;
    histogram_count(survey, scale_of(scene), &values);
    const landmarks at = find_landmarks(&values);
    if (transfer->color_count == 0)
        choose_colors(scene, at, span);
    if (transfer->opacity_count == 0)
        choose_opacities(transfer, volume, &values, at, span);
    return VXM_OK;
}

double auto_iso(const vxm_scene *scene, const volume_survey *survey) {
    histogram values;
    histogram_count(survey, scale_of(scene), &values);
    return scale_value(scale_of(scene), find_landmarks(&values).dense);
}
