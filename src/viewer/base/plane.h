/* Places in the window, in points from its top left corner. On a HiDPI screen a point is more than
 * one pixel. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y;
} point;

typedef struct {
    double x, y, width, height;
} rect;

/* The point at these shares of the width and the height. */
static inline point point_in(rect box, double across, double down) {
    const point inside = {box.x + across * box.width, box.y + down * box.height};
    return inside;
}

static inline point shifted(point from, double right, double down) {
    const point to = {from.x + right, from.y + down};
    return to;
}

static inline double distance_between(point a, point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static inline rect square_around(point centre, double reach) {
    const rect square = {centre.x - reach, centre.y - reach, 2 * reach, 2 * reach};
    return square;
}

static inline rect inset(rect box, double sides, double ends) {
    const rect inner = {box.x + sides, box.y + ends, box.width - 2 * sides, box.height - 2 * ends};
    return inner;
}
