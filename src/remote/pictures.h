/* The newest frame of each pane, and its forms for the wire: a JPEG of all of it, as coarse as the
 * link needs, and at rest PNGs of its bands. */
#pragma once

#include "remote/jpeg.h"
#include "session/session.h"

/* On the wire, pane 0 is the volume's view, and the slices follow. */
enum { PANE_COUNT = 1 + SLICE_COUNT };

typedef struct {
    const uint8_t *bytes; /* valid until the next call that encodes */
    size_t size;
} encoded;

typedef struct {
    slice_frame frame; /* with its overlay drawn in */
    double arrived;
    /* Its last JPEG, which clients on like links share. */
    jpeg_buffer jpeg;
    int jpeg_level; /* -1 if there is none */
} pane_picture;

typedef struct {
    pane_picture panes[PANE_COUNT];
    vxm_image *scratch;
    uint8_t *png;
    bool is_opaque;

    pthread_mutex_t lock; /* guards what the render thread delivers */
    slice_frame delivered;
    bool is_new;
    const session_options *waker;
} picture_set;

/* Attaches itself to the session, which must be detached or destroyed before pictures_end. */
vxm_status pictures_begin(picture_set *self, session *source, vxm_report *report);
void pictures_end(picture_set *self);

/* Takes in the frames that have come. */
void pictures_collect(picture_set *self, session *source, double now);

/* Near `budget` bytes or below. `level` is how coarse the last one was, from 0, and is adjusted. */
vxm_status pictures_draft(picture_set *self, pane_picture *of, double budget, int *level,
                          encoded *jpeg, vxm_report *report);

vxm_status pictures_band(picture_set *self, const pane_picture *of, int top, int rows, encoded *png,
                         vxm_report *report);

/* The library writes files; this is one that only has a place in memory. */
typedef struct {
    int descriptor;
    char path[32];
} memory_file;

vxm_status memory_file_open(memory_file *file, vxm_report *report);

/* Closes it, and gives what it holds, which the caller frees; NULL if memory is short. */
uint8_t *memory_file_take(memory_file *file, size_t *size);
