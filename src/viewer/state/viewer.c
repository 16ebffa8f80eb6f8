#include "viewer/state/viewer.h"

#include <stdarg.h>

static void show_banner(viewer *app, const char *text, bool is_error) {
    COPY_TEXT(app->banner, text);
    app->banner_is_error = is_error;
}

void viewer_show_error(viewer *app, const char *message) {
    show_banner(app, message, true);
    fprintf(stderr, "voxmarch: %s\n", message);
}

void viewer_show_note(viewer *app, const char *text) {
    show_banner(app, text, false);
}

void viewer_set_status(viewer *app, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(app->status, sizeof app->status, format, values);
    va_end(values);
    vxm_make_printable(app->status);
}

void viewer_cancel(viewer *app, const task_kind *kind) {
    task_cancel(kind);
    viewer_set_status(app, "%s was cancelled", kind->title);
}

bool viewer_set_scene(viewer *app, vxm_scene *wanted) {
    vxm_report report = {0};
    if (vxm_scene_resolve(wanted, document_of(app)->volume, &report) != VXM_OK) {
        viewer_show_error(app, report.message);
        return false;
    }
    app->scene = *wanted;
    return true;
}

static void ask_for_framing(vxm_scene *scene) {
    scene->fit = true;
    scene->zoom = scene->target[0] = scene->target[1] = scene->target[2] = VXM_AUTO;
}

void viewer_frame(viewer *app) {
    vxm_scene wanted = app->scene;
    ask_for_framing(&wanted);
    app->framed = viewer_set_scene(app, &wanted);
}

/* Makes automatic again what was chosen to suit the setting's old value. */
static void let_others_follow(const viewer *app, const char *name, vxm_scene *wanted) {
    if (same_text(name, "tf") || (same_text(name, "log-scale") && wanted->range[0] <= 0))
        wanted->range[0] = wanted->range[1] = VXM_AUTO;
    if (same_text(name, "mode") && same_text(app->transfer_name, "auto"))
        vxm_setting_parse(vxm_setting_find("tf"), wanted, "auto", NULL);
    if (same_text(name, "view"))
        wanted->azimuth = wanted->elevation = VXM_AUTO;
    const bool reshapes_view = same_text(name, "view") || same_text(name, "up") ||
                               same_text(name, "ortho") || same_text(name, "fov");
    if (wanted->fit || (app->framed && reshapes_view))
        ask_for_framing(wanted);
}

bool viewer_set(viewer *app, const char *name, const char *text) {
    vxm_scene wanted = app->scene;
    vxm_report report = {0};
    if (vxm_setting_parse(vxm_setting_find(name), &wanted, text, &report) != VXM_OK) {
        viewer_set_status(app, "%s", report.message);
        return false;
    }
    let_others_follow(app, name, &wanted);
    const bool frames = wanted.fit;
    if (!viewer_set_scene(app, &wanted))
        return false;
    if (frames || same_text(name, "fit") || same_text(name, "zoom") || same_text(name, "target"))
        app->framed = frames;
    if (same_text(name, "tf"))
        name_transfer(app->transfer_name, text);
    return true;
}

void viewer_toggle_ortho(viewer *app) {
    viewer_set(app, "ortho", app->scene.ortho ? "off" : "on");
}

void viewer_probe(viewer *app, vector at) {
    const vxm_volume_info *info = document_of(app)->info;
    const vxm_volume *at_hand = document_at_hand(document_of(app))->volume;
    const vector index = index_of(info, at), read = index_of(vxm_volume_describe(at_hand), at);
    vxm_hit *hit = &app->probe;
    hit->found = true;
    for (int i = 0; i < 3; i++) {
        hit->position[i] = at.at[i];
        hit->voxel[i] = nearest_voxel(index.at[i]);
        hit->found &= hit->voxel[i] >= 0 && hit->voxel[i] < info->dims[i];
    }
    hit->value = vxm_volume_value(at_hand, nearest_voxel(read.at[0]), nearest_voxel(read.at[1]),
                                  nearest_voxel(read.at[2]));
}

vxm_scene viewer_picture(const viewer *app) {
    vxm_scene picture = app->scene;
    if (app->picture_size[0] > 0)
        memcpy(picture.size, app->picture_size, sizeof picture.size);
    return picture;
}
