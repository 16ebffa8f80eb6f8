/* The dialogs, and the cards that float over the view. */
#pragma once

#include "viewer/viewer.h"

void open_dialog_show(viewer *app);
void save_dialog_show(viewer *app, bool as_scene);

/* For a raw file whose shape is unknown, or does not fit: `problem` says which. */
void shape_dialog_show(viewer *app, const char *path, const vxm_read_options *read,
                       const char *problem);

void dialogs_draw(viewer *app);
void dialogs_free(void);

/* The banner, and the progress of slow work. */
void cards_draw(viewer *app, rect view);

void cancel_work(viewer *app, const task_kind *kind);

/* ---- For the dialogs themselves -------------------------------------------------------------- */

void help_dialog_draw(viewer *app);
void open_dialog_draw(viewer *app);
void save_dialog_draw(viewer *app);
void shape_dialog_draw(viewer *app);
void open_dialog_free(void);
void shape_dialog_free(void);

/* Cancel, which closes the dialog, and a button to go on. Returns whether that was pressed. */
bool dialog_buttons(viewer *app, const char *go_on);
