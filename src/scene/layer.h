/* A layer: a volume and its look. It knows nothing of the camera. */
#pragma once

#include "base/numbers.h"
#include "volume/volume.h"

/* The fields after the volume are those of vxm_scene. */
typedef struct {
    const vxm_volume *volume; /* borrowed */
    vxm_transfer transfer;
    double range[2];
    bool log_scale;
    double iso;
} scene_layer;

/* Normalises values: a range becomes the coordinates from 0 to 1, evenly or by their logarithms. */
typedef struct {
    double low, high; /* logarithms, on a log scale */
    bool logarithmic;
} value_scale;

static inline value_scale scale_over(const double range[2], bool logarithmic) {
    return logarithmic ? (value_scale){log(range[0]), log(range[1]), true}
                       : (value_scale){range[0], range[1], false};
}

/* The layer's range must be resolved. */
static inline value_scale layer_scale(const scene_layer *layer) {
    return scale_over(layer->range, layer->log_scale);
}

/* What has no logarithm is infinitely far below the range. NaN stays NaN. */
static inline double scale_coord(value_scale scale, double value) {
    if (scale.logarithmic)
        value = value <= 0 ? -INFINITY : log(value);
    return (value - scale.low) / (scale.high - scale.low);
}

static inline double scale_value(value_scale scale, double coord) {
    const double value = mix(scale.low, scale.high, coord);
    return scale.logarithmic ? exp(value) : value;
}
