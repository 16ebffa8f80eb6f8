/* A session is a document being edited: what an interactive client does, less its window.
 *
 *     commands -> document -> session_request_frame -> drafts, then the picture -> frame_sink
 *
 * One thread owns a session, and makes every call. No call waits for the disk or for a picture:
 * such work starts in the background, and session_poll takes in its outcome. A failure leaves what
 * is open as it was. */
#pragma once

#include "base/paths.h"
#include "session/document.h"
#include "session/histogram.h"
#include "session/progressive.h"
#include "session/tasks.h"

typedef struct {
    vxm_renderer_options machine;
    /* For a client with volumes of its own, such as the demo. Both may be NULL. */
    volume_opener *open_volume;
    bool (*is_built_in)(const char *name);
    /* Called on other threads, when there may be something to poll. */
    void (*wake)(void *user);
    void *user;
} session_options;

/* A value for every row of the settings table. */
typedef struct {
    vxm_read_options read;
    vxm_scene scene;
    vxm_renderer_options machine;
} setting_values;

/* What has been read for a layer of the document. */
typedef struct {
    shared_volume *volume;
    unsigned serial;             /* changes whenever the voxels do */
    tiered_histogram *histogram; /* NULL until it is counted */
} layer_data;

typedef struct {
    document document;
    vxm_renderer_options machine;
    bool may_be_scene;           /* the layer's path may name a scene, instead of a volume */
    bool keeps_choices;          /* the document is resolved already */
    char already_open[PATH_MAX]; /* the volume that a scene may mean; or empty */
} open_request;

enum { MOST_SHAPES = 8 };

/* Values in rows from the top, to be shown in grey. */
typedef struct {
    int pixels[2];
    double range[2];
    double *values; /* NULL if there is no picture */
} slice_picture;

/* A raw file, or a folder of raw slices, whose shape is unknown or does not fit. */
typedef struct {
    char problem[VXM_MESSAGE_SIZE];
    double file_bytes; /* of each file; 0 if they are compressed */
    int file_count;
    vxm_raw_shape candidates[MOST_SHAPES]; /* the likeliest first */
    int candidate_count;
    vxm_raw_shape shape; /* that is being tried */
    double depth;        /* of its slice, from 0 to 1 */
    slice_picture slice;
    bool is_chosen;      /* by the user, so that no candidate replaces it */
    bool slice_is_stale; /* another is due once the one being read is done */
} shape_question;

/* Clients read it. Only the functions below change it. */
struct session {
    session_options options;   /* with the machine as it is now */
    shared_renderer *renderer; /* NULL until a volume is open; so is all in this group */
    document document;
    layer_data data[MOST_LAYERS];
    int layer; /* the one that commands act on */
    history history;

    open_request last_attempt;
    shape_question question; /* about the last attempt */
    setting_values defaults;
    task_list tasks;
    progressive *frames; /* NULL without a sink */
};

/* Each of these may be cancelled, and shows its progress; see tasks.h. */
extern const task_kind OPENING, SAVING;
extern const task_kind GUESSING; /* a raw file's candidates */

vxm_status session_create(const session_options *options, session **created, vxm_report *report);

/* Cancels all work, and waits. Takes NULL. */
void session_destroy(session *self);

typedef enum {
    SESSION_OPENED,           /* another file, or the same one read in another way */
    SESSION_PREVIEW_REPLACED, /* by the whole volume */
    SESSION_MACHINE_CHANGED,
    SESSION_COUNTED,    /* the histogram */
    SESSION_GUESSED,    /* the question's candidates */
    SESSION_SLICE_READ, /* the question's slice */
    SESSION_SAVED,
    SESSION_RENDERED, /* only reported if it failed */
} session_event_kind;

struct session_event {
    session_event_kind kind;
    /* If it failed, the report says why. VXM_ERROR_SHAPE in opening poses the session's question.
     */
    vxm_status status;
    char saved_path[PATH_MAX];
};

/* Takes in one piece of finished work, and passes on its notes. False if there is none. */
bool session_poll(session *self, session_event *event, vxm_report *report);

/* Whether nothing runs in the background, and nothing waits to be polled. */
bool session_is_idle(session *self);

/* ---- Frames ---------------------------------------------------------------------------------- */

vxm_status session_attach_sink(session *self, const frame_sink *sink, vxm_report *report);

/* Cancels all work, and waits for the sink's `end`. */
void session_detach_sink(session *self);

/* Call it after a batch of commands, and after an event. Returns the `request` that the new frames
 * will carry, or 0 if the picture is unchanged. */
uint64_t session_request_frame(session *self);

/* ---- Opening --------------------------------------------------------------------------------- */

