#include "transfer/transfer.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "transfer/color_space.h"

static vxm_status fail_too_many(vxm_report *report) {
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "a transfer function holds up to %d colour points, %d opacity points and %d "
                "gradient points; thin them out",
                VXM_MAX_COLOR_POINTS, VXM_MAX_OPACITY_POINTS, VXM_MAX_GRADIENT_POINTS);
}

vxm_status transfer_add_color(vxm_transfer *transfer, vxm_color_point point, vxm_report *report) {
    if (transfer->color_count == VXM_MAX_COLOR_POINTS)
        return fail_too_many(report);
    transfer->colors[transfer->color_count++] = point;
    return VXM_OK;
}

vxm_status transfer_add_opacity(vxm_transfer *transfer, vxm_opacity_point point,
                                vxm_report *report) {
    if (transfer->opacity_count == VXM_MAX_OPACITY_POINTS)
        return fail_too_many(report);
    transfer->opacities[transfer->opacity_count++] = point;
    return VXM_OK;
}

vxm_status transfer_add_gradient(vxm_transfer *transfer, vxm_opacity_point point,
                                 vxm_report *report) {
    if (transfer->gradient_count == VXM_MAX_GRADIENT_POINTS)
        return fail_too_many(report);
    transfer->gradients[transfer->gradient_count++] = point;
    return VXM_OK;
}

static vxm_status check_point(const char *list, int index, double x, double previous_x,
                              const double fractions[3], vxm_report *report) {
    if (!(fabs(x) <= 1e300) || x < previous_x)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "%s point %d is at %g; list the points at finite values, from low to high",
                    list, index + 1, x);
    for (int i = 0; i < 3; i++)
        if (!(fractions[i] >= 0 && fractions[i] <= 1))
            return FAIL(report, VXM_ERROR_ARGUMENT,
                        "%s point %d holds %g; give a number from 0 to 1", list, index + 1,
                        fractions[i]);
    return VXM_OK;
}

static vxm_status check_opacities(const char *list, const vxm_opacity_point *points, int count,
                                  vxm_report *report) {
    for (int i = 0; i < count; i++) {
        const vxm_opacity_point *point = &points[i];
        const double fractions[3] = {point->opacity, point->midpoint, point->sharpness};
        TRY(check_point(list, i, point->x, point[i ? -1 : 0].x, fractions, report));
    }
    return VXM_OK;
}

vxm_status transfer_check(const vxm_transfer *transfer, vxm_report *report) {
    if ((unsigned)transfer->color_count > VXM_MAX_COLOR_POINTS ||
        (unsigned)transfer->opacity_count > VXM_MAX_OPACITY_POINTS ||
        (unsigned)transfer->gradient_count > VXM_MAX_GRADIENT_POINTS)
        return fail_too_many(report);
    if ((unsigned)transfer->color_space > VXM_COLOR_HSV_WRAP)
        return FAIL(report, VXM_ERROR_ARGUMENT, "color_space is not a vxm_color_space");
    for (int i = 0; i < transfer->color_count; i++) {
        const vxm_color_point *point = &transfer->colors[i];
        TRY(check_point("colour", i, point->x, point[i ? -1 : 0].x, point->rgb, report));
    }
    if (!(transfer->opacity_unit >= 0 && transfer->opacity_unit <= 1e300))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "the opacity's unit is %g; give a length, or 0 for the smallest voxel spacing",
                    transfer->opacity_unit);
    TRY(check_opacities("opacity", transfer->opacities, transfer->opacity_count, report));
    return check_opacities("gradient", transfer->gradients, transfer->gradient_count, report);
}

bool transfer_is_automatic(const vxm_transfer *transfer) {
    static const vxm_transfer automatic = {0};
    return transfer_equal(transfer, &automatic);
}

