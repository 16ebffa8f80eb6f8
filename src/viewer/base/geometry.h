/* Vectors, the volume's box in the world, and the camera's lens. */
#pragma once

#include "viewer/base/numbers.h"
#include "viewer/base/plane.h"
#include "voxmarch.h"

typedef struct {
    double at[3];
} vector;

static inline vector vector_of(const double at[3]) {
    return (vector){{at[0], at[1], at[2]}};
}

static inline vector along_axis(int axis, double length) {
    vector result = {0};
    result.at[axis] = length;
    return result;
}

/* from + amount * direction */
static inline vector moved(vector from, vector direction, double amount) {
    for (int i = 0; i < 3; i++)
        from.at[i] += amount * direction.at[i];
    return from;
}

static inline vector scaled(vector v, double factor) {
    return moved((vector){0}, v, factor);
}

static inline double dot(vector a, vector b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline double length(vector v) {
    return sqrt(dot(v, v));
}

vector cross(vector a, vector b);

/* ---- The box --------------------------------------------------------------------------------- */

/* The point of the world at these shares, from 0 to 1, of the box's three index axes. */
vector box_point(const vxm_volume_info *info, vector shares);
vector box_centre(const vxm_volume_info *info);
double box_radius(const vxm_volume_info *info);

/* A corner of the part that `crop` keeps. Bit i of `corner` picks the far side of index axis i. */
vector box_corner(const vxm_volume_info *info, const double crop[6], int corner);

/* Where a point of the world lies in the voxel grid. */
vector index_of(const vxm_volume_info *info, vector world);

static inline int nearest_voxel(double index) {
    return (int)floor(within(index + 0.5, -1, INT32_MAX));
}

/* What the end of a world axis is called: "R", "L" and so on, or "X" and "-X". */
const char *axis_name(const vxm_volume_info *info, int axis, bool positive);

/* ---- The lens -------------------------------------------------------------------------------- */

typedef struct {
    vxm_camera camera;
    rect box; /* that shows the picture */
} lens;

/* False if `world` is behind the eye. */
bool lens_project(const lens *self, vector world, point *seen);

/* The part of a line that is before the eye, if any. */
bool lens_project_line(const lens *self, vector from, vector to, point seen[2]);

/* The way in the world, across the target's plane, that looks like `shift` in the window. */
vector lens_unproject(const lens *self, point shift);
