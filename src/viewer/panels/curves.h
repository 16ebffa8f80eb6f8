/* Editing a transfer function's points: opacities on a curve, and colours on a bar. */
#pragma once

#include "viewer/ui/widgets.h"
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

curve opacity_curve(vxm_transfer *transfer);

/* The colours of `transfer` over its span. */
void draw_colors(const vxm_transfer *transfer, rect box);

/* A bar of colour points to add, drag, delete and recolour. Returns whether any changed. */
bool palette_edit(vxm_transfer *transfer, double width);
