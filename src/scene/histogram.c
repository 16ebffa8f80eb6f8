#include "scene/histogram.h"

#include "base/numbers.h"

static int bin_at(double place) {
    return (int)clamp(place * HISTOGRAM_BINS, 0, HISTOGRAM_BINS - 1);
}

static double place_of(int bin) {
    return (double)bin / HISTOGRAM_BINS;
}

void histogram_count(const volume_survey *survey, value_scale scale, histogram *counted) {
    size_t counts[HISTOGRAM_BINS] = {0};
    for (size_t i = 0; i < survey->count; i++)
        counts[bin_at(scale_place(scale, survey->values[i]))] += !isnan(survey->values[i]);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        counted->shares[bin] = (double)counts[bin] / (double)survey->count;
}

double histogram_share(const histogram *values, double from, double to) {
    double share = 0;
    for (int bin = bin_at(from); bin < HISTOGRAM_BINS && place_of(bin) < to; bin++)
        share += values->shares[bin];
    return share;
}

double histogram_quantile(const histogram *values, double from, double fraction) {
    double remaining = fraction * histogram_share(values, from, 1);
    int bin = bin_at(from);
    for (; bin < HISTOGRAM_BINS - 1 && remaining > values->shares[bin]; bin++)
        remaining -= values->shares[bin];
    return place_of(bin);
}

double histogram_split(const histogram *values, double from, double to) {
    const int first = bin_at(from), last = bin_at(to);
    double share = 0, moment = 0;
    for (int bin = first; bin <= last; bin++) {
        share += values->shares[bin];
        moment += values->shares[bin] * bin;
    }
    double low_share = 0, low_moment = 0, best = 0;
    int best_first = first, best_last = last;
    for (int bin = first; bin < last; bin++) {
        low_share += values->shares[bin];
        low_moment += values->shares[bin] * bin;
        const double gap = low_moment * share - moment * low_share;
        const double balance = low_share * (share - low_share);
        const double separation = balance > 1e-15 ? gap * gap / balance : 0;
        if (separation > best)
            best_first = bin;
        if (separation >= best && separation > 0)
            best_last = bin; /* over an empty stretch, the middle is taken */
        best = fmax(best, separation);
    }
    return place_of((best_first + best_last) / 2 + 1);
}

static int fullest_bin(const histogram *values, int first, int last) {
    int fullest = first;
    for (int bin = first; bin <= last; bin++)
        fullest = values->shares[bin] > values->shares[fullest] ? bin : fullest;
    return fullest;
}

double histogram_background_end(const histogram *values) {
    const int split = bin_at(histogram_split(values, 0, 1));
    int bin = fullest_bin(values, 0, split - 1) + 1;
    /* Follow the peak's flank for as long as it falls steeply. */
    const int window = 4;
    while (bin < split &&
           histogram_share(values, place_of(bin + window), place_of(bin + 2 * window)) <
               0.7 * histogram_share(values, place_of(bin), place_of(bin + window)))
        bin++;
    return place_of(bin);
}

/* The least and the greatest surveyed value within `limits`. */
static void extremes_within(const volume_survey *survey, const double limits[2], double found[2]) {
    found[0] = INFINITY;
    found[1] = -INFINITY;
    for (size_t i = 0; i < survey->count; i++) {
        const double value = survey->values[i];
        if (value >= limits[0] && value <= limits[1]) {
            found[0] = value < found[0] ? value : found[0];
            found[1] = value > found[1] ? value : found[1];
        }
    }
}

void histogram_trim_outliers(const volume_survey *survey, double range[2]) {
    const double outlier_share = 1e-4;
    for (int round = 0; round < 8 && range[0] < range[1]; round++) {
        histogram values;
        histogram_count(survey, scale_over(range, false), &values);
        const double low = histogram_quantile(&values, 0, outlier_share);
        const double high = histogram_quantile(&values, 0, 1 - outlier_share) + place_of(1);
        if (high - low > 0.5)
            return;
        double bulk[2];
        extremes_within(
            survey, (double[2]){mix(range[0], range[1], low), mix(range[0], range[1], high)}, bulk);
        if (!(bulk[0] < bulk[1]))
            return; /* the few are all there is to see */
        range[0] = bulk[0];
        range[1] = bulk[1];
    }
}
