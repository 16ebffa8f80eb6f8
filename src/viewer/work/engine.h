/* A renderer for an open volume. Threads share it as they do its document. */
#pragma once

#include <pthread.h>

#include "viewer/work/document.h"

typedef struct engine {
    atomic_int holders;
    document *source;
    vxm_renderer_options options; /* as asked for */
    _Atomic vxm_backend backend;  /* an automatic one may move to the CPU */
    vxm_renderer *renderer;
    struct engine *for_drafts;     /* of a reduced copy, if the renderer streams */
    pthread_mutex_t in_use;        /* held while the renderer renders */
    char choice[VXM_MESSAGE_SIZE]; /* why this backend, if it was automatic */
} engine;

vxm_status engine_create(document *source, const vxm_renderer_options *options, engine **created,
                         vxm_report *report);

/* Both take NULL. */
engine *engine_hold(engine *self);
void engine_release(engine *self);
