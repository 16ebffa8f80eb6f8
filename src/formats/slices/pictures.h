/* A slice in a PNG, BMP or JPEG file. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"
#include "formats/slices/jpeg.h"

typedef enum { PICTURE_NONE, PICTURE_PNG, PICTURE_BMP, PICTURE_JPEG } picture_format;

enum { PICTURE_HEAD_SIZE = 32 };

picture_format picture_format_of(const uint8_t head[PICTURE_HEAD_SIZE]);

typedef struct {
    picture_format format;
    const jpeg_module *jpeg;
} picture_reader;

vxm_status picture_reader_begin(picture_reader *reader, picture_format format, vxm_report *report);

/* Gives the shape, and unless `pixels` is NULL, decodes the samples, interleaved and in this
 * machine's byte order. The buffer grows as needed. A palette counts as its three colours. Any
 * number of threads may share the reader. */
vxm_status picture_read(const picture_reader *reader, const char *path, page_shape *shape,
                        buffer *pixels, vxm_report *report);
