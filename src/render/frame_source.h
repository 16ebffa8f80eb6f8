/* What a frame is made from. */
#pragma once

#include "render/table.h"

/* How a backend's fetches relate to the volume's levels: fetched = (level - lowest) * gain. */
typedef struct {
    double lowest, gain;
} fetch_scale;

typedef struct {
    const vxm_volume *volume;
    const vxm_scene *scene; /* resolved */
    const baked_table *table;
    fetch_scale fetch;
} frame_source;
