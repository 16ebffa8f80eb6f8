/* The dialogs, which block the window, and the cards that float over the view. */
#pragma once

#include "viewer/viewer.h"

/* The banner, and the progress of slow work. */
void cards_draw(viewer *app, rect view);

/* The file replaces what is open, unless it `adds` a layer. */
void open_dialog_show(viewer *app, bool adds);
void save_dialog_show(viewer *app, bool as_scene);

/* The one that the viewer's `dialog` names. */
void dialogs_draw(viewer *app);

/* Cancel, which closes the dialog, and a button to go on. Returns whether that was pressed. */
bool dialog_buttons(viewer *app, const char *go_on);

void open_dialog_draw(viewer *app);
void open_dialog_free(void);
void save_dialog_draw(viewer *app);
void shape_dialog_draw(viewer *app);
