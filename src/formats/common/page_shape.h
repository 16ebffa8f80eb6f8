/* The pixels of one picture: a page of a TIFF file, or a slice in a file of its own. */
#pragma once

#include "voxmarch.h"

typedef struct {
    int64_t width, height;
    int samples, bits;
    int format;    /* TIFF's SampleFormat */
    vxm_type type; /* what the samples are read as; VXM_TYPE_AUTO if they cannot be */
    bool exact;    /* they are stored as that type */
} page_shape;

static inline size_t page_bytes(const page_shape *shape) {
    return (size_t)(shape->width * shape->height) * shape->samples * vxm_type_size(shape->type);
}

static inline bool same_shape(const page_shape *a, const page_shape *b) {
    return a->width == b->width && a->height == b->height && a->samples == b->samples &&
           a->bits == b->bits && a->type == b->type;
}

/* Fails, with both shapes in the message, unless they are the same. */
vxm_status check_same_shape(const page_shape *found, const page_shape *expected,
                            vxm_report *report);