/* `wanted` comes from document_begin. */
vxm_status session_open(session *self, const document *wanted, vxm_report *report);

/* A volume, a scene file, a PNG that carries a scene, or a transfer function's file. */
vxm_status session_open_path(session *self, const char *path, vxm_report *report);

/* Reads the open file in another way, and keeps the rest of the document. */
vxm_status session_reopen(session *self, const vxm_read_options *read, vxm_report *report);

/* With nothing open, the last file is tried again: it may have been the backend that failed. A
 * change of `threads` also goes to vxm_limit_threads. */
vxm_status session_change_machine(session *self, const vxm_renderer_options *machine,
                                  vxm_report *report);

/* Changes the question's shape, and reads its slice at `depth`. */
vxm_status session_try_shape(session *self, const vxm_raw_shape *shape, double depth,
                             vxm_report *report);
vxm_status session_open_with_shape(session *self, vxm_report *report);

/* How many slices of that shape each of the question's files holds; not a whole number unless the
 * shape fits. */
double slices_per_file(const shape_question *question, const vxm_raw_shape *shape);

/* ---- Editing; all from here on need an open volume ------------------------------------------- */

static inline const shared_volume *session_volume(const session *self) {
    return self->data[self->layer].volume;
}

static inline const layer_source *session_source(const session *self) {
    return &self->document.sources[self->layer];
}

/* As controls show them: resolved, but for "fit" and "mode", which are as they were wanted. */
setting_values session_settings(const session *self);

/* The struct that holds a setting. */
const void *parameters_in(const setting_values *values, const vxm_setting *setting);
bool setting_is_default(const session *self, const setting_values *values,
                        const vxm_setting *setting);

/* Sets any setting from text, with all that follows from it. That may take reading the file again,
 * or a new renderer. */
vxm_status session_set(session *self, const char *name, const char *text, vxm_report *report);

/* Points that were edited. They must be valid, or the next frame fails. */
void session_set_transfer(session *self, const vxm_transfer *transfer);

/* Ends a step of the history, if anything has changed; so call it after a gesture, not during one.
 */
void session_end_step(session *self);

/* `direction` is -1 to undo and 1 to redo. */
void session_step_history(session *self, int direction);

/* ---- The camera. A shift is to the right and down, as a share of the view's height ----------- */

/* The way in the world, across the target's plane, that looks like this shift. */
static inline vec3 camera_shift(const vxm_camera *camera, double right, double down) {
    const double height = 2 * camera->half_height;
    return vec3_add_scaled(vec3_scale(vec3_of(camera->right), right * height), vec3_of(camera->up),
                           -down * height);
}

/* The volume turns with the pointer, by these degrees. */
void session_orbit(session *self, double right, double down);
void session_pan(session *self, double right, double down);

/* What is this shift from the middle of the view stays where it is. */
void session_zoom(session *self, double factor, double right, double down);

/* Forward, by a share of the box's radius. */
void session_fly(session *self, double distance);
void session_look_at(session *self, vec3 target);

/* From one end of a world axis. */
vxm_status session_look_from(session *self, int axis, bool positive, vxm_report *report);
vxm_status session_reset_camera(session *self, vxm_report *report);
vxm_status session_resize(session *self, int width, int height, vxm_report *report);

/* ---- Probing. Past the memory budget, values come from the reduced copy ---------------------- */

/* What a pixel of the view shows. */
vxm_hit session_pick(const session *self, int x, int y);

/* The voxel at a point of the world. */
vxm_hit session_probe(const session *self, vec3 at);

/* A rectangle in the world: its top left corner, and the ways from there across it and down it. */
typedef struct {
    vec3 corner, across, down;
    int pixels[2];
} slice_plane;

static inline vec3 point_on_plane(const slice_plane *plane, double across, double down) {
    return vec3_add_scaled(vec3_add_scaled(plane->corner, plane->across, across), plane->down,
                           down);
}

/* The nearest voxel's value at each pixel; NaN outside the volume. */
void session_sample_plane(const session *self, const slice_plane *plane, double *values);

/* ---- Saving ---------------------------------------------------------------------------------- */

/* At the view's own size, pictures follow the view again. */
void session_set_picture_size(session *self, double width, double height);

/* A scene file if `path` ends with .json, and a PNG otherwise. No frames come meanwhile. */
vxm_status session_save(session *self, const char *path, bool may_replace, vxm_report *report);

/* A link counts, even if it leads nowhere. */
static inline bool file_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

/* A name after the volume's, in the current folder, that no file has yet. */
void session_unused_name(const session *self, const char *ending, char name[PATH_MAX]);

/* The shell command that renders the same picture to `output`. The caller frees it. */
vxm_status session_command(const session *self, const char *output, char **command,
                           vxm_report *report);
