#include "viewer/panels/curves.h"

#include <string.h>

#include "base/numbers.h"

/* ---- Opacities ------------------------------------------------------------------------------- */

enum { GRIP = 10, SAMPLES = 160 };

static point place_of(const curve *self, rect plot, double x, double opacity) {
    return point_in(plot, (x - self->span[0]) / (self->span[1] - self->span[0]),
                    1 - (self->magnified ? sqrt(opacity) : opacity));
}

static vxm_opacity_point point_under(const curve *self, rect plot, point pointer) {
    const double width = self->span[1] - self->span[0];
    const double x = self->span[0] + width * (pointer.x - plot.x) / plot.width;
    const double height = clamp(1 - (pointer.y - plot.y) / plot.height, 0, 1);
    const double opacity = self->magnified ? height * height : height;
    return (vxm_opacity_point){
        clamp(round_to_precision(x, width / 1000), self->span[0], self->span[1]),
        round_to_precision(opacity, opacity / 100), 0.5, 0};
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

/* Adds opacity points at the span's ends where there are none, so that no edit of other points can
 * change the span. The picture stays the same. */
static void hold_span(const curve *edited) {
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
        moving->x = clamp(wanted.x, index > 0 ? moving[-1].x : self->span[0],
                          index + 1 < *self->count ? moving[1].x : self->span[1]);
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
    if (area->held && edited->holds_span)
        hold_span(edited);
    if (area->pressed) {
        held = point_near(edited, plot, area->pointer);
        if (area->button != BUTTON_LEFT) {
            changed = held >= 0 && !is_fixed(edited, held) && *edited->count > 2;
            if (changed)
                REMOVE(edited->points, *edited->count, held);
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

/* ---- Colours --------------------------------------------------------------------------------- */

enum { BAR_HEIGHT = 22, COLOR_GRIP = 8, STRIPES = 96, MAX_KNOBS = 32 };

static int chosen; /* the point that is dragged, or whose colour is being picked */

static color color_at(const vxm_transfer *transfer, const double span[2], double place) {
    double rgba[4];
    vxm_transfer_evaluate(transfer, span[0] + (span[1] - span[0]) * place, rgba);
    return color_of(rgba, 1);
}

void draw_colors(const vxm_transfer *transfer, rect box) {
    double span[2];
    vxm_transfer_span(transfer, span);
    const int stripes = (int)fmin(STRIPES, box.width / 3);
    color left = color_at(transfer, span, 0);
    for (int i = 0; i < stripes; i++) {
        const color right = color_at(transfer, span, (i + 1.0) / stripes);
        ui_fill_gradient(
            (rect){box.x + box.width * i / stripes, box.y, box.width / stripes, box.height}, left,
            right);
        left = right;
    }
}

static point place_on_bar(rect bar, const double span[2], double x) {
    return point_in(bar, (x - span[0]) / (span[1] - span[0]), 0.5);
}

static int color_near(const vxm_transfer *transfer, rect bar, const double span[2], double x) {
    int nearest = -1;
    double least = COLOR_GRIP;
    for (int i = 0; i < transfer->color_count; i++) {
        const double distance = fabs(place_on_bar(bar, span, transfer->colors[i].x).x - x);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* In the colour that is there already. Returns its index, or -1 if there is no room. */
static int add_color(vxm_transfer *transfer, double x) {
    if (transfer->color_count == VXM_MAX_COLOR_POINTS)
        return -1;
    double rgba[4];
    vxm_transfer_evaluate(transfer, x, rgba);
    int index = transfer->color_count++;
    for (; index > 0 && transfer->colors[index - 1].x > x; index--)
        transfer->colors[index] = transfer->colors[index - 1];
    transfer->colors[index].x = x;
    for (int i = 0; i < 3; i++)
        transfer->colors[index].rgb[i] = round(clamp(rgba[i], 0, 1) * 255) / 255;
    return index;
}

static bool follow_pointer(vxm_transfer *transfer, const ui_area *area, const curve *axis,
                           int near) {
    const rect bar = plot_in(area->box);
    const double width = axis->span[1] - axis->span[0];
    const double under = axis->span[0] + width * (area->pointer.x - bar.x) / bar.width;
    const double x = clamp(round_to_precision(under, width / 1000), axis->span[0], axis->span[1]);
    if (area->held)
        hold_span(axis);
    if (area->pressed) {
        chosen = area->button != BUTTON_LEFT ? -1 : near >= 0 ? near : add_color(transfer, x);
        const bool removes = area->button != BUTTON_LEFT && near >= 0 && transfer->color_count > 1;
        if (removes)
            REMOVE(transfer->colors, transfer->color_count, near);
        return removes || (chosen >= 0 && chosen != near);
    }
    if (area->dragged.x == 0 || chosen < 0)
        return false;
    vxm_color_point *moving = &transfer->colors[chosen];
    moving->x = clamp(x, chosen > 0 ? moving[-1].x : axis->span[0],
                      chosen + 1 < transfer->color_count ? moving[1].x : axis->span[1]);
    return true;
}

static bool pick_color(vxm_transfer *transfer, const ui_area *area) {
    if (area->clicked && chosen >= 0)
        ui_open_popup("picker");
    if (!ui_begin_popup("picker", area->box))
        return false;
    const bool changed = chosen >= 0 && ui_color_picker("color", transfer->colors[chosen].rgb);
    trace_place("picker", -1, ui_last_box());
    ui_end_popup();
    return changed;
}

bool palette_edit(vxm_transfer *transfer, double width) {
    const curve axis = opacity_curve(transfer);
    const ui_area area = ui_claim("palette", width, BAR_HEIGHT);
    ui_tooltip("Click to add or change a colour. Right-click to delete it.");
    const rect bar = inset(area.box, plot_in(area.box).x - area.box.x, 1);
    trace_place("palette", -1, bar);
    if (chosen >= transfer->color_count)
        chosen = -1;
    const int near = area.hovered ? color_near(transfer, bar, axis.span, area.pointer.x) : -1;
    const bool moved_any = follow_pointer(transfer, &area, &axis, near);
    draw_colors(transfer, bar);
    for (int i = 0; i < transfer->color_count; i++) {
        const bool lit = i == (area.held ? chosen : near);
        if (lit || transfer->color_count <= MAX_KNOBS)
            draw_knob(place_on_bar(bar, axis.span, transfer->colors[i].x),
                      color_of(transfer->colors[i].rgb, 1), lit);
    }
    return pick_color(transfer, &area) || moved_any;
}
