/* From a fetched value to its colour and opacity. */
#pragma once

#include "lanes/lanes.h"

MARCH_INLINE real place_of(const march_table *table, real value) {
    return value * table->scale + table->bias;
}

/* Places past an end take that end's entry. */
MARCH_INLINE rgba look_up(const march_table *table, real place) {
    real fraction;
    rgba pair[2];
    load_entries(table->entries, split(saturated(place) * (float)table->intervals, &fraction),
                 pair);
    const rgba color = {
        blend(pair[0].red, pair[1].red, fraction), blend(pair[0].green, pair[1].green, fraction),
        blend(pair[0].blue, pair[1].blue, fraction), blend(pair[0].alpha, pair[1].alpha, fraction)};
    return color;
}

/* The opacity of `share` of a step whose whole has `alpha`. */
MARCH_INLINE real alpha_of_part(real alpha, real share) {
    return 1.0f - power(greater(1.0f - alpha, spread(1e-30f)), share);
}
