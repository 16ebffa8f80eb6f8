/* Placing a volume in the world, in the terms that headers use. */
#pragma once

#include "volume/stored.h"

/* One step along an index axis is `length` times `direction`. */
void geometry_set_axis(stored_volume *stored, int axis, const double direction[3], double length);
void geometry_set_origin(stored_volume *stored, const double origin[3]);

/* Points the world's x, y and z, which were toward the sides that three letters such as "LPS" name,
 * to the right, anterior and superior. False if the letters do not name three axes. */
bool geometry_to_ras(stored_volume *stored, const char *letters);

/* Gives a unit one spelling, such as "µm" for "microns". What is no length leaves it empty. */
void geometry_set_unit(stored_volume *stored, const char *name);

/* Headers say "unknown" with a spacing of 0 or NaN. */
static inline double spacing_or_one(double spacing) {
    return spacing == 0 || isnan(spacing) ? 1 : spacing;
}
