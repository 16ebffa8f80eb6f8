/* Building and checking a vxm_transfer. */
#pragma once

#include "voxmarch.h"

/* Each fails if its list is full. */
vxm_status transfer_add_color(vxm_transfer *transfer, vxm_color_point point, vxm_report *report);
vxm_status transfer_add_opacity(vxm_transfer *transfer, vxm_opacity_point point,
                                vxm_report *report);

vxm_status transfer_check(const vxm_transfer *transfer, vxm_report *report);

bool transfer_equal(const vxm_transfer *a, const vxm_transfer *b);

double transfer_opacity(const vxm_transfer *transfer, double x);
double transfer_gradient_factor(const vxm_transfer *transfer, double length);

/* A point from which the opacity runs straight to the next. */
static inline vxm_opacity_point straight_opacity(double x, double opacity) {
    return (vxm_opacity_point){x, opacity, .midpoint = 0.5};
}
