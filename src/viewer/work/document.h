/* An open volume, and a renderer for it. Threads share both by counting their holders, so that none
 * has to wait for another when a volume is closed. */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#include "voxmarch.h"

typedef struct {
    atomic_int holders;
    char path[PATH_MAX];
    vxm_read_options read;
    vxm_volume *volume;
    const vxm_volume_info *info;
    double usual_range[2]; /* of the values, less outliers and padding */
} document;

typedef struct {
    atomic_int holders;
    document *source;
    vxm_renderer_options options; /* with the backend that was taken */
    vxm_renderer *renderer;
    pthread_mutex_t in_use;        /* held while the renderer renders */
    char choice[VXM_MESSAGE_SIZE]; /* why this backend, if it was automatic */
} engine;

/* Also starts the GPU meanwhile, if `machine` may need it. */
vxm_status document_open(const char *path, const vxm_read_options *read,
                         const vxm_renderer_options *machine, document **opened,
                         vxm_report *report);

vxm_status engine_create(document *source, const vxm_renderer_options *options, engine **created,
                         vxm_report *report);

/* All of these take NULL. */
document *document_hold(document *self);
void document_release(document *self);
engine *engine_hold(engine *self);
void engine_release(engine *self);
