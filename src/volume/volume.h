/* A volume that is ready to render. */
#pragma once

#include "volume/stored.h"

struct vxm_volume {
    vxm_volume_info info;
    double world_to_index[16];
    double unit;   /* the smallest spacing */
    double radius; /* half the box's diagonal */

    /* The marcher filters levels: numbers of one of three types, which stand for values. */
    buffer levels;
    vxm_type level_type;     /* VXM_UINT8, VXM_UINT16 or VXM_FLOAT32 */
    double slope, intercept; /* value = slope * level + intercept */

    source_list sources;
};

/* Takes what it needs from `stored`, which the caller still frees. */
vxm_status volume_create(stored_volume *stored, vxm_volume **volume, vxm_report *report);

static inline double volume_level_of(const vxm_volume *volume, double value) {
    return (value - volume->intercept) / volume->slope;
}

static inline double volume_mean_spacing(const vxm_volume *volume) {
    return (volume->info.spacing[0] + volume->info.spacing[1] + volume->info.spacing[2]) / 3;
}

/* The centre of the box, in the world. */
void volume_centre(const vxm_volume *volume, double centre[3]);
