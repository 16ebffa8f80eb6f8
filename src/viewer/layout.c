#include "viewer/layout.h"

#include "viewer/dialogs/cards.h"
#include "viewer/dialogs/dialogs.h"
#include "viewer/panel/panel.h"
#include "viewer/state/saving.h"
#include "viewer/view/view.h"

enum { TOOLBAR_HEIGHT = 45, STATUS_HEIGHT = 29, SETTINGS_WIDTH = 360, NARROWEST_VIEW = 240 };

typedef struct {
    rect toolbar, settings, view, slices, status; /* a width of 0 is hidden */
} layout;

/* In a narrow window the slices give way first, and then the settings. */
static layout lay_out(const viewer *app) {
    const point size = app->window.size;
    if (app->hides_panels)
        return (layout){.view = {0, 0, size.x, size.y}};
    const double height = fmax(1, size.y - TOOLBAR_HEIGHT - STATUS_HEIGHT);
    const double left =
        app->engine && size.x >= SETTINGS_WIDTH + NARROWEST_VIEW ? SETTINGS_WIDTH : 0;
    const double slices = round(within(height / 3 - 14, 160, 300));
    const double right = left > 0 && size.x - left >= 3 * slices ? slices : 0;
    return (layout){.toolbar = {0, 0, size.x, TOOLBAR_HEIGHT},
                    .settings = {0, TOOLBAR_HEIGHT, left, height},
                    .view = {left, TOOLBAR_HEIGHT, size.x - left - right, height},
                    .slices = {size.x - right, TOOLBAR_HEIGHT, right, height},
                    .status = {0, size.y - STATUS_HEIGHT, size.x, STATUS_HEIGHT}};
}

static bool order_picture(viewer *app) {
    return painter_order(app->painter, task_is_running(&SAVING) ? NULL : app->engine, &app->scene);
}

bool layout_draw(viewer *app) {
    const layout boxes = lay_out(app);
    app->probe.found = false;
    view_draw(app, boxes.view);
    const bool ordered = order_picture(app); /* so that it renders while the rest is laid out */
    app->shows_crosshair = false;
    if (boxes.toolbar.width > 0)
        toolbar_draw(app, boxes.toolbar);
    if (boxes.settings.width > 0)
        controls_draw(app, boxes.settings);
    if (boxes.slices.width > 0)
        slices_draw(app, boxes.slices);
    if (boxes.status.width > 0)
        status_line_draw(app, boxes.status);
    cards_draw(app, boxes.view);
    dialogs_draw(app);
    return order_picture(app) || ordered;
}
