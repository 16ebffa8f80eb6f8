/* Chooses the values that a transfer function is stretched over. */
#include <float.h>

#include "base/report.h"
#include "scene/auto_look.h"
#include "scene/histogram.h"

/* The least and the greatest surveyed value from `low` to `high`. */
static void extremes_within(const volume_survey *survey, double low, double high, double found[2]) {
    found[0] = INFINITY;
    found[1] = -INFINITY;
    for (size_t i = 0; i < survey->count; i++) {
        const double value = survey->values[i];
        if (value >= low && value <= high) {
            found[0] = value < found[0] ? value : found[0];
            found[1] = value > found[1] ? value : found[1];
        }
    }
}

static bool is_in_a_corner(const volume_survey *survey, double value) {
    for (int corner = 0; corner < 8; corner++) {
        size_t index = 0;
        for (int axis = 2; axis >= 0; axis--)
            index = index * (size_t)survey->counts[axis] +
                    (size_t)((corner >> axis & 1) * (survey->counts[axis] - 1));
        if (survey->values[index] == value)
            return true;
    }
    return false;
}

static int count_filled_bins(const volume_survey *survey, const double range[2]) {
    histogram values;
    histogram_count(survey, scale_over(range, false), &values);
    int filled = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        filled += values.fractions[bin] > 0;
    return filled;
}

/* Padding is one value that an empty gap parts from all the rest: what lies outside a scanner's
 * field of view, or a simulation's mark for "no data". A plain background under a few labels is
 * not, and neither is a saturated object within the box. */
static bool is_padding(const volume_survey *survey, double value, const double rest[2]) {
    if (!(rest[0] < rest[1]))
        return false;
    const double gap = fmax(rest[0] - value, value - rest[1]) / (rest[1] - rest[0]);
    if (gap < (value > rest[1] ? 1 : 0.15) || !(gap > 1000 || is_in_a_corner(survey, value)))
        return false;
    return value < 0 || count_filled_bins(survey, rest) > 16;
}

/* Returns the padding's value, or NaN if that end of the values has none. */
static double remove_padding(volume_survey *survey, const double all[2], int end) {
    double rest[2];
    extremes_within(survey, end ? all[0] : nextafter(all[0], INFINITY),
                    end ? nextafter(all[1], -INFINITY) : all[1], rest);
    if (!is_padding(survey, all[end], rest))
        return NAN;
    for (size_t i = 0; i < survey->count; i++)
        survey->values[i] = survey->values[i] == all[end] ? NAN : survey->values[i];
    return all[end];
}

/* CT has a peak for air at -1000 and one for water and soft tissue near 0, and little between. */
static bool is_hounsfield(const volume_survey *survey) {
    const double air = survey_share(survey, -1100, -800), tissue = survey_share(survey, -150, 150);
    const double between = survey_share(survey, -600, -300),
                 below = survey_share(survey, -1700, -1400);
    return fmin(air, tissue) > fmax(0.002, 2 * between) && below < 0.05 * air;
}

data_traits find_traits(volume_survey *survey) {
    double all[2];
    extremes_within(survey, -DBL_MAX, DBL_MAX, all);
    const bool hounsfield = all[0] < -800 && is_hounsfield(survey);
    const double high_padding = remove_padding(survey, all, 1);
    all[1] = isnan(high_padding) ? all[1] : nextafter(high_padding, -INFINITY);
    remove_padding(survey, all, 0);
    return (data_traits){hounsfield, high_padding, false};
}

/* Narrows `range` where a few far values, such as a hot voxel, would squeeze all the others. */
static void trim_outliers(const volume_survey *survey, double range[2]) {
    const double outlier_fraction = 1e-4;
    for (int round = 0; round < 8 && range[0] < range[1]; round++) {
        histogram values;
        histogram_count(survey, scale_over(range, false), &values);
        const double low = histogram_quantile(&values, 0, outlier_fraction);
        const double high =
            histogram_quantile(&values, 0, 1 - outlier_fraction) + 1.0 / HISTOGRAM_BINS;
        if (high - low > 0.5)
            return;
        double bulk[2];
        extremes_within(survey, lerp(range[0], range[1], low), lerp(range[0], range[1], high),
                        bulk);
        if (!(bulk[0] < bulk[1]))
            return; /* the few are all there is to see */
        range[0] = bulk[0];
        range[1] = bulk[1];
    }
}

