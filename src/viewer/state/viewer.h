/* The state that the parts of the viewer share. Only the window's thread touches it. */
#pragma once

#include "viewer/base/geometry.h"
#include "viewer/base/paths.h"
#include "viewer/base/support.h"
#include "viewer/state/history.h"
#include "viewer/ui/window.h"
#include "viewer/work/histogram.h"
#include "viewer/work/painter.h"
#include "viewer/work/task.h"

typedef enum {
    DIALOG_NONE,
    DIALOG_HELP,
    DIALOG_OPEN,
    DIALOG_SAVE,
    DIALOG_SHAPE,
} dialog_name;

/* For DIALOG_SHAPE: a raw file whose shape is unknown, or does not fit. */
typedef struct {
    char path[PATH_MAX], problem[VXM_MESSAGE_SIZE];
    vxm_read_options read;
    bool is_new; /* until the dialog takes it up */
} shape_question;

struct viewer {
    window window;
    ui_input input;
    painter *painter;
    const frame *frame; /* on the screen */
    int viewport[4];    /* of the view, as glViewport takes it */

    engine *engine;               /* NULL until a volume is open */
    vxm_renderer_options machine; /* as asked for */
    unsigned volume_number;       /* changes whenever the voxels do */
    histogram *histogram;         /* NULL until it is counted */

    vxm_scene scene;                        /* resolved, and of the view's size */
    char transfer_name[TRANSFER_NAME_SIZE]; /* as --tf would take it; empty once edited */
    bool framed;                            /* the camera refits when the view's shape changes */
    int picture_size[2];                    /* for saving; 0 is the view's */
    history history;

    vector crosshair;      /* where the slices meet */
    double slice_range[2]; /* from black to white */
    bool shows_crosshair, shows_handles, hides_panels;
    vxm_hit probe; /* under the pointer */

    dialog_name dialog;
    shape_question question;
    char banner[VXM_MESSAGE_SIZE]; /* over the view, until it is dismissed */
    bool banner_is_error;
    char status[512]; /* what was last done */
    bool failed;      /* to open anything at all */
};

static inline const document *document_of(const viewer *app) {
    return app->engine->source;
}

void viewer_show_error(viewer *app, const char *message);
void viewer_show_note(viewer *app, const char *text);
void viewer_set_status(viewer *app, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Cancels a task, and says so. */
void viewer_cancel(viewer *app, const task_kind *kind);

/* Resolves `wanted` and makes it the scene; or shows why not, and changes nothing. */
bool viewer_set_scene(viewer *app, vxm_scene *wanted);

/* Sets one of the scene's settings as its flag would, with all that follows from it. */
bool viewer_set(viewer *app, const char *name, const char *text);
void viewer_toggle_ortho(viewer *app);

/* Fits the camera to what is visible, keeping its direction. */
void viewer_frame(viewer *app);

/* Makes a point of the world the one under the pointer. */
void viewer_probe(viewer *app, vector at);

/* The scene at the size that it is saved at. */
vxm_scene viewer_picture(const viewer *app);
