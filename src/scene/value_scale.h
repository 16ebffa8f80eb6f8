/* Between the data's values and places from 0 to 1 in a range, evenly or by their logarithms. */
#pragma once

#include "base/numbers.h"
#include "voxmarch.h"

typedef struct {
    double low, high; /* logarithms, on a log scale */
    bool logarithmic;
} value_scale;

static inline value_scale scale_over(const double range[2], bool logarithmic) {
    return logarithmic ? (value_scale){log(range[0]), log(range[1]), true}
                       : (value_scale){range[0], range[1], false};
}

/* The scene's range must be resolved. */
static inline value_scale scale_of(const vxm_scene *scene) {
    return scale_over(scene->range, scene->log_scale);
}

/* What has no logarithm is infinitely far below the range. NaN stays NaN. */
static inline double scale_place(value_scale scale, double value) {
    if (scale.logarithmic)
        value = value <= 0 ? -INFINITY : log(value);
    return (value - scale.low) / (scale.high - scale.low);
}

static inline double scale_value(value_scale scale, double place) {
    const double value = mix(scale.low, scale.high, place);
    return scale.logarithmic ? exp(value) : value;
}
