#include "viewer/dialogs/buttons.h"

#include "viewer/base/trace.h"
#include "viewer/ui/widgets.h"

enum { BUTTON_WIDTH = 96 };

static bool wide_button(const char *label, color fill) {
    const bool pressed = ui_button(label, BUTTON_WIDTH, fill);
    trace_place(label, 0, ui_last_box());
    return pressed;
}

bool dialog_buttons(viewer *app, const char *go_on) {
    ui_space(8);
    const double spare = ui_width_left() - 2 * BUTTON_WIDTH - 6;
    ui_space(0);
    ui_same_line(spare);
    if (wide_button("Cancel", COLOR_FIELD))
        app->dialog = DIALOG_NONE;
    ui_same_line(6);
    return wide_button(go_on, COLOR_CHOSEN);
}