bool transfer_equal(const vxm_transfer *a, const vxm_transfer *b) {
    return a->color_count == b->color_count && a->opacity_count == b->opacity_count &&
           a->gradient_count == b->gradient_count && a->opacity_unit == b->opacity_unit &&
           memcmp(a->gradients, b->gradients, (size_t)a->gradient_count * sizeof *a->gradients) ==
               0 &&
           a->color_space == b->color_space && a->in_data_units == b->in_data_units &&
           a->robust == b->robust &&
           memcmp(a->colors, b->colors, (size_t)a->color_count * sizeof *a->colors) == 0 &&
           memcmp(a->opacities, b->opacities, (size_t)a->opacity_count * sizeof *a->opacities) == 0;
}

void vxm_transfer_span(const vxm_transfer *transfer, double span[2]) {
    span[0] = span[1] = NAN;
    if (transfer->color_count > 0) {
        span[0] = transfer->colors[0].x;
        span[1] = transfer->colors[transfer->color_count - 1].x;
    }
    if (transfer->opacity_count > 0) {
        span[0] = fmin(span[0], transfer->opacities[0].x);
        span[1] = fmax(span[1], transfer->opacities[transfer->opacity_count - 1].x);
    }
    if (!(span[0] < span[1])) { /* one point or none: any span gives the same picture */
        span[0] = isnan(span[0]) ? 0 : span[0];
        span[1] = span[0] + fmax(1, fabs(span[0]));
    }
}

/* The points on either side of a value, and how far it is from the one to the other. */
typedef struct {
    int from, to;
    double fraction;
} segment;

/* Both kinds of point are four doubles, x first. */
static segment find_segment(const void *points, int count, double x) {
    _Static_assert(sizeof(vxm_color_point) == sizeof(vxm_opacity_point), "one layout");
    const double(*rows)[sizeof(vxm_color_point) / sizeof(double)] = points;
    int from = 0, to = count - 1;
    if (x >= rows[to][0])
        return (segment){to, to, 0};
    if (!(x >= rows[from][0]))
        return (segment){from, from, 0};
    while (to - from > 1) {
        const int middle = (from + to) / 2;
        *(rows[middle][0] <= x ? &from : &to) = middle;
    }
    return (segment){from, to, (x - rows[from][0]) / (rows[to][0] - rows[from][0])};
}

double transfer_ease(double fraction, double midpoint, double sharpness) {
    midpoint = clamp(midpoint, 1e-5, 1 - 1e-5);
    double s = fraction < midpoint ? fraction / midpoint / 2
                                   : 0.5 + (fraction - midpoint) / (1 - midpoint) / 2;
    if (sharpness < 0.01)
        return s;
    if (sharpness > 0.99)
        return s < 0.5 ? 0 : 1;
    const double from_end = pow(1 - fabs(2 * s - 1), 1 + 10 * sharpness) / 2;
    s = s < 0.5 ? from_end : 1 - from_end;
    return clamp(mix(s, s * s * (3 - 2 * s), sharpness), 0, 1);
}

static double opacity_along(const vxm_opacity_point *points, int count, double x) {
    const segment around = find_segment(points, count, x);
    const vxm_opacity_point *from = &points[around.from];
    return mix(from->opacity, points[around.to].opacity,
               transfer_ease(around.fraction, from->midpoint, from->sharpness));
}

double transfer_opacity(const vxm_transfer *transfer, double x) {
    const int count = transfer->opacity_count;
    return count > 0 ? opacity_along(transfer->opacities, count, x) : 0;
}

double transfer_gradient_factor(const vxm_transfer *transfer, double length) {
    const int count = transfer->gradient_count;
    return count > 0 ? opacity_along(transfer->gradients, count, length) : 1;
}

void vxm_transfer_evaluate(const vxm_transfer *transfer, double x, double rgba[4]) {
    rgba[0] = rgba[1] = rgba[2] = 1;
    rgba[3] = transfer_opacity(transfer, x);
    if (transfer->color_count == 0)
        return;
    const segment around = find_segment(transfer->colors, transfer->color_count, x);
    color_blend(around.fraction > 0 ? transfer->color_space : VXM_COLOR_RGB,
                transfer->colors[around.from].rgb, transfer->colors[around.to].rgb, around.fraction,
                rgba);
}
