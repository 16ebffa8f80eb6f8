/* A document: sources, layers and a view, with their history. It keeps what was wanted, where
 * "auto" stays "auto", beside what that was resolved to. A choice, once made, stands until a
 * command gives a reason to choose again, so that the picture never jumps under the user's hand. */
#pragma once

#include <limits.h>

#include "scene/scene.h"

enum { MOST_LAYERS = 1, TRANSFER_NAME_SIZE = 512, HISTORY_DEPTH = 100 };

/* Where a layer's voxels and its transfer function come from. */
typedef struct {
    char path[PATH_MAX];
    vxm_read_options read;
    char transfer_name[TRANSFER_NAME_SIZE]; /* as the setting "tf" takes it; empty once edited */
} layer_source;

typedef struct {
    scene_layer layers[MOST_LAYERS];
    scene_view view;
} composition;

typedef struct {
    int layer_count;
    layer_source sources[MOST_LAYERS];
    /* While wanted.view.fit holds, the camera is fitted again when the view changes its shape. */
    composition wanted, resolved;
    bool has_turned;     /* since the camera was last fitted */
    int picture_size[2]; /* for saving; 0 is the view's */
} document;

/* A document of one layer, not yet resolved. `transfer_name` may be NULL. Pictures are saved at
 * the scene's size if it `has_size`. */
vxm_status document_begin(document *self, const char *path, const vxm_read_options *read,
                          const vxm_scene *wanted, const char *transfer_name, bool has_size,
                          vxm_report *report);

/* The document borrows it, and chooses nothing. */
void document_set_volume(document *self, int layer, const vxm_volume *volume);

/* Makes every automatic choice afresh. With `keeps_camera`, that is not fitted again. A failure
 * changes nothing, here and below. */
vxm_status document_resolve(document *self, bool keeps_camera, vxm_report *report);

/* Sets one of a scene's settings, and chooses again what had been chosen to suit its old value. */
vxm_status document_set(document *self, int layer, const vxm_setting *setting, const char *text,
                        vxm_report *report);

/* Points that were edited, over the layer's present range. */
void document_set_transfer(document *self, int layer, const vxm_transfer *transfer);

void document_turn(document *self, double azimuth, double elevation);

/* Ends the fitting. */
void document_aim(document *self, const double target[3], double zoom);

/* One layer and the view, as resolved, at the view's size or at the one for saving. */
vxm_scene document_scene(const document *self, int layer);
vxm_scene document_picture(const document *self, int layer);

/* Whether any part of it is left to be chosen from the volume. */
static inline bool transfer_is_automatic(const vxm_transfer *transfer) {
    return transfer->color_count == 0 || transfer->opacity_count == 0;
}

/* Whether a copy is unchanged. Padding can make equal structs differ, but never the reverse. */
static inline bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

/* ---- Undo and redo, for all but the camera and the sizes ------------------------------------- */

typedef struct {
    document ring[HISTORY_DEPTH];
    int oldest, present, end; /* these only count up, and wrap around the ring */
} history;

void history_restart(history *self, const document *first);

/* Adds a step, unless nothing has changed. */
void history_record(history *self, const document *now);

/* `direction` is -1 to undo and 1 to redo. */
bool history_can_step(const history *self, int direction);
void history_step(history *self, int direction, document *now);
