/* A curve of opacity points. */
#pragma once

#include "viewer/ui/ui.h"
#include "voxmarch.h"

/* Opacity points over an axis. */
typedef struct {
    const char *name;
    vxm_opacity_point *points;
    int *count, capacity;
    double span[2];  /* of the axis */
    bool holds_span; /* the end points stay at the axis's ends, since they define it */
    bool magnified;  /* height is the square root of opacity, which makes room for thin veils */
    const vxm_transfer *colors; /* to fill it with, or NULL */
} curve;

/* Draws over `area`, and lets points be added, dragged and deleted. Returns whether any changed.
 * `touched` becomes the point under the pointer, or -1. */
bool curve_edit(const curve *edited, const ui_area *area, int *touched);

/* The part of an area that the axes span, which leaves room for the knobs at its edges. */
static inline rect plot_in(rect box) {
    return inset(box, 8, 8);
}

/* Adds opacity points at the span's ends where there are none, so that no edit of other points can
 * change the span. The picture stays the same. */
void hold_span(const curve *edited);
curve opacity_curve(vxm_transfer *transfer);
