#include "session/histogram.h"

#include "base/numbers.h"
#include "base/report.h"

enum { MAGNIFIED_BINS = 64 };

static vxm_status add_tier(const vxm_volume *volume, double from, double to, int bins,
                           tiered_histogram *self, vxm_report *report) {
    uint64_t counts[TIER_BINS];
    histogram_tier *tier = &self->tiers[self->tier_count];
    *tier = (histogram_tier){{from, to}, bins, {0}};
    TRY(vxm_volume_histogram(volume, tier->range, bins, counts, report));
    for (int bin = 0; bin < bins; bin++)
        tier->below[bin + 1] = tier->below[bin] + (double)counts[bin];
    self->tier_count++;
    return VXM_OK;
}

/* The few neighbouring bins that hold most of the voxels, if there are such. */
static bool find_crowd(const histogram_tier *tier, double crowd[2]) {
    int first = 0;
    double most = 0;
    for (int bin = 0; bin + MAGNIFIED_BINS <= tier->bins; bin++) {
        const double count = tier->below[bin + MAGNIFIED_BINS] - tier->below[bin];
        first = count > most ? bin : first;
        most = fmax(most, count);
    }
    const double width = (tier->range[1] - tier->range[0]) / tier->bins;
    crowd[0] = tier->range[0] + first * width;
    crowd[1] = crowd[0] + MAGNIFIED_BINS * width;
    return most > tier->below[tier->bins] / 2 && crowd[0] < crowd[1];
}

vxm_status histogram_take(const vxm_volume *volume, tiered_histogram *counted, vxm_report *report) {
    const vxm_volume_info *info = vxm_volume_describe(volume);
    const bool whole_numbers = info->type != VXM_FLOAT32 && info->type != VXM_FLOAT64 &&
                               info->min == floor(info->min) && info->max == floor(info->max);
    double range[2] = {info->min, info->max};
    counted->tier_count = 0;
    for (bool more = range[0] < range[1]; more && counted->tier_count < MAX_TIERS;) {
        /* A bin for each value leaves no empty ones between them, and nothing to magnify. */
        const double values = ceil(range[1]) - floor(range[0]) + 1;
        if (whole_numbers && values <= TIER_BINS)
            return add_tier(volume, floor(range[0]) - 0.5, ceil(range[1]) + 0.5, (int)values,
                            counted, report);
        TRY(add_tier(volume, range[0], range[1], TIER_BINS, counted, report));
        more = find_crowd(&counted->tiers[counted->tier_count - 1], range);
    }
    return VXM_OK;
}

static double count_below(const histogram_tier *tier, double value) {
    const double share = (value - tier->range[0]) / (tier->range[1] - tier->range[0]);
    const double position = clamp(share, 0, 1) * tier->bins;
    const int bin = (int)fmin(position, tier->bins - 1);
    return tier->below[bin] + (position - bin) * (tier->below[bin + 1] - tier->below[bin]);
}

double histogram_between(const tiered_histogram *self, double from, double to) {
    if (self->tier_count == 0)
        return 0;
    const histogram_tier *tier = &self->tiers[self->tier_count - 1];
    while (tier > self->tiers && (fmax(from, self->tiers->range[0]) < tier->range[0] ||
                                  fmin(to, self->tiers->range[1]) > tier->range[1]))
        tier--;
    return count_below(tier, to) - count_below(tier, from);
}
