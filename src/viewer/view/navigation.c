#include "viewer/view/navigation.h"

static const rect UNIT_BOX = {0, 0, 1, 1};

lens lens_of(const viewer *app, rect box) {
    lens seen = {.box = box};
    vxm_scene_camera(&app->scene, document_of(app)->volume, &seen.camera, NULL);
    return seen;
}

void orbit(viewer *app, point degrees) {
    app->scene.azimuth = rounded(remainder(app->scene.azimuth - degrees.x, 360), 0.1);
    app->scene.elevation = rounded(within(app->scene.elevation + degrees.y, -90, 90), 0.1);
}

void look_at(viewer *app, vector target) {
    const double limit = vxm_setting_find("target")->max;
    const double unseen = 1e-4 * box_radius(document_of(app)->info) / app->scene.zoom;
    for (int i = 0; i < 3; i++)
        app->scene.target[i] = within(rounded(target.at[i], unseen), -limit, limit);
    app->framed = false;
}

void pan(viewer *app, point shift) {
    const lens seen = lens_of(app, UNIT_BOX);
    look_at(app, moved(vector_of(app->scene.target), lens_unproject(&seen, shift), -1));
}

void zoom(viewer *app, double factor, point shift) {
    const vxm_setting *setting = vxm_setting_find("zoom");
    const double wanted = app->scene.zoom * factor;
    const double next = within(rounded(wanted, wanted / 1000), setting->min, setting->max);
    const double follow = app->scene.zoom / next - 1;
    pan(app, (point){shift.x * follow, shift.y * follow});
    app->scene.zoom = next;
}

void fly(viewer *app, double distance) {
    const vector forward = vector_of(lens_of(app, UNIT_BOX).camera.forward);
    look_at(app, moved(vector_of(app->scene.target), forward,
                       distance * box_radius(document_of(app)->info)));
}

void look_from(viewer *app, int axis, bool positive) {
    /* By the axis's role: the one after the up axis, the one after that, and the up axis. */
    static const double angles[3][2][2] = {
        {{180, 0}, {0, 0}}, {{-90, 0}, {90, 0}}, {{90, -90}, {-90, 90}}};
    const double *chosen = angles[(axis + 2 - (int)app->scene.up) % 3][positive];
    app->scene.azimuth = chosen[0];
    app->scene.elevation = chosen[1];
    if (app->framed)
        viewer_frame(app);
}

void reset_camera(viewer *app) {
    vxm_scene wanted = app->scene;
    wanted.azimuth = wanted.elevation = wanted.fov = VXM_AUTO;
    if (viewer_set_scene(app, &wanted))
        viewer_frame(app);
}
