/* Building and checking a vxm_transfer. */
#pragma once

#include "voxmarch.h"

/* Each fails if its list is full. */
vxm_status transfer_add_color(vxm_transfer *transfer, vxm_color_point point, vxm_report *report);
vxm_status transfer_add_opacity(vxm_transfer *transfer, vxm_opacity_point point,
                                vxm_report *report);
vxm_status transfer_add_gradient(vxm_transfer *transfer, vxm_opacity_point point,
                                 vxm_report *report);

vxm_status transfer_check(const vxm_transfer *transfer, vxm_report *report);

bool transfer_equal(const vxm_transfer *a, const vxm_transfer *b);

/* Whether it is just what "auto" gives. */
bool transfer_is_automatic(const vxm_transfer *transfer);

/* VTK's curve: the midpoint warps x, and sharpness bends the line into an S, then a step. */
double transfer_ease(double fraction, double midpoint, double sharpness);

double transfer_opacity(const vxm_transfer *transfer, double x);
double transfer_gradient_factor(const vxm_transfer *transfer, double length);

/* A point from which the opacity runs straight to the next. */
static inline vxm_opacity_point straight_opacity(double x, double opacity) {
    return (vxm_opacity_point){x, opacity, .midpoint = 0.5};
}

static inline bool is_straight(vxm_opacity_point point) {
    return point.midpoint == 0.5 && point.sharpness == 0;
}

/* These modes show a colour for every value, and take no notice of opacity. */
static inline bool is_projection(vxm_mode mode) {
    return mode == VXM_MIP || mode == VXM_MINIP || mode == VXM_AVERAGE;
}
