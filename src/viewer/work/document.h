/* An open volume. Threads share it by counting its holders, so that none has to wait for another
 * when it is closed. */
#pragma once

#include <limits.h>
#include <stdatomic.h>

#include "voxmarch.h"

typedef struct document {
    atomic_int holders;
    char path[PATH_MAX];
    vxm_read_options read;
    vxm_volume *volume;
    const vxm_volume_info *info; /* with the file's own grid, even if `volume` has a coarser one */
    double usual_range[2];       /* of the values, less outliers and padding */
    bool is_reduced;             /* `volume` is a preview, or a copy for drafts */
    vxm_volume_info full_info;   /* what `info` then points to */
    struct document *in_memory;  /* a reduced copy, if `volume` stays on disk */
} document;

/* NULL unless the file is large and uncompressed. */
document *document_preview(const char *path, const vxm_read_options *read, vxm_report *report);

/* Also starts the GPU meanwhile, if `machine` may need it. */
vxm_status document_open(const char *path, const vxm_read_options *read, bool is_large,
                         const vxm_renderer_options *machine, document **opened,
                         vxm_report *report);

/* A copy for drafts. `budget` is in bytes, or -1. */
vxm_status document_reduce(const document *full, int64_t budget, document **reduced,
                           vxm_report *report);

/* What the window's thread may read voxels from, since it never waits for the disk. */
static inline const document *document_at_hand(const document *self) {
    return self->in_memory ? self->in_memory : self;
}

/* Makes a scene of the whole volume suit the voxels that this document has. */
void document_adapt(const document *self, vxm_scene *scene);

/* Both take NULL. */
document *document_hold(document *self);
void document_release(document *self);
