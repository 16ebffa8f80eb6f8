/* Placing a volume in the world, in the terms and the units that headers use. */
#pragma once

#include "dataset/dataset.h"

/* One step along an index axis is `length` times `direction`. */
void geometry_set_axis(vxm_dataset *dataset, int axis, const double direction[3], double length);
void geometry_set_origin(vxm_dataset *dataset, const double origin[3]);

/* Stretches each axis to the given length, unless that is VXM_AUTO. */
void geometry_set_spacing(vxm_dataset *dataset, const double spacing[3]);

/* Points the world's x, y and z, which were toward the sides that three letters such as "LPS" name,
 * to the right, anterior and superior. False if the letters do not name three axes. */
bool geometry_to_ras(vxm_dataset *dataset, const char *letters);

/* Gives a unit one spelling, such as "µm" for "microns". What is no length leaves it empty. */
void geometry_set_unit(vxm_dataset *dataset, const char *name);

/* Headers say "unknown" with a spacing of 0 or NaN. */
static inline double spacing_or_one(double spacing) {
    return spacing == 0 || isnan(spacing) ? 1 : spacing;
}

typedef struct {
    const char *symbol; /* such as "µm"; empty if the name is of no known length */
    double metres;      /* or 0 */
} length_unit;

length_unit unit_named(const char *name);

/* What turns a length in one unit into one in the other; 1 unless both are known. */
double unit_factor(const char *from, const char *to);
