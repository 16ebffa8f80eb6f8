#include "scene/histogram.h"

#include <stdlib.h>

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

void histogram_fold(histogram *values) {
    const histogram whole = *values;
    const int middle = HISTOGRAM_BINS / 2;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        values->shares[bin] =
            (whole.shares[middle + bin / 2] + whole.shares[middle - 1 - bin / 2]) / 2;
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

double histogram_mode(const histogram *values, double to) {
    int fullest = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS && place_of(bin) < to; bin++)
        fullest = values->shares[bin] > values->shares[fullest] ? bin : fullest;
    return place_of(fullest);
}

double histogram_background_end(const histogram *values) {
    const int split = bin_at(histogram_split(values, 0, 1));
    int bin = bin_at(histogram_mode(values, place_of(split))) + 1;
    /* Follow the peak's flank for as long as it falls steeply. */
    const int window = 4;
    while (bin < split &&
           histogram_share(values, place_of(bin + window), place_of(bin + 2 * window)) <
               0.7 * histogram_share(values, place_of(bin), place_of(bin + window)))
        bin++;
    return place_of(bin);
}

/* Smoothed, so that values that come in coarse steps make no peaks. */
static double density_at(const histogram *values, int bin, int first, int last) {
    const int reach = 12;
    double sum = 0, weights = 0;
    for (int i = max_int(first, bin - reach); i <= min_int(last, bin + reach); i++) {
        const int weight = reach + 1 - abs(i - bin);
        sum += weight * values->shares[i];
        weights += weight;
    }
    return sum / weights;
}

double histogram_first_peak(const histogram *values, double from, double lowest) {
    const double rest = histogram_share(values, from, 1);
    /* The last bin gathers what is saturated, so it counts only if it holds most of the rest. */
    const int first = bin_at(from), last = HISTOGRAM_BINS - 2;
    double valley = INFINITY, height = 0;
    int peak = -1;
    for (int bin = first; bin <= last; bin++) {
        const double density = density_at(values, bin, first, last);
        if (peak >= 0 && density < 0.7 * height)
            break;
        valley = place_of(bin) < lowest / 2 ? density : fmin(valley, density);
        const double near = histogram_share(values, fmax(from, place_of(bin) - 0.1),
                                            fmin(place_of(bin) + 0.1, place_of(last + 1)));
        if (place_of(bin) >= lowest && density > fmax(2 * valley, height) && near > 0.1 * rest) {
            height = density;
            peak = bin;
        }
    }
    return peak >= 0 ? place_of(peak) : values->shares[last + 1] > rest / 2 ? 1 : NAN;
}
