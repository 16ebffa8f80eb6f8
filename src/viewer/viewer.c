#include "viewer/viewer.h"

#include <stdarg.h>

#include "viewer/dialogs/dialogs.h"
#include "viewer/panel/panel.h"
#include "viewer/view/view.h"

enum { TOOLBAR_HEIGHT = 45, STATUS_HEIGHT = 29, SETTINGS_WIDTH = 360, NARROWEST_VIEW = 240 };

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

vxm_scene viewer_picture(const viewer *app) {
    vxm_scene picture = app->scene;
    if (app->picture_size[0] > 0)
        memcpy(picture.size, app->picture_size, sizeof picture.size);
    return picture;
}

/* In a narrow window the slices give way first, and then the settings. */
static rect draw_panels(viewer *app) {
    const point size = app->window.size;
    rect rest = {0, TOOLBAR_HEIGHT, size.x, fmax(1, size.y - TOOLBAR_HEIGHT - STATUS_HEIGHT)};
    toolbar_draw(app, (rect){0, 0, size.x, TOOLBAR_HEIGHT});
    if (app->engine && rest.width >= SETTINGS_WIDTH + NARROWEST_VIEW) {
        controls_draw(app, (rect){0, rest.y, SETTINGS_WIDTH, rest.height});
        rest.x += SETTINGS_WIDTH;
        rest.width -= SETTINGS_WIDTH;
    }
    const double slices_width = round(within(rest.height / 3 - 14, 160, 300));
    if (app->engine && rest.x > 0 && rest.width >= 3 * slices_width) {
        rest.width -= slices_width;
        slices_draw(app, (rect){rest.x + rest.width, rest.y, slices_width, rest.height});
    }
    return rest;
}

void viewer_draw(viewer *app) {
    const point size = app->window.size;
    app->probe.found = app->shows_crosshair = false;
    const bool has_panels = !app->hides_panels;
    const rect middle = has_panels ? draw_panels(app) : (rect){0, 0, size.x, size.y};
    view_draw(app, middle);
    if (has_panels)
        status_line_draw(app, (rect){0, size.y - STATUS_HEIGHT, size.x, STATUS_HEIGHT});
    cards_draw(app, middle);
    dialogs_draw(app);
}
