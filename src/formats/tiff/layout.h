/* How a TIFF file's planes make up slices, channels and frames, and how far apart voxels are. */
#pragma once

#include "formats/tiff/pages.h"

typedef enum { PLANE_Z, PLANE_CHANNEL, PLANE_TIME, PLANE_AXES } plane_axis;

typedef struct {
    double size;   /* 0 if unknown */
    char unit[16]; /* empty if unknown */
} voxel_length;

typedef struct {
    int64_t sizes[PLANE_AXES];
    plane_axis order[PLANE_AXES]; /* the fastest first */
    bool declared;                /* if not, each page is a slice */
    bool may_run_on;              /* the planes may all follow the first, without directories */
    voxel_length spacing[3];
    double slope, intercept;
} stack_layout;

/* One plane, with nothing known about it. */
stack_layout layout_begin(void);

/* What ImageJ or tifffile wrote in the file's description, if either did. */
vxm_status layout_from_description(const tiff_index *index, stack_layout *layout,
                                   vxm_report *report);

/* Whether a count of planes along an axis is within the limits. */
bool layout_size_fits(double size);

/* Takes a unit's name as files spell it. */
voxel_length length_in(double size, const char *unit);

static inline int64_t layout_plane_count(const stack_layout *layout) {
    return layout->sizes[0] * layout->sizes[1] * layout->sizes[2];
}

int64_t layout_plane_at(const stack_layout *layout, const int64_t place[PLANE_AXES]);

/* The voxel's size in x's unit. What is unknown along y or z is taken from x. */
void layout_spacing(const stack_layout *layout, double spacing[3]);
