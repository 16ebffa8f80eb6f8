#include "viewer/view/view.h"

#include <GLFW/glfw3.h>

#include "viewer/base/trace.h"
#include "viewer/ui/widgets.h"
#include "viewer/view/handles.h"
#include "viewer/view/marker.h"
#include "viewer/view/navigation.h"

static const double DEGREES_PER_POINT = 0.4, ZOOM_PER_NOTCH = 1.15, ZOOM_PER_POINT = 1.005;

static void find_viewport(const window *shown, rect box, int viewport[4]) {
    const double limit = vxm_setting_find("size")->max;
    const double left = round(box.x * shown->scale), top = round(box.y * shown->scale);
    viewport[0] = (int)left;
    viewport[2] = (int)within(round((box.x + box.width) * shown->scale) - left, 1, limit);
    viewport[3] = (int)within(round((box.y + box.height) * shown->scale) - top, 1, limit);
    viewport[1] = shown->pixels[1] - (int)top - viewport[3];
}

static void resize_scene(viewer *app, const int size[2]) {
    if (same_bytes(app->scene.size, size, sizeof app->scene.size))
        return;
    memcpy(app->scene.size, size, sizeof app->scene.size);
    if (app->framed)
        viewer_frame(app);
}

static void probe(viewer *app, const ui_area *area) {
    const int *size = app->scene.size;
    const double x = (area->pointer.x - area->box.x) / area->box.width * size[0];
    const double y = (area->pointer.y - area->box.y) / area->box.height * size[1];
    const document *at_hand = document_at_hand(document_of(app));
    vxm_scene scene = app->scene;
    document_adapt(at_hand, &scene);
    if (vxm_scene_pick(&scene, at_hand->volume, (int)within(x, 0, size[0] - 1),
                       (int)within(y, 0, size[1] - 1), &app->probe, NULL) != VXM_OK)
        app->probe.found = false;
    if (app->probe.found && at_hand->is_reduced)
        viewer_probe(app, vector_of(app->probe.position)); /* for the file's own voxel */
}

static void steer(viewer *app, const ui_area *area) {
    const double height = area->box.height;
    const point drag = area->dragged, middle = point_in(area->box, 0.5, 0.5);
    if (area->hovered && (!area->held || area->double_clicked))
        probe(app, area);
    if (area->double_clicked && app->probe.found) {
        app->crosshair = vector_of(app->probe.position);
        look_at(app, app->crosshair);
    }
    if (area->wheel != 0)
        zoom(app, pow(ZOOM_PER_NOTCH, area->wheel),
             (point){(area->pointer.x - middle.x) / height, (area->pointer.y - middle.y) / height});
    if (drag.x == 0 && drag.y == 0)
        return;
    if (area->button != BUTTON_LEFT || (app->input.modifiers & GLFW_MOD_SHIFT))
        pan(app, (point){drag.x / height, drag.y / height});
    else if (app->input.modifiers & GLFW_MOD_CONTROL)
        zoom(app, pow(ZOOM_PER_POINT, -drag.y), (point){0, 0});
    else
        orbit(app, (point){drag.x * DEGREES_PER_POINT, drag.y * DEGREES_PER_POINT});
}

static void draw_crosshair(const viewer *app, const lens *seen) {
    const double reach = box_radius(document_of(app)->info) / app->scene.zoom / 8;
    for (int axis = 0; axis < 3; axis++) {
        const vector arm = along_axis(axis, reach);
        point ends[2];
        if (lens_project_line(seen, moved(app->crosshair, arm, -1), moved(app->crosshair, arm, 1),
                              ends)) {
            ui_line(ends[0], ends[1], 0x00000090, 4);
            ui_line(ends[0], ends[1], AXIS_COLORS[axis], 2);
        }
    }
}

static void draw_welcome(rect box) {
    ui_fill(box, COLOR_WELL, 0);
    if (task_is_running(NULL))
        return;
    const point middle = point_in(box, 0.5, 0.5);
    ui_write(shifted(middle, 0, -12), CENTRE, COLOR_TEXT, true, "Drop a volume here");
    ui_write(shifted(middle, 0, 12), CENTRE, COLOR_MUTED, false, "or press Ctrl+O to choose one");
}

static void draw_volume(viewer *app, const ui_area *area) {
    find_viewport(&app->window, area->box, app->viewport);
    resize_scene(app, app->viewport + 2);
    const lens seen = lens_of(app, area->box);
    if (app->shows_crosshair)
        draw_crosshair(app, &seen);
    const bool on_handle = app->shows_handles && handles_draw(app, area, &seen);
    if (marker_draw(app, area, &seen) || on_handle)
        ui_show_hand();
    else
        steer(app, area);
}

void view_draw(viewer *app, rect box) {
    ui_begin_pane("view", box, (point){0, 0}, false);
    const ui_area area = ui_claim("view", box.width, box.height);
    trace_place("view", -1, box);
    if (app->engine)
        draw_volume(app, &area);
    else
        draw_welcome(box);
    ui_end_pane();
}
