#include "viewer/view/marker.h"

#include "viewer/base/trace.h"
#include "viewer/ui/widgets.h"
#include "viewer/view/navigation.h"

enum { ARM = 36, BALL = 11, MARGIN = 12, ENDS = 6 };

typedef struct {
    int axis;
    bool positive;
    point at;
    double nearness;
} axis_end;

static int farthest_first(const void *a, const void *b) {
    const double gap = ((const axis_end *)a)->nearness - ((const axis_end *)b)->nearness;
    return (gap > 0) - (gap < 0);
}

static void place_ends(const vxm_camera *camera, point centre, axis_end ends[ENDS]) {
    for (int i = 0; i < ENDS; i++) {
        const int axis = i / 2;
        const double arm = i % 2 ? ARM : -ARM;
        ends[i] = (axis_end){axis, i % 2,
                             shifted(centre, arm * camera->right[axis], -arm * camera->up[axis]),
                             -arm * camera->forward[axis]};
    }
    qsort(ends, ENDS, sizeof *ends, farthest_first);
}

static void draw_end(const vxm_volume_info *info, const axis_end *end, point centre, bool lit) {
    const color ink = AXIS_COLORS[end->axis];
    const char *name = axis_name(info, end->axis, end->positive);
    const double radius = end->positive || info->anatomical || lit ? BALL : BALL / 2.0;
    if (end->positive)
        ui_line(shifted(centre, -0.5, -0.5), shifted(end->at, -0.5, -0.5), ink, 2);
    ui_disc(end->at, radius, lit ? COLOR_TEXT : ink);
    if (!end->positive)
        ui_disc(end->at, radius - 1.25, COLOR_PANEL);
    if (radius == BALL)
        ui_write(end->at, CENTRE, end->positive ? COLOR_WELL : ink, true, name);
    trace_place(name, -1, square_around(end->at, BALL));
}

bool marker_draw(viewer *app, const ui_area *area, const lens *seen) {
    const int reach = ARM + BALL + 4;
    const point centre = shifted(point_in(area->box, 1, 0), -reach - MARGIN, reach + MARGIN);
    axis_end ends[ENDS];
    place_ends(&seen->camera, centre, ends);
    const axis_end *hovered = NULL;
    for (int i = 0; i < ENDS; i++)
        if (area->hovered && distance_between(area->pointer, ends[i].at) <= BALL)
            hovered = &ends[i];
    if (area->held)
        hovered = NULL; /* a drag from here turns the volume, as it does elsewhere */

    trace_place("marker", -1, square_around(centre, reach + 1));
    for (int i = 0; i < ENDS; i++)
        draw_end(document_of(app)->info, &ends[i], centre, &ends[i] == hovered);
    if (hovered && area->clicked) {
        const bool already_there = hovered->nearness > 0.9999 * ARM;
        look_from(app, hovered->axis, hovered->positive != already_there);
    }
    return hovered != NULL;
}
