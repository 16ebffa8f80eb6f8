/* How a part of a volume is cut into bricks that a backend can hold. */
#pragma once

#include "render/backend.h"

typedef struct {
    voxel_box part;
    int margin;    /* the voxels that a brick holds beyond its own */
    int counts[3]; /* of bricks along each axis */
    int count;
    int size[3];    /* of every brick, with its margin */
    bool whole;     /* the one brick is the entire volume */
    int slots;      /* how many fit at once */
    int most_cells; /* that each has room for */
} brick_grid;

/* What a step reaches beyond its middle: half its length, a gradient, and the cubic filter. */
static inline int brick_margin_for(double step) {
    return 3 + (int)ceil(step / 2);
}

vxm_status brick_grid_plan(const backend *holder, int margin, brick_grid *grid, vxm_report *report);

/* The voxels that a brick holds. */
voxel_box brick_box(const brick_grid *grid, const int dims[3], int brick);

march_brick describe_brick(const brick_grid *grid, const int dims[3], int brick);

/* Where the eye is along each axis, in texels; infinitely far off if the view is orthographic. */
void eye_in_texels(const march_view *view, double eye[3]);

/* How many faces lie between the eye's brick and this one. Along any ray it only rises, so bricks
 * of one rank hide nothing of each other. */
int brick_rank(const brick_grid *grid, const double eye[3], int brick);
