#include "viewer/panel/palette.h"

#include "viewer/base/numbers.h"
#include "viewer/base/support.h"
#include "viewer/base/trace.h"
#include "viewer/panel/curve.h"
#include "viewer/ui/widgets.h"

enum { HEIGHT = 22, GRIP = 8, STRIPES = 96, MOST_KNOBS = 32 };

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

static point place_of(rect bar, const double span[2], double x) {
    return point_in(bar, (x - span[0]) / (span[1] - span[0]), 0.5);
}

static int point_near(const vxm_transfer *transfer, rect bar, const double span[2], double x) {
    int nearest = -1;
    double least = GRIP;
    for (int i = 0; i < transfer->color_count; i++) {
        const double distance = fabs(place_of(bar, span, transfer->colors[i].x).x - x);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* In the colour that is there already. Returns its index, or -1 if there is no room. */
static int add_point(vxm_transfer *transfer, double x) {
    if (transfer->color_count == VXM_MAX_COLOR_POINTS)
        return -1;
    double rgba[4];
    vxm_transfer_evaluate(transfer, x, rgba);
    int index = transfer->color_count++;
    for (; index > 0 && transfer->colors[index - 1].x > x; index--)
        transfer->colors[index] = transfer->colors[index - 1];
    transfer->colors[index].x = x;
    for (int i = 0; i < 3; i++)
        transfer->colors[index].rgb[i] = round(within(rgba[i], 0, 1) * 255) / 255;
    return index;
}

static bool remove_point(vxm_transfer *transfer, int index) {
    if (index < 0 || transfer->color_count == 1)
        return false;
    memmove(transfer->colors + index, transfer->colors + index + 1,
            (size_t)(--transfer->color_count - index) * sizeof *transfer->colors);
    return true;
}

static bool follow_pointer(vxm_transfer *transfer, const ui_area *area, const curve *axis,
                           int near) {
    const rect bar = plot_in(area->box);
    const double width = axis->span[1] - axis->span[0];
    const double under = axis->span[0] + width * (area->pointer.x - bar.x) / bar.width;
    const double x = within(rounded(under, width / 1000), axis->span[0], axis->span[1]);
    if (area->pressed) {
        hold_span(axis);
        chosen = area->button != BUTTON_LEFT ? -1 : near >= 0 ? near : add_point(transfer, x);
        return area->button != BUTTON_LEFT ? remove_point(transfer, near) : chosen != near;
    }
    if (area->dragged.x == 0 || chosen < 0)
        return false;
    vxm_color_point *moving = &transfer->colors[chosen];
    moving->x = within(x, chosen > 0 ? moving[-1].x : axis->span[0],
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
    const ui_area area = ui_claim("palette", width, HEIGHT);
    ui_tooltip("Click to add or change a colour. Right-click to delete it.");
    const rect bar = inset(area.box, plot_in(area.box).x - area.box.x, 1);
    trace_place("palette", -1, bar);
    if (chosen >= transfer->color_count)
        chosen = -1;
    const int near = area.hovered ? point_near(transfer, bar, axis.span, area.pointer.x) : -1;
    const bool moved_any = follow_pointer(transfer, &area, &axis, near);
    draw_colors(transfer, bar);
    for (int i = 0; i < transfer->color_count; i++) {
        const bool lit = i == (area.held ? chosen : near);
        if (lit || transfer->color_count <= MOST_KNOBS)
            draw_knob(place_of(bar, axis.span, transfer->colors[i].x),
                      color_of(transfer->colors[i].rgb, 1), lit);
    }
    return pick_color(transfer, &area) || moved_any;
}
