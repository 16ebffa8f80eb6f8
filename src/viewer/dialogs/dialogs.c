#include "viewer/dialogs/dialogs.h"

#include "viewer/dialogs/help_dialog.h"
#include "viewer/dialogs/open_dialog.h"
#include "viewer/dialogs/save_dialog.h"
#include "viewer/dialogs/shape_dialog.h"

static const struct {
    void (*draw)(viewer *app);
    double width;
} DIALOGS[] = {
    [DIALOG_NONE] = {NULL, 100},
    [DIALOG_HELP] = {help_dialog_draw, 900},
    [DIALOG_OPEN] = {open_dialog_draw, 640},
    [DIALOG_SAVE] = {save_dialog_draw, 560},
    [DIALOG_SHAPE] = {shape_dialog_draw, 760},
};

void dialogs_draw(viewer *app) {
    const dialog_name shown = app->dialog;
    if (!ui_begin_dialog(shown != DIALOG_NONE, DIALOGS[shown].width))
        return;
    DIALOGS[shown].draw(app);
    ui_end_popup();
}

void dialogs_free(void) {
    open_dialog_free();
    shape_dialog_free();
}
