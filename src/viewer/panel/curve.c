#include "viewer/panel/curve.h"

#include "viewer/base/numbers.h"
#include "viewer/base/support.h"
#include "viewer/base/trace.h"
#include "viewer/ui/widgets.h"

enum { GRIP = 10, SAMPLES = 160 };

static point place_of(const curve *self, rect plot, double x, double opacity) {
    return point_in(plot, (x - self->span[0]) / (self->span[1] - self->span[0]),
                    1 - (self->magnified ? sqrt(opacity) : opacity));
}

static vxm_opacity_point point_under(const curve *self, rect plot, point pointer) {
    const double width = self->span[1] - self->span[0];
    const double x = self->span[0] + width * (pointer.x - plot.x) / plot.width;
    const double height = within(1 - (pointer.y - plot.y) / plot.height, 0, 1);
    const double opacity = self->magnified ? height * height : height;
    return (vxm_opacity_point){within(rounded(x, width / 1000), self->span[0], self->span[1]),
                               rounded(opacity, opacity / 100), 0.5, 0};
}

static bool insert(const curve *self, int index, vxm_opacity_point added) {
    if (*self->count == self->capacity)
        return false;
    vxm_opacity_point *at = self->points + index;
    memmove(at + 1, at, (size_t)((*self->count)++ - index) * sizeof *at);
    *at = added;
    return true;
}

curve opacity_curve(vxm_transfer *transfer) {
    curve made = {.name = "opacity",
                  .points = transfer->opacities,
                  .count = &transfer->opacity_count,
                  .capacity = VXM_MAX_OPACITY_POINTS,
                  .holds_span = true,
                  .magnified = true,
                  .colors = transfer};
    vxm_transfer_span(transfer, made.span);
    return made;
}

void hold_span(const curve *edited) {
    const vxm_opacity_point first = edited->points[0], last = edited->points[*edited->count - 1];
    if (first.x > edited->span[0])
        insert(edited, 0, (vxm_opacity_point){edited->span[0], first.opacity, 0.5, 0});
    if (last.x < edited->span[1])
        insert(edited, *edited->count, (vxm_opacity_point){edited->span[1], last.opacity, 0.5, 0});
}

static int point_near(const curve *self, rect plot, point pointer) {
    int nearest = -1;
    double least = GRIP;
    for (int i = 0; i < *self->count; i++) {
        const point at = place_of(self, plot, self->points[i].x, self->points[i].opacity);
        if (distance_between(at, pointer) < least) {
            least = distance_between(at, pointer);
            nearest = i;
        }
    }
    return nearest;
}

/* The library evaluates it, so that midpoints and sharpness look as they will act. */
static void draw_curve(const curve *self, rect plot) {
    vxm_transfer shape;
    shape.color_count = 0;
    shape.opacity_count = *self->count;
    memcpy(shape.opacities, self->points, (size_t)*self->count * sizeof *self->points);

    point line[SAMPLES + 1 + VXM_MAX_OPACITY_POINTS];
    int count = 0;
    for (int sample = 0, next = 0; sample <= SAMPLES;) {
        double x = self->span[0] + (self->span[1] - self->span[0]) * sample / SAMPLES, rgba[4];
        const bool at_point = next < *self->count && self->points[next].x <= x;
        x = at_point ? self->points[next].x : x;
        vxm_transfer_evaluate(&shape, x, rgba);
        const point at = place_of(self, plot, x, at_point ? self->points[next].opacity : rgba[3]);
        *(at_point ? &next : &sample) += 1;
        if (count > 0 && distance_between(at, line[count - 1]) < 0.5)
            continue;
        if (self->colors)
            vxm_transfer_evaluate(self->colors, x, rgba);
        const double floor_y = plot.y + plot.height;
        if (count > 0)
            ui_fill_convex(
                (point[]){line[count - 1], at, {at.x, floor_y}, {line[count - 1].x, floor_y}}, 4,
                color_of(rgba, self->colors ? 0.42 : 0.15));
        line[count++] = at;
    }
    ui_polyline(line, count, COLOR_TEXT, 1.5);
}

static void draw_points(const curve *self, rect plot, int lit) {
    for (int i = 0; i < *self->count; i++) {
        double rgba[4] = {0.3, 0.7, 1};
        if (self->colors)
            vxm_transfer_evaluate(self->colors, self->points[i].x, rgba);
        const point at = place_of(self, plot, self->points[i].x, self->points[i].opacity);
        draw_knob(at, color_of(rgba, 1), i == lit);
        trace_place(self->name, i, square_around(at, GRIP));
    }
}

static bool is_fixed(const curve *self, int index) {
    return self->holds_span && (index == 0 || index == *self->count - 1);
}

static void move_point(const curve *self, int index, vxm_opacity_point wanted) {
    vxm_opacity_point *moving = &self->points[index];
    moving->opacity = wanted.opacity;
    if (!is_fixed(self, index))
        moving->x = within(wanted.x, index > 0 ? moving[-1].x : self->span[0],
                           index + 1 < *self->count ? moving[1].x : self->span[1]);
}

static bool remove_point(const curve *self, int index) {
    if (index < 0 || is_fixed(self, index) || *self->count <= 2)
        return false;
    memmove(self->points + index, self->points + index + 1,
            (size_t)(--*self->count - index) * sizeof *self->points);
    return true;
}

/* Returns its index, or -1 if there is no room. */
static int add_point(const curve *self, vxm_opacity_point added) {
    int index = self->holds_span;
    while (index < *self->count - self->holds_span && self->points[index].x <= added.x)
        index++;
    return insert(self, index, added) ? index : -1;
}

bool curve_edit(const curve *edited, const ui_area *area, int *touched) {
    static int held = -1;
    const rect plot = plot_in(area->box);
    const vxm_opacity_point wanted = point_under(edited, plot, area->pointer);
    bool changed = false;
    if (area->pressed) {
        if (edited->holds_span)
            hold_span(edited);
        held = point_near(edited, plot, area->pointer);
        if (area->button != BUTTON_LEFT) {
            changed = remove_point(edited, held);
            held = -1;
        } else if (held < 0) {
            held = add_point(edited, wanted);
            changed = held >= 0;
        }
    }
    *touched = area->held      ? (held < *edited->count ? held : -1)
               : area->hovered ? point_near(edited, plot, area->pointer)
                               : -1;
    if (*touched >= 0 && (area->dragged.x != 0 || area->dragged.y != 0)) {
        move_point(edited, *touched, wanted);
        changed = true;
    }
    draw_curve(edited, plot);
    draw_points(edited, plot, *touched);
    return changed;
}
