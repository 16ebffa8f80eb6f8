/* A volume that is ready to render. */
#pragma once

#include "volume/levels.h"
#include "volume/team.h"

typedef struct {
    int first[3], size[3];
} voxel_box;

struct vxm_volume {
    vxm_volume_info info;
    double world_to_index[16];
    double unit;   /* the smallest spacing */
    double radius; /* half the box's diagonal */

    /* The marcher filters levels: numbers of one of three types, which stand for values. */
    buffer levels;
    vxm_type level_type;     /* VXM_UINT8, VXM_UINT16 or VXM_FLOAT32 */
    double slope, intercept; /* value = slope * level + intercept */

    /* If paged (see paging.h), `levels` holds stored voxels, converted as they are read. */
    bool paged, swapped;
    level_conversion conversion;
    double memory;                /* bytes that a renderer may hold of it */
    double *survey;               /* kept, since taking it again would read the file */
    struct recent_voxels *recent; /* read one by one, and not yet released */

    vxm_team team;  /* of size 1 if there is none */
    voxel_box part; /* that this process renders */

    source_list sources;
};

static inline double volume_level_of(const vxm_volume *volume, double value) {
    return (value - volume->intercept) / volume->slope;
}

static inline double volume_mean_spacing(const vxm_volume *volume) {
    return (volume->info.spacing[0] + volume->info.spacing[1] + volume->info.spacing[2]) / 3;
}

/* The centre of the box, in the world. */
void volume_centre(const vxm_volume *volume, double centre[3]);
