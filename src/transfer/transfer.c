#include "transfer/transfer.h"

#include <stddef.h>
#include <string.h>

#include "base/numbers.h"

_Static_assert(sizeof(vxm_color_point) == sizeof(point_row) &&
                   sizeof(vxm_opacity_point) == sizeof(point_row),
               "both kinds of point are rows");

#define LIST(name, capacity, count, points)                                                        \
    { name, capacity, offsetof(vxm_transfer, count), offsetof(vxm_transfer, points) }

static const struct {
    const char *name;
    int capacity;
    size_t count, points;
} LISTS[] = {
    LIST("colour", VXM_MAX_COLOR_POINTS, color_count, colors),
    LIST("opacity", VXM_MAX_OPACITY_POINTS, opacity_count, opacities),
    LIST("gradient", VXM_MAX_GRADIENT_POINTS, gradient_count, gradients),
};

const point_row *transfer_rows(const vxm_transfer *transfer, point_list list, int *count) {
    *count = *(const int *)((const char *)transfer + LISTS[list].count);
    return (const point_row *)((const char *)transfer + LISTS[list].points);
}

static vxm_status fail_too_many(vxm_report *report) {
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "a transfer function holds up to %d colour points, %d opacity points and %d "
                "gradient points; thin them out",
                VXM_MAX_COLOR_POINTS, VXM_MAX_OPACITY_POINTS, VXM_MAX_GRADIENT_POINTS);
}

vxm_status transfer_add(vxm_transfer *transfer, point_list list, const point_row point,
                        vxm_report *report) {
    int *count = (int *)((char *)transfer + LISTS[list].count);
    if (*count == LISTS[list].capacity)
        return fail_too_many(report);
    memcpy((char *)transfer + LISTS[list].points + (*count)++ * sizeof(point_row), point,
           sizeof(point_row));
    return VXM_OK;
}

static vxm_status check_list(const vxm_transfer *transfer, point_list list, vxm_report *report) {
    int count;
    const point_row *rows = transfer_rows(transfer, list, &count);
    if (count < 0 || count > LISTS[list].capacity)
        return fail_too_many(report);
    for (int i = 0; i < count; i++) {
        if (!(fabs(rows[i][0]) <= 1e300) || (i > 0 && rows[i][0] < rows[i - 1][0]))
            return FAIL(report, VXM_ERROR_ARGUMENT,
                        "%s point %d is at %g; list the points at finite values, from low to high",
                        LISTS[list].name, i + 1, rows[i][0]);
        for (int part = 1; part < 4; part++)
            if (!(rows[i][part] >= 0 && rows[i][part] <= 1))
                return FAIL(report, VXM_ERROR_ARGUMENT,
                            "%s point %d holds %g; give a number from 0 to 1", LISTS[list].name,
                            i + 1, rows[i][part]);
    }
    return VXM_OK;
}

vxm_status transfer_check(const vxm_transfer *transfer, vxm_report *report) {
    for (point_list list = 0; list < POINT_LIST_COUNT; list++)
        TRY(check_list(transfer, list, report));
    if ((unsigned)transfer->color_space > VXM_COLOR_HSV_WRAP)
        return FAIL(report, VXM_ERROR_ARGUMENT, "color_space is not a vxm_color_space");
    if (!(transfer->opacity_unit >= 0 && transfer->opacity_unit <= 1e300))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "the opacity's unit is %g; give a length, or 0 for the smallest voxel spacing",
                    transfer->opacity_unit);
    return VXM_OK;
}

bool transfer_is_automatic(const vxm_transfer *transfer) {
    static const vxm_transfer automatic = {0};
    return transfer_equal(transfer, &automatic);
}

bool transfer_equal(const vxm_transfer *a, const vxm_transfer *b) {
    for (point_list list = 0; list < POINT_LIST_COUNT; list++) {
        int count, other_count;
        const point_row *rows = transfer_rows(a, list, &count);
        const point_row *others = transfer_rows(b, list, &other_count);
        if (count != other_count || memcmp(rows, others, (size_t)count * sizeof *rows) != 0)
            return false;
    }
    return a->opacity_unit == b->opacity_unit && a->color_space == b->color_space &&
           a->in_data_units == b->in_data_units && a->robust == b->robust;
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

static segment find_segment(const vxm_transfer *transfer, point_list list, double x) {
    int count;
    const point_row *rows = transfer_rows(transfer, list, &count);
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
    return clamp(lerp(s, s * s * (3 - 2 * s), sharpness), 0, 1);
}

double transfer_opacity(const vxm_transfer *transfer, double x) {
    if (transfer->opacity_count == 0)
        return 0;
    const segment around = find_segment(transfer, OPACITY_POINTS, x);
    const vxm_opacity_point *from = &transfer->opacities[around.from];
    return lerp(from->opacity, transfer->opacities[around.to].opacity,
                transfer_ease(around.fraction, from->midpoint, from->sharpness));
}

void vxm_transfer_evaluate(const vxm_transfer *transfer, double x, double rgba[4]) {
    rgba[0] = rgba[1] = rgba[2] = 1;
    rgba[3] = transfer_opacity(transfer, x);
    if (transfer->color_count == 0)
        return;
    const segment around = find_segment(transfer, COLOR_POINTS, x);
    color_blend(around.fraction > 0 ? transfer->color_space : VXM_COLOR_RGB,
                transfer->colors[around.from].rgb, transfer->colors[around.to].rgb, around.fraction,
                rgba);
}
