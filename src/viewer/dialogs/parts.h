/* What the files of this folder share. */
#pragma once

#include "viewer/dialogs/dialogs.h"

void help_dialog_draw(viewer *app);
void open_dialog_draw(viewer *app);
void save_dialog_draw(viewer *app);
void shape_dialog_draw(viewer *app);
void open_dialog_free(void);
void shape_dialog_free(void);

/* Cancel, which closes the dialog, and a button to go on. Returns whether that was pressed. */
bool dialog_buttons(viewer *app, const char *go_on);
