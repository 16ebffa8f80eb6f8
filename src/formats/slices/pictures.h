/* A slice in a PNG, BMP or JPEG file. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"
#include "formats/samples.h"

/* The module that links libjpeg. */
typedef struct {
    /* Gives the shape of the file in `bytes`, which has one sample or three. Unless `pixels` is
     * NULL, it also decodes them there. */
    vxm_status (*read)(const uint8_t *bytes, size_t size, page_shape *shape, uint8_t *pixels,
                       vxm_report *report);
} jpeg_module;

typedef enum { PICTURE_NONE, PICTURE_PNG, PICTURE_BMP, PICTURE_JPEG } picture_format;

enum { PICTURE_HEAD_SIZE = 32 };

picture_format picture_format_of(const uint8_t head[PICTURE_HEAD_SIZE]);

typedef struct {
    picture_format format;
    const jpeg_module *jpeg; /* for that format */
} picture_reader;

/* Gives the shape, and unless `pixels` is NULL, decodes the samples, interleaved and in this
 * machine's byte order. The buffer grows as needed. A palette counts as its three colours. Any
 * number of threads may share the reader. */
vxm_status picture_read(const picture_reader *reader, const char *path, page_shape *shape,
                        buffer *pixels, vxm_report *report);