/* From where the values above 0 begin in earnest, as rounding errors can be any number of decades
 * down. */
static double lowest_for_log(const volume_survey *survey, double highest) {
    double positive[2];
    extremes_within(survey, DBL_MIN, highest, positive);
    if (!(positive[0] < highest))
        return highest / 10;
    const value_scale scale = scale_over((double[]){positive[0], highest}, true);
    histogram values;
    histogram_count(survey, scale, &values);
    values.fractions[0] = fmax(0, values.fractions[0] - survey_share(survey, -INFINITY, 0));
    const double coord = histogram_quantile(&values, 0, 0.001);
    return coord < 0.25 ? positive[0] : scale_value(scale, coord);
}

/* Such as velocity: most values are near 0, and they reach about as far below it as above. */
static bool is_signed_field(const volume_survey *survey, const double range[2]) {
    if (!(range[0] < 0 && -range[0] > 0.6 * range[1]))
        return false;
    const value_scale scale = scale_over(range, false);
    histogram values;
    histogram_count(survey, scale, &values);
    return fabs(histogram_mode(&values, 1) - scale_coord(scale, 0)) < 0.05;
}

static void fit_bulk(scene_layer *layer, const volume_survey *survey, data_traits traits) {
    double *range = layer->range, kept[2], span[2];
    extremes_within(survey, -DBL_MAX, DBL_MAX, kept);
    if (kept[0] < kept[1] && survey_share(survey, -INFINITY, INFINITY) < 1) {
        range[0] = kept[0];
        range[1] = kept[1];
    }
    if (layer->log_scale)
        return;
    trim_outliers(survey, range);
    const vxm_transfer *transfer = &layer->transfer;
    vxm_transfer_span(transfer, span);
    if (transfer->opacity_count == 0 && traits.hounsfield) {
        range[0] = -1024;
        range[1] = 2048;
    } else if (transfer->opacity_count ? span[0] == -span[1] : is_signed_field(survey, range)) {
        range[1] = fmax(fabs(range[0]), fabs(range[1]));
        range[0] = -range[1];
    }
}

/* A dye's window is the file's, or runs from the background to where all but its brightest specks
 * are. */
static void fit_signal(scene_layer *layer, const volume_survey *survey) {
    double *range = layer->range;
    const double *window = layer->volume->channel.window;
    histogram values;
    histogram_count(survey, layer_scale(layer), &values);
    const double onset = histogram_background_end(&values), span = range[1] - range[0];
    const double top = histogram_quantile(&values, histogram_split(&values, onset, 1), 0.8);
    const double low = range[0] + span * histogram_mode(&values, onset);
    const double high = range[0] + span * fmax(top, onset + 1.0 / HISTOGRAM_BINS);
    /* A window far wider than the data is only the type's own range, and would show nothing. */
    const bool has_window = window[0] < high && window[1] > low && window[1] - window[0] < 4 * span;
    range[0] = has_window ? window[0] : low;
    range[1] = has_window ? window[1] : high;
}

vxm_status auto_range(scene_layer *layer, layer_role role, const volume_survey *survey,
                      data_traits traits, vxm_report *report) {
    const vxm_transfer *transfer = &layer->transfer;
    double *range = layer->range;
    vxm_transfer_span(transfer, range);
    if (transfer->in_data_units && !(layer->log_scale && range[0] <= 0))
        return VXM_OK;
    range[0] = role == ROLE_COLOR ? 0 : layer->volume->info.min;
    range[1] = layer->volume->info.max;
    if (role != ROLE_COLOR && (transfer->opacity_count == 0 || transfer->robust))
        fit_bulk(layer, survey, traits);
    if (role == ROLE_CHANNEL && transfer->opacity_count == 0 && !layer->log_scale &&
        range[0] < range[1])
        fit_signal(layer, survey);
    if (layer->log_scale && range[1] <= 0)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "`log-scale` needs values above 0, and the volume has none; leave it out");
    if (layer->log_scale)
        range[0] = lowest_for_log(survey, range[1]);
    if (range[0] == range[1]) /* a constant volume is put at the top, where it shows */
        range[0] -= fmax(1, fabs(range[0]));
    return VXM_OK;
}
